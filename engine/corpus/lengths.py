"""How long the records are, in tokens. Exact, in memory that does not grow with their number."""

import heapq
from collections import Counter
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Integers
from engine.corpus.batches import Batch, Place

MAX_LONGEST = 1000


class Lengths:
    def __init__(self) -> None:
        self._records: Counter[int] = Counter()
        self._longest: list[tuple[int, Place]] = []

    def add(self, batch: Batch, lengths: Integers) -> None:
        values, counts = np.unique(lengths, return_counts=True)
        self._records.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))
        least = self._longest[0][0] if len(self._longest) == MAX_LONGEST else -1
        longer = np.flatnonzero(lengths > least)
        for index in longer[np.argsort(-lengths[longer], kind="stable")[:MAX_LONGEST]].tolist():
            keep = heapq.heappush if len(self._longest) < MAX_LONGEST else heapq.heappushpop
            keep(self._longest, (int(lengths[index]), batch.place(index)))

    @cached_property
    def distribution(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each length that occurs, in order, and how many records have it. For when all are added."""
        lengths, records = np.array(sorted(self._records.items()), np.int64).reshape(-1, 2).T
        return lengths, records

    def percentile(self, percent: int) -> int | None:
        """The least length that holds this share of the records whole."""
        lengths, records = self.distribution
        if not len(lengths):
            return None
        return int(lengths[(100 * records.cumsum()).searchsorted(percent * records.sum())])

    def cut_by(self, context: int) -> tuple[int, int]:
        """How many records are longer than `context`, and how many tokens they have beyond it."""
        lengths, records = self.distribution
        is_cut = lengths > context
        return int(records[is_cut].sum()), int(records[is_cut] @ (lengths[is_cut] - context))

    def longer_than(self, context: int) -> list[tuple[int, Place]]:
        """The longest first, and at most `MAX_LONGEST`."""
        ordered = sorted(self._longest, key=lambda entry: (-entry[0], entry[1]))
        return [(length, place) for length, place in ordered if length > context]
