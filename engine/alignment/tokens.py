"""Ids with their spans, as they pass from a library to an `Encoding`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Ids, Integers, Offsets, boundaries_of, count_below


@dataclass(frozen=True, eq=False)
class Tokens:
    ids: Ids
    starts: Offsets
    ends: Offsets
    inserted: Flags
    aligned: bool = True

    @classmethod
    def end_to_end(cls, ids: Ids, lengths: Integers) -> "Tokens":
        """Tokens whose bytes add up to the text."""
        boundaries = boundaries_of(lengths)
        return cls(ids, boundaries[:-1], boundaries[1:], np.zeros(len(ids), np.bool_))

    @classmethod
    def single(cls, token_id: int, byte_start: int, byte_end: int) -> "Tokens":
        ids, starts, ends = np.array([[token_id], [byte_start], [byte_end]], np.int32)
        return cls(ids, starts, ends, np.zeros(1, np.bool_))

    @classmethod
    def inserted_at(cls, byte_offset: int, ids: Sequence[int]) -> "Tokens":
        offsets = np.full(len(ids), byte_offset, np.int32)
        return cls(np.array(ids, np.int32), offsets, offsets, np.ones(len(ids), np.bool_))

    @classmethod
    def unaligned(cls, ids: Ids) -> "Tokens":
        return replace(cls.end_to_end(ids, np.zeros(len(ids), np.int32)), aligned=False)

    @classmethod
    def joined(cls, runs: Iterable["Tokens"]) -> "Tokens":
        filled = [run for run in runs if len(run)] or [cls.inserted_at(0, ())]
        if len(filled) == 1:
            return filled[0]
        ids, starts, ends, inserted = map(np.concatenate, zip(*(run.columns for run in filled), strict=True))
        return cls(ids, starts, ends, inserted, all(run.aligned for run in filled))

    @property
    def columns(self) -> tuple[Ids, Offsets, Offsets, Flags]:
        return self.ids, self.starts, self.ends, self.inserted

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Tokens":
        return Tokens(
            self.ids[which], self.starts[which], self.ends[which], self.inserted[which], self.aligned
        )

    def shifted(self, byte_count: int | Integers) -> "Tokens":
        """Moved by one distance, or each token by its own."""
        if isinstance(byte_count, int) and not byte_count:
            return self
        return replace(self, starts=self.starts + byte_count, ends=self.ends + byte_count)

    def ending_by(self, byte_offset: int) -> int:
        """How many tokens end at or before this offset."""
        return count_below(self.ends, byte_offset + 1)
