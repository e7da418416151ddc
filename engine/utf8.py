"""The engine holds text as UTF-8, and positions as offsets into it."""

import codecs

import numpy as np

from engine.arrays import Flags, Integers, Offsets
from engine.errors import InspectorError

SLICE_BYTES = 1 << 20
"""Long texts are scanned in slices of this size, so that no step holds the GIL or copies the whole."""


def as_utf8(text: str | bytes) -> bytes:
    try:
        if isinstance(text, str):
            return text.encode()
    except UnicodeEncodeError as error:
        code_point = ord(error.object[error.start])
        raise InspectorError(
            f"Character {error.start:,} of the text is a lone surrogate, U+{code_point:04X}: "
            "half of a character, which UTF-8 cannot hold. Remove it, or restore its other half."
        ) from None
    if (byte_offset := first_invalid_byte(text)) is not None:
        raise InspectorError(f"Byte {byte_offset:,} of the text is not valid UTF-8. Decode the text first.")
    return text


def first_invalid_byte(data: bytes) -> int | None:
    view, byte_start = memoryview(data), 0
    while byte_start < len(data):
        byte_end = byte_start + SLICE_BYTES
        try:
            byte_start += codecs.utf_8_decode(view[byte_start:byte_end], None, byte_end >= len(data))[1]
        except UnicodeDecodeError as error:
            return byte_start + error.start
    return None


def stray_bytes(data: bytes) -> Integers:
    """The offsets of the bytes that are part of no character."""
    # The round trip keeps every position, and turns each stray byte into a question mark.
    repaired = data.decode(errors="surrogateescape").encode(errors="replace")
    return np.flatnonzero(np.frombuffer(repaired, np.uint8) != np.frombuffer(data, np.uint8))


def is_continuation(byte: int) -> bool:
    return byte & 0xC0 == 0x80


def character_start(data: bytes | bytearray, byte_offset: int) -> int:
    """The start of the character that holds `byte_offset`, or the end of `data` if that lies past it."""
    if byte_offset >= len(data):
        return len(data)
    earliest = max(0, byte_offset - 3)
    while byte_offset > earliest and is_continuation(data[byte_offset]):
        byte_offset -= 1
    return byte_offset


def begins_character(data: bytes | memoryview) -> Flags:
    """For each byte, whether a character begins there."""
    return np.frombuffer(data, np.int8) > -65


def count_characters(data: bytes, byte_start: int = 0, byte_end: int | None = None) -> int:
    view = memoryview(data)[byte_start:byte_end]
    slices = (view[start : start + SLICE_BYTES] for start in range(0, len(view), SLICE_BYTES))
    return sum(int(np.count_nonzero(begins_character(part))) for part in slices)


def byte_offsets(data: bytes, char_offsets: Integers) -> Offsets:
    starts = np.append(np.flatnonzero(begins_character(data)), len(data))
    return starts[char_offsets].astype(np.int32)
