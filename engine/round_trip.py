"""Whether decoding an encoding's ids gives its source back and, if not, where they first part."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine import jobs, utf8
from engine.arrays import Flags, Ids
from engine.encoding import Encoding
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind

DECODED_AT_ONCE = 2048
"""Libraries hold the GIL while they decode."""
MEASURED_AT_ONCE = 1 << 17
CONTEXT_TOKENS = 16
SHOWN_BYTES = 40


@dataclass(frozen=True)
class Departure:
    byte_offset: int
    expected: bytes
    """The next few characters of the source. Empty where that has ended."""
    decoded: bytes
    """What decoding gives in their place."""


def first_departure(tokenizer: Tokenizer, encoding: Encoding) -> Departure | None:
    """None if the round trip is exact. Inserted tokens, such as BOS, are left out of it."""
    if tokenizer.pipeline.is_verbatim and _spelled_bytes(encoding) == len(encoding.source):
        return None
    source, byte_offset, parts = encoding.source, 0, _decoded_parts(tokenizer, encoding)
    for part in parts:
        if not source.startswith(part, byte_offset):
            shared = utf8.character_start(part, utf8.shared_length(source, part, byte_offset))
            decoded = _opening(part[shared:] + next(parts, b""), 0)
            return Departure(byte_offset + shared, _opening(source, byte_offset + shared), decoded)
        byte_offset += len(part)
    return Departure(byte_offset, _opening(source, byte_offset), b"") if byte_offset < len(source) else None


def decodable_ids(encoding: Encoding, first: int = 0, stop: int | None = None) -> Ids:
    """Less the inserted tokens. A dummy prefix stays, since the decoder takes it off again."""
    ids = encoding.ids[first:stop]
    is_blank: Flags = encoding.vocabulary.kinds_of(ids) == Kind.BLANK.code
    return ids[~encoding.inserted[first:stop] | is_blank]


def _spelled_bytes(encoding: Encoding) -> int | None:
    """How long a text the tokens spell. None if one may be the unknown token, which spells something else."""
    vocabulary, total = encoding.vocabulary, 0
    if Kind.UNKNOWN.code in vocabulary.kinds:
        return None
    for first in range(0, len(encoding), MEASURED_AT_ONCE):
        some = slice(first, first + MEASURED_AT_ONCE)
        lengths = vocabulary.lengths.take(encoding.ids[some], mode="clip")
        total += int(lengths.sum() - lengths[encoding.inserted[some]].sum())
    return total


def _decoded_parts(tokenizer: Tokenizer, encoding: Encoding) -> Iterator[bytes]:
    """Decoders treat the start of their input specially, so each part is decoded after some context."""
    first, context = 0, encoding.ids[:0]
    while first < len(encoding):
        jobs.report(first, len(encoding))
        stop = _next_character(encoding, first + DECODED_AT_ONCE)
        text = tokenizer.decode(np.concatenate([context, decodable_ids(encoding, first, stop)]))
        yield text[len(tokenizer.decode(context)) :].encode(errors="replace")
        first, context = stop, encoding.ids[_next_character(encoding, stop - CONTEXT_TOKENS) : stop]


def _next_character(encoding: Encoding, index: int) -> int:
    """The first token from `index` on that does not begin inside a character."""
    index = max(0, index)
    while index < len(encoding) and utf8.is_continuation((encoding.token(index).bytes or b" ")[0]):
        index += 1
    return index


def _opening(data: bytes, byte_start: int) -> bytes:
    return data[byte_start : utf8.character_start(data, byte_start + SHOWN_BYTES)]
