"""Ids as programs print them. Nothing is evaluated.

One pass sorts the text by the innermost name that it stands under, so the digits of `device='cuda:0'` or
`shape=(2, 3)` are never taken for ids. A run of numbers is a single step of that pass, and NumPy reads it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import jobs, utf8
from engine.batch import MAX_ROWS
from engine.errors import InspectorError
from engine.pasted.listing import ID_NAMES, MAX_IDS, UNNAMED, Listing, Rows, listing_of, too_many

MAX_PARTS = 2_000_000
"""Brackets, names, strings and runs of numbers."""
PART = re.compile(
    rb"""
      (?P<name> [A-Za-z_][\w.]*+ | "[^"\\\n]*+" | '[^'\\\n]*+' ) [ \t]*+ [:=]
    | (?P<gap> [\s,;`>]++ | <tf\.Tensor: )
    | (?P<numbers> (?:
          [-+\d.]++ (?: [eE][-+]?\d++ )?+ [\s,;]*+
        | (?i: true | false ) \b [\s,]*+
        | [A-Za-z][\w.]*+ \( -?\d++ (?: ,\ (?:device|dtype)=[^(),]*+ )*+ \) [\s,]*+
      ){1,50000}+ )
    | (?P<opening> (?: [A-Za-z_][\w.]*+ )?+ \( | [\[{] )
    | (?P<closing> [)\]}] )
    | "(?:[^"\\\n]|\\.)*+"?+ | (?<!\w)'(?:[^'\\\n]|\\.)*+'?+ | [\w\x80-\xff][\w.\x80-\xff]*+ | .
    """,
    re.VERBOSE | re.DOTALL,
)
"""A long run comes in several parts, so that other threads get their turn between them."""
SCALAR_WRAPPING = re.compile(rb"[A-Za-z][\w.]*+\(|(?:, d[^()]*+)?\)")
MISPLACED_MINUS = re.compile(rb"-(?:(?<=\S-)|(?!\d))")
NOT_A_NUMBER = re.compile(rb"(?<!\S)(?![-+]?\d++(?:\.\d*+)?+(?:e[-+]?\d++)?+(?!\S))\S+")
SEPARATORS_TO_SPACES = bytes.maketrans(b",;\t\n\r\v\f", b" " * 7)
LOOKALIKES = {"\xa0": " ", "\u200b": "", "\ufeff": "", "，": ",", "−": "-", "…": "..."}
"""What a list picks up on its way through a web page, a chat or a word processor."""
WRAPPERS = frozenset({"data", "numpy"})
"""These name the contents of whatever holds them."""
DESCRIPTIONS = frozenset({"shape", "size", "dtype", "device", "requires_grad"})
EXAMPLES = "Give whole numbers, as in [1, 2, 3] or 1 2 3."


@dataclass
class _Value:
    """All that stands under one name."""

    rows: dict[int, list[re.Match[bytes]]] = field(default_factory=lambda: defaultdict(list))
    """Runs of numbers, by the offset of their bracket. Those that have none make one row."""
    stray: re.Match[bytes] | None = None
    """The first thing that is not a number."""


def parse_ids(text: str | bytes) -> Listing:
    """Read a list, a tensor, an array or a dict of them. Several lists are the rows of a batch."""
    source = utf8.as_utf8(text)
    if not source.isascii():
        for lookalike, plain in LOOKALIKES.items():
            source = source.replace(lookalike.encode(), plain.encode())
    if re.fullmatch(rb"""\s*+(["'])[^"']*+\1\s*+""", source):
        source = source.translate(None, b"\"'")
    values, balanced = _sorted_by_name(source)
    names = [name for name, value in values.items() if value.rows or name == ID_NAMES[0]]
    if not names and (stray := next((value.stray for value in values.values() if value.stray), None)):
        raise _not_an_id(stray[0], stray)
    remarks = () if balanced else ("The brackets do not pair up, so some ids may be missing.",)
    return listing_of(names, lambda name: _rows(values[name]), remarks)


def _sorted_by_name(source: bytes) -> tuple[dict[str, _Value], bool]:
    """Also tells whether every bracket was both opened and closed."""
    values: dict[str, _Value] = defaultdict(_Value)
    name, row, balanced = UNNAMED, -1, True
    enclosing: list[tuple[str, int]] = []
    for count, part in enumerate(PART.finditer(source)):
        if count > MAX_PARTS:
            raise InspectorError(f"There are over {MAX_PARTS:,} brackets and names here. Give the ids alone.")
        jobs.checkpoint()
        match part.lastgroup:
            case "name":
                word = part["name"].strip(b"\"'").decode().lower()
                outer_name = enclosing[-1][0] if enclosing else UNNAMED
                name, row = outer_name if word in WRAPPERS else word, -1
            case "opening":
                enclosing.append((name, row))
                name, row = "shape" if part[0] == b"torch.Size(" else name, part.start()
                values.setdefault(name, _Value())
            case "closing" if enclosing:
                name, row = enclosing.pop()
            case "closing":
                balanced = False
            case "numbers":
                values[name].rows[row].append(part)
            case None:
                values[name].stray = values[name].stray or part
    return {name: values[name] for name in values if name not in DESCRIPTIONS}, balanced and not enclosing


def _rows(value: _Value) -> Rows:
    for runs in value.rows.values():
        for run in runs:
            if (dots := run[0].find(b"...")) >= 0:
                raise InspectorError(
                    f"Line {_line(run, dots):,}: the output was cut short with '...', so ids are missing. "
                    "Print all of them, with .tolist()."
                )
    if value.stray:
        raise _not_an_id(value.stray[0], value.stray)
    if len(value.rows) > MAX_ROWS:
        raise too_many()
    rows, total = [], 0
    for runs in value.rows.values():
        parts = []
        for run in runs:
            parts.append(_numbers(run))
            if (total := total + len(parts[-1])) > MAX_IDS:
                raise too_many()
        rows.append(np.concatenate(parts))
    return rows


def _numbers(run: re.Match[bytes]) -> NDArray[Any]:
    jobs.checkpoint()
    words = SCALAR_WRAPPING.sub(b" ", run[0]) if b"(" in run[0] else run[0]
    words = words.translate(SEPARATORS_TO_SPACES)
    if not words.translate(None, b"0123456789 -") and not MISPLACED_MINUS.search(words):
        return np.fromstring(words, np.int64, sep=" ")
    words = words.lower().replace(b"true", b"1").replace(b"false", b"0")
    if stray := NOT_A_NUMBER.search(words):
        raise _not_an_id(stray[0], run, run[0].find(stray[0]))
    return np.fromstring(words, np.float64, sep=" ")


def _line(part: re.Match[bytes], byte_offset: int) -> int:
    return part.string.count(b"\n", 0, part.start() + max(byte_offset, 0)) + 1


def _not_an_id(word: bytes, part: re.Match[bytes], byte_offset: int = 0) -> InspectorError:
    shown = word[:40].decode(errors="ignore")
    return InspectorError(f"Line {_line(part, byte_offset):,}: {shown!r} is not an id. {EXAMPLES}")
