"""Rewriting a text while keeping its positions: the one way from a changed text back to the user's."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from engine.alignment.tokens import Tokens
from engine.arrays import Flags, Integers, Offsets, boundaries_of, count_below, lengths_of

CARRIED_AT_ONCE = 1 << 15
"""So many tokens fit the processor's cache."""
Replacement = tuple[int, int, bytes]
"""A stretch of the text, from one byte offset to another, and what takes its place."""


@dataclass(frozen=True, eq=False)
class Edits:
    """One step of a rewrite: ordered, disjoint stretches of its input, and their lengths afterwards."""

    starts: Integers
    ends: Integers
    new_lengths: Integers
    input_length: int

    def carry_back(self, tokens: Tokens) -> Tokens:
        """Turn spans in this step's output into spans in its input."""
        if not len(self.starts) or not len(tokens):
            return tokens
        links = self._links()
        if not len(links.verbatim):
            return Tokens.inserted_at(0, tokens.ids.tolist())
        starts, ends = np.empty_like(tokens.starts), np.empty_like(tokens.ends)
        sourceless = np.empty_like(tokens.inserted)
        for first in range(0, len(tokens), CARRIED_AT_ONCE):
            some = slice(first, first + CARRIED_AT_ONCE)
            starts[some], ends[some], sourceless[some] = links.near(tokens[some]).spans_of(tokens[some])

        was_empty = tokens.starts == tokens.ends
        empty = sourceless | was_empty
        if empty.any():
            ends[empty] = 0
            np.maximum.accumulate(ends, out=ends)
            starts[empty] = ends[empty]
        return Tokens(tokens.ids, starts, ends, tokens.inserted | (sourceless & ~was_empty), tokens.aligned)

    def _links(self) -> "_Links":
        old = np.concatenate(([0], np.column_stack([self.starts, self.ends]).ravel(), [self.input_length]))
        old = old.astype(np.int32)
        old_lengths = np.diff(old)
        lengths = old_lengths.copy()
        lengths[1::2] = self.new_lengths
        new = boundaries_of(lengths)
        linked = np.flatnonzero((old_lengths > 0) & (lengths > 0))
        return _Links(old[linked], old[linked + 1], new[linked], new[linked + 1], linked & 1 == 0)


class _Links(NamedTuple):
    """The stretches that are in both texts, kept or replaced: all but insertions and deletions."""

    old_starts: Offsets
    old_ends: Offsets
    new_starts: Offsets
    new_ends: Offsets
    verbatim: Flags

    def near(self, tokens: Tokens) -> "_Links":
        """Those that these tokens may overlap, and never none."""
        first = max(0, count_below(self.new_ends, int(tokens.starts[0])) - 1)
        some = slice(first, count_below(self.new_starts, int(tokens.ends[-1])) + 1)
        columns: list[Any] = [column[some] for column in self]
        return _Links(*columns)

    def spans_of(self, tokens: Tokens) -> tuple[Offsets, Offsets, Flags]:
        """Starts and ends in the old text, and which tokens have no place there."""
        old_starts, old_ends, new_starts, new_ends, verbatim = self
        shifts = old_starts - new_starts

        # The first and the last link that each token overlaps. They cross if it overlaps none.
        first = _count_reached(np.searchsorted(tokens.starts, new_ends), len(tokens))
        last = _count_reached(np.searchsorted(tokens.ends, new_starts, "right"), len(tokens)) - 1
        sourceless = first > last
        first, last = np.minimum(first, len(verbatim) - 1), np.maximum(last, 0)

        starts = np.maximum(tokens.starts + shifts.take(first), old_starts.take(first))
        ends = np.minimum(tokens.ends + shifts.take(last), old_ends.take(last))
        if not verbatim.all():
            # A replaced stretch goes whole to the first token that reaches it.
            late = np.flatnonzero(~verbatim.take(first) & (tokens.starts > new_starts.take(first)))
            starts[late] = old_ends[first[late]]
            partial = np.flatnonzero(~verbatim.take(last))
            ends[partial] = old_ends[last[partial]]
        return starts, ends, sourceless


def _count_reached(thresholds: Integers, count: int) -> Integers:
    """For each index below `count`, how many of the ascending `thresholds` it has reached."""
    return np.repeat(np.arange(len(thresholds) + 1), np.diff(thresholds, prepend=0, append=count))


@dataclass(frozen=True, eq=False)
class Rewrite:
    """A text, and the steps that made it from the user's. Begin with `Rewrite(source)`."""

    text: bytes
    steps: tuple[Edits, ...] = ()

    def then(self, text: bytes, edits: Edits) -> "Rewrite":
        return Rewrite(text, (*self.steps, edits))

    def replace(self, replacements: Iterable[Replacement]) -> "Rewrite":
        """Apply replacements, which are in order and do not overlap."""
        columns = tuple(zip(*replacements, strict=True))
        if not columns:
            return self
        starts, ends, texts = columns
        kept = [self.text[start:end] for start, end in zip((0, *ends), (*starts, None), strict=True)]
        edits = Edits(np.array(starts), np.array(ends), lengths_of(texts), len(self.text))
        return self.then(_interleave(kept, texts), edits)

    def substitute(self, pattern: re.Pattern[bytes], replacement: Callable[[bytes], bytes]) -> "Rewrite":
        """Replace each match of `pattern`, whose one group spans the whole match."""
        parts = pattern.split(self.text)
        if len(parts) == 1:
            return self
        boundaries = boundaries_of(lengths_of(parts))
        replacements = {match: replacement(match) for match in dict.fromkeys(parts[1::2])}
        texts = list(map(replacements.__getitem__, parts[1::2]))
        edits = Edits(boundaries[1:-1:2], boundaries[2::2], lengths_of(texts), len(self.text))
        return self.then(_interleave(parts[::2], texts), edits)

    def carry_back(self, tokens: Tokens) -> Tokens:
        """Turn spans in `text` into spans in the user's text."""
        for step in reversed(self.steps):
            tokens = step.carry_back(tokens)
        return tokens


def _interleave(outer: Sequence[bytes], inner: Sequence[bytes]) -> bytes:
    parts = [b""] * (len(outer) + len(inner))
    parts[::2], parts[1::2] = outer, inner
    return b"".join(parts)
