import re
from typing import Annotated

import numpy as np
import typer

from engine.arrays import Integers
from engine.cli import options, streams
from engine.errors import InspectorError
from engine.export.escapes import json_text, without_controls
from engine.export.formats import Format
from engine.loading.builtins import DEFAULT

FORMATS = (Format.TEXT, Format.JSON)
NOT_AN_ID = re.compile(rb"(?<!\S)(?!-?\d{1,18}(?!\S))\S{1,40}")
PUNCTUATION_TO_SPACES = bytes.maketrans(b"[](),", b"     ")


def run(
    file: options.InputFile = None,
    ids: Annotated[str | None, typer.Option(metavar="IDS", help="The ids themselves: '1, 2, 3'.")] = None,
    skip_special: Annotated[bool, typer.Option("--skip-special", help="Leave out special tokens.")] = False,
    format: Annotated[str | None, options.format_option(FORMATS)] = None,
    source: options.Source = DEFAULT,
    reading: options.Reading = None,
    settings: options.Settings = None,
    charset: options.Charset = None,
    output: options.Output = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """Turn ids back into text. A file or a pipe gets exactly that text, with no line feed added."""
    chosen = options.chosen_format(format, FORMATS, output, Format.TEXT)
    numbers = _parse_ids(options.read_input(file, ids, "--ids", charset, output).source)
    tokenizer = options.open_tokenizer(source, reading, settings, trust, output)
    text = tokenizer.decode(numbers, skip_special=skip_special)
    if chosen is Format.JSON:
        text = json_text({"text": text}) + "\n"
    elif streams.goes_to_terminal(output):
        text = without_controls(text, keep="\n\t").removesuffix("\n") + "\n"
    streams.deliver([text.encode()], output, force)


def _parse_ids(listing: bytes) -> Integers:
    words = listing.translate(PUNCTUATION_TO_SPACES).strip()
    if stray := NOT_AN_ID.search(words):
        word = stray[0].decode(errors="ignore")
        raise InspectorError(f"{word!r} is not an id. Give whole numbers, as in [1, 2, 3] or 1 2 3.")
    return np.fromstring(words, np.int64, sep=" ")
