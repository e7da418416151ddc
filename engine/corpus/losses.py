"""The characters that the model never sees: they became the unknown token, or no token at all."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import numpy as np

from engine import utf8
from engine.arrays import Flags, Ids, Integers, Offsets, boundaries_of, lengths_of
from engine.corpus.batches import SPACE, Batch, Place
from engine.encoding import Encoding
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind


class Fate(StrEnum):
    UNKNOWN = "unknown"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Loss:
    character: str
    fate: Fate
    count: int
    first: Place


@dataclass(frozen=True)
class Sighting:
    """A loss within one batch. Only that of a character not yet seen is worth placing."""

    character: str
    fate: Fate
    count: int
    place: Callable[[], Place]


class LossFinder:
    """Finding losses takes spans, which cost time. So ids alone first rule out most records."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        vocabulary, pipeline = tokenizer.vocabulary, tokenizer.pipeline
        self._is_unknown = vocabulary.kinds == Kind.UNKNOWN.code
        self._has_unknown = bool(self._is_unknown.any())
        self._solid_bytes = _solid_bytes(vocabulary.spellings)
        self._frame_bytes = int(self._solid_bytes[[*pipeline.before, *pipeline.after]].sum())

    def in_records(self, batch: Batch, ids: Ids, boundaries: Offsets) -> list[Sighting]:
        """Looks at the records that have an unknown token, or more or less text than their tokens."""
        spelled = np.diff(boundaries_of(self._solid_bytes.take(ids))[boundaries]) - self._frame_bytes
        is_suspect = spelled != _solid_bytes(batch.texts)
        if self._has_unknown:
            unknown = np.flatnonzero(self._is_unknown.take(ids))
            is_suspect[boundaries.searchsorted(unknown, "right") - 1] = True
        return self.in_texts(batch.only(np.flatnonzero(is_suspect).tolist()))

    def in_texts(self, batch: Batch) -> list[Sighting]:
        return self.in_encoding(batch, self._tokenizer.encode(batch.joined)) if batch.texts else []

    def in_encoding(self, batch: Batch, encoding: Encoding) -> list[Sighting]:
        """`encoding` is of `batch.joined`. Plain spaces are left out, as word pieces never cover them."""
        if not encoding.aligned:
            return []
        size, starts, ends = len(encoding.source), encoding.starts, encoding.ends
        losses: list[Sighting] = []
        is_tiled = (
            len(starts) and (starts[0], ends[-1]) == (0, size) and np.array_equal(starts[1:], ends[:-1])
        )
        if not is_tiled:
            losses += _characters(batch, ~_covered(size, starts, ends), Fate.DROPPED)
        if self._has_unknown and (unknown := self._is_unknown.take(encoding.ids)).any():
            losses += _characters(batch, _covered(size, starts[unknown], ends[unknown]), Fate.UNKNOWN)
        return losses

    def to_blame(self, losses: Sequence[Loss]) -> list[Loss]:
        """Less the bystanders: for one strange character, WordPiece makes its whole word unknown."""
        # Doubled, a character is tried both at the beginning of a word and within one.
        ids, boundaries = self._tokenizer.encode_ids([2 * loss.character.encode() for loss in losses])
        is_strange = np.diff(boundaries_of(self._is_unknown.take(ids))[boundaries]) > 0
        pairs = zip(losses, is_strange.tolist(), strict=True)
        return [loss for loss, strange in pairs if strange or loss.fate is Fate.DROPPED]


def _solid_bytes(texts: Sequence[bytes]) -> Integers:
    """The length of each text less its spaces, which tokenizers add and remove freely."""
    lengths = lengths_of(texts)
    spaces = np.flatnonzero(np.frombuffer(b"".join(texts), np.uint8) == SPACE)
    return (lengths - np.diff(spaces.searchsorted(boundaries_of(lengths)))).astype(np.int32)


def _covered(size: int, starts: Offsets, ends: Offsets) -> Flags:
    steps, filled = np.zeros(size + 1, np.int8), ends > starts
    steps[starts[filled]] = 1
    steps[ends[filled]] -= 1
    return steps[:-1].cumsum(dtype=np.int8) > 0


def _characters(batch: Batch, is_lost: Flags, fate: Fate) -> Iterator[Sighting]:
    data = np.frombuffer(batch.joined, np.uint8)
    if not len(lost := np.flatnonzero(is_lost & (data != SPACE))):
        return
    edges = np.append(np.flatnonzero(utf8.begins_character(batch.joined)), len(data))
    # A passage may begin with the end of a character, which belongs to the one before.
    indices = np.unique(edges.searchsorted(lost[lost >= edges[0]], "right") - 1)
    starts, lengths = edges[indices], edges[indices + 1] - edges[indices]
    # A character's bytes, as one number.
    keys = np.zeros(len(starts), np.uint32)
    for byte in range(4):
        keys = (keys << 8) | np.where(byte < lengths, data.take(starts + byte, mode="clip"), 0)
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    for start, length, count in np.column_stack([starts[firsts], lengths[firsts], counts]).tolist():
        character = batch.joined[start : start + length].decode(errors="replace")
        yield Sighting(character, fate, count, partial(batch.place_at, start))
