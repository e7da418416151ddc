"""The one reader of the user's text files. It changes their encoding to UTF-8, and nothing else."""

import codecs
from dataclasses import replace
from pathlib import Path
from typing import Literal

from engine import utf8
from engine.errors import InspectorError, library_errors, read_errors
from engine.files import HEAD_BYTES
from engine.inputs import Text
from engine.signatures import binary_kind

MAX_TEXT_FILE_BYTES = 250_000_000
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
UTF16_ORDERS: dict[bytes, Literal["little", "big"]] = {
    codecs.BOM_UTF16_LE: "little",
    codecs.BOM_UTF16_BE: "big",
}
HIGH_SURROGATES = range(0xD800, 0xDC00)
LAST_LINE_BYTES = 1 << 16


def read_text(path: Path, charset: str | None = None) -> Text:
    """The text of a file or, past `MAX_TEXT_FILE_BYTES`, of its beginning."""
    with read_errors(path), path.open("rb") as file:
        if not charset:
            _refuse_known_binary(file.peek(HEAD_BYTES)[:HEAD_BYTES], str(path))
        data = file.read(MAX_TEXT_FILE_BYTES)
        following = file.read(1)
    if not following:
        return replace(decode_text(data, charset, name=path.name), path=path)
    data = data[: last_boundary(data)]
    text = decode_text(data, charset, name=path.name)
    caveat = f"{path.name} is over {MAX_TEXT_FILE_BYTES // 10**6} MB. This is only its beginning."
    return replace(text, path=path, caveat=f"{caveat} {text.caveat}".strip(), truncated=True)


def decode_text(data: bytes, charset: str | None = None, *, name: str = "The input") -> Text:
    """`data` read in `charset`, or else in the encoding that it seems to have. Messages call it `name`."""
    if not charset:
        _refuse_known_binary(data[:HEAD_BYTES], name)
    elif (charset := _standard_name(charset)) != "utf-8":
        return _decode_as(data, charset, name)
    # Valid UTF-8 is kept as it is: as a str, a large text could take four times the room.
    if (invalid_byte := utf8.first_invalid_byte(data)) is None:
        caveat = "" if charset else _doubt_about_nul(data[:HEAD_BYTES], name)
        return Text(data.removeprefix(codecs.BOM_UTF8), caveat=caveat)
    return _decode_as(data, charset, name) if charset else _decode_by_guess(data, invalid_byte, name)


def _decode_as(data: bytes, charset: str, name: str) -> Text:
    with library_errors(f"{name} cannot be read as {charset}"):
        try:
            text, caveat = data.decode(charset), ""
        except UnicodeDecodeError as error:
            text = data.decode(charset, "replace")
            caveat = f"{name} is not valid {charset} (first at byte {error.start:,}); U+FFFD stands in there."
    return Text(utf8.as_utf8(text.removeprefix("\ufeff")), charset=charset, caveat=caveat)


def _decode_by_guess(data: bytes, invalid_byte: int, name: str) -> Text:
    import logging

    from bs4.dammit import EncodingDetector, UnicodeDammit

    # The library would set a byte-order mark aside for one bad byte, as in a file that was cut short.
    if marked := EncodingDetector.strip_byte_order_mark(data)[1]:
        return _decode_as(data, _standard_name(marked), name)
    # It warns on standard error of what the caveat says.
    logging.getLogger("bs4.dammit").disabled = True
    guess = UnicodeDammit(data, user_encodings=["utf-8"])
    text, charset = guess.unicode_markup, _standard_name(guess.original_encoding or "utf-8")
    if text is None or "\0" in text[:HEAD_BYTES]:
        raise InspectorError(f"{name} is binary data, not text. If it is text, name its encoding.")
    if guess.contains_replacement_characters:
        return _decode_as(data, charset, name)
    doubt = f"{name} is not valid UTF-8 (first at byte {invalid_byte:,}); read as {charset}."
    return Text(utf8.as_utf8(text), charset=charset, caveat="" if charset.startswith("utf") else doubt)


def _standard_name(charset: str) -> str:
    try:
        # Unlike `lookup`, this refuses the codecs that are not for text, such as hex.
        "".encode(charset)
        return codecs.lookup(charset).name
    except (LookupError, ValueError):
        raise InspectorError(
            f"{charset!r} is not an encoding. Examples: utf-8, utf-16, cp1252, gbk."
        ) from None


def _refuse_known_binary(head: bytes, name: str) -> None:
    if kind := binary_kind(head):
        raise InspectorError(f"{name} is {kind}, not text.")


def _doubt_about_nul(head: bytes, name: str) -> str:
    """English in UTF-16 with no byte-order mark is valid UTF-8 too."""
    if head.count(0) * 3 <= len(head):
        return ""
    return f"{name} is full of NUL bytes. It was read as UTF-8, but may be UTF-16."


def last_boundary(data: bytes) -> int:
    """A place near the end that is between characters, whatever the encoding turns out to be."""
    if data.startswith(WIDE_MARKS):
        order = UTF16_ORDERS.get(data[:2])
        ends_in_half_a_character = order and int.from_bytes(data[-2:], order) in HIGH_SURROGATES
        return len(data) - 2 if ends_in_half_a_character else len(data)
    return data.rfind(b"\n", -LAST_LINE_BYTES) + 1 or utf8.character_start(data, len(data) - 1)
