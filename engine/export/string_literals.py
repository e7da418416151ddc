"""Texts as logs and debuggers print them: JSON strings and Python literals."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress

from engine import utf8
from engine.errors import InspectorError
from engine.export.escapes import json_text

PYTHON_STRING = re.compile(r"""[bruBRU]{0,2}(['"]).*\1""", re.DOTALL)
BARE = re.compile(r'(\\.)|["\r\n]', re.DOTALL)
"""What must be escaped before a text without its quotes can be put between some."""


def unescape(printed: str) -> bytes:
    """The UTF-8 of the string that `printed` spells, with or without its quotes."""
    literal = printed.strip().removesuffix(",")
    if not PYTHON_STRING.fullmatch(literal):
        literal = '"' + BARE.sub(lambda match: match[1] or json.dumps(match[0])[1:-1], printed) + '"'
    # JSON comes first, since only it joins \ud83d\ude00 into one character.
    with suppress(ValueError):
        return utf8.as_utf8(json.loads(literal, strict=False))
    # An unknown escape is a warning, and stays as it is.
    with (
        suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        if isinstance(value := ast.literal_eval(literal), str | bytes):
            return utf8.as_utf8(value)
    raise InspectorError(
        "That is not one JSON or Python string. Copy it from its opening to its closing quote, "
        "or paste it as plain text."
    )


def as_json(parts: Iterable[bytes]) -> Iterator[bytes]:
    """One string for a text that comes in parts, each of whole characters."""
    yield b'"'
    yield from (json_text(part.decode())[1:-1].encode() for part in parts)
    yield b'"'


def as_python(parts: Iterable[bytes]) -> Iterator[bytes]:
    yield b"'"
    # With a double quote in it, `repr` always takes single ones.
    yield from (repr(part.decode() + '"')[1:-2].encode() for part in parts)
    yield b"'"
