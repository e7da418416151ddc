"""The engine holds text as UTF-8, and positions as offsets into it."""

import codecs
import json
import re

import numpy as np

from engine.arrays import Flags, Integers, Offsets
from engine.errors import InspectorError

SLICE_BYTES = 1 << 20
"""Long texts are scanned in slices of this size, so that no step holds the GIL or copies the whole."""
NEARBY_BYTES = 96
LONE_SURROGATE = "a lone surrogate: half of a character, which UTF-8 cannot hold"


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


def holds_lone_surrogate(document: object) -> bool:
    """Whether any string of this decoded JSON does."""
    return bool(re.search("[\ud800-\udfff]", json.dumps(document, ensure_ascii=False)))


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


def character_end(data: bytes, byte_offset: int) -> int:
    """`byte_offset`, or the end of the character that it lies inside."""
    while byte_offset < len(data) and is_continuation(data[byte_offset]):
        byte_offset += 1
    return min(byte_offset, len(data))


def whole_characters(data: bytes, byte_start: int, byte_end: int) -> tuple[int, int]:
    """The stretch, widened to all the characters that it has a part in."""
    return character_start(data, byte_start), character_end(data, byte_end)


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


def shared_length(left: bytes, right: bytes, left_start: int = 0, right_start: int = 0) -> int:
    """For how many bytes the two are the same from these offsets on."""
    available = min(len(left) - left_start, len(right) - right_start)
    same, step = 0, NEARBY_BYTES
    while size := min(step, available - same):
        one = left[left_start + same : left_start + same + size]
        other = right[right_start + same : right_start + same + size]
        if one == other:
            same += size
            step = min(2 * step, SLICE_BYTES)
        elif size > NEARBY_BYTES:
            available, step = same + size, (size + 1) // 2
        else:
            # The highest bit that differs is in the first byte that does.
            return same + size - ((int.from_bytes(one) ^ int.from_bytes(other)).bit_length() + 7) // 8
    return same
