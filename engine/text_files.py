"""The one reader of the user's text files."""

import codecs
from dataclasses import replace
from pathlib import Path

from engine import utf8
from engine.errors import InspectorError
from engine.inputs import Text

MAX_TEXT_FILE_BYTES = 250_000_000
BYTE_ORDER_MARK = "\ufeff"


def read_text(path: Path, charset: str | None = None) -> Text:
    """The text of a file, with its line ends as they are. Of a very large file, the beginning."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_FILE_BYTES)
    except OSError as error:
        raise InspectorError(f"{path} cannot be read: {error.strerror}.") from None
    return replace(decode_text(data, charset), path=path)


def decode_text(data: bytes, charset: str | None = None) -> Text:
    """`data` in the given encoding, or else in the one that it seems to have."""
    if not charset and utf8.first_invalid_byte(data) is None:
        return Text(data.removeprefix(codecs.BOM_UTF8))
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, [charset] if charset else [], user_encodings=["utf-8"])
    return Text((decoded.unicode_markup or "").encode(), charset=decoded.original_encoding or "utf-8")
