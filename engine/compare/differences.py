"""Where several encodings differ.

The text is cut wherever a token ends on every side. Between two such cuts the sides agree if each has
one token and, within a shared vocabulary, the same id. Only the other stretches are kept.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from engine import jobs
from engine.arrays import Flags, Integers, Offsets, count_below
from engine.compare.placement import Placement, placed
from engine.compare.vocabularies import share_vocabulary
from engine.encoding import Encoding

BYTES_AT_ONCE = 1 << 17
"""Small enough for every array of a step to stay in the processor's cache."""


@dataclass(frozen=True)
class Difference:
    tokens: tuple[range, ...]
    """For each encoding, the indices of its tokens here. Some may have none."""
    source: range
    """The bytes of the first encoding's source."""

    @property
    def keeps_boundaries(self) -> bool:
        """Each side has one token here, and they are not the same."""
        return all(len(own) == 1 for own in self.tokens)


@dataclass(frozen=True, eq=False)
class Differences:
    """In the order of the text. Between two of them, the encodings pair up token by token."""

    encodings: tuple[Encoding, ...]
    kin: tuple[int, ...]
    """For each encoding, the first one that shares its vocabulary, which may be itself."""
    firsts: Offsets
    """Token indices, with a row for each encoding and a column for each difference. So too `stops`."""
    stops: Offsets
    identical: bool
    """All have the same ids. Tokenizers of different vocabularies may have no differences and yet not be."""

    def __len__(self) -> int:
        return int(self.firsts.shape[1])

    def __iter__(self) -> Iterator[Difference]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: int) -> Difference:
        tokens = tuple(map(range, self.firsts[:, index].tolist(), self.stops[:, index].tolist()))
        lead, own = self.encodings[0], tokens[0]
        byte_end = lead.offset_before(own.stop)
        return Difference(tokens, range(int(lead.starts[own.start]) if own else byte_end, byte_end))


def find_differences(encodings: Sequence[Encoding]) -> Differences:
    lead, kin = encodings[0], _kin(encodings)
    identical = all(np.array_equal(lead.ids, other.ids) for other in encodings[1:])
    found: list[Integers] = [np.empty((2, len(encodings), 0), np.int32)]
    if not identical and not all(map(len, encodings)):
        found.append(np.array([[[0]] * len(encodings), [[len(each)] for each in encodings]], np.int32))
    elif not identical:
        sides = _Sides([placed(lead, each, by_ids=not kin[n]) for n, each in enumerate(encodings)], kin)
        found += map(sides.differences_between, sides.cuts(len(lead.source)))
    firsts, stops = np.concatenate(found, axis=2, dtype=np.int32)
    return Differences(tuple(encodings), kin, firsts, stops, identical)


def _kin(encodings: Sequence[Encoding]) -> tuple[int, ...]:
    kin: list[int] = []
    for number, encoding in enumerate(encodings):
        sharing = (
            n for n in sorted(set(kin)) if share_vocabulary(encodings[n].vocabulary, encoding.vocabulary)
        )
        kin.append(next(sharing, number))
    return tuple(kin)


class _Sides:
    """Arrays of token indices here have a row for each side."""

    def __init__(self, sides: list[Placement], kin: tuple[int, ...]) -> None:
        self._sides = sides
        self._relatives = [(number, first) for number, first in enumerate(kin) if number != first]
        self._strangers = [number for number, first in enumerate(kin) if number == first and number]

    def cuts(self, source_bytes: int) -> Iterator[Integers]:
        """Some at a time. Each lot begins with the last cut of the one before."""
        cuts: Integers = np.zeros((len(self._sides), 1), np.intp)
        for byte_start in range(0, source_bytes + 1, BYTES_AT_ONCE):
            jobs.report(byte_start, source_bytes)
            byte_end = min(byte_start + BYTES_AT_ONCE, source_bytes + 1)
            yield (cuts := self._cuts_within(byte_start, byte_end, cuts[:, -1]))
        yield np.column_stack([cuts[:, -1], [len(side.ids) for side in self._sides]])

    def differences_between(self, cuts: Integers) -> Integers:
        """Their first tokens, and then their stops."""
        firsts, stops = cuts[:, :-1], cuts[:, 1:]
        differing = np.flatnonzero(~((stops - firsts == 1).all(axis=0) & self._are_alike(firsts)))
        firsts, stops = firsts.take(differing, axis=1), stops.take(differing, axis=1)
        # An inserted token shares its stretch with a neighbour that may well agree.
        room = (stops - firsts).min(axis=0)
        firsts += (ahead := self._agreeing(firsts, room, 1))
        stops -= self._agreeing(stops - 1, room - ahead, -1)
        return np.stack([firsts, stops]).compress((stops > firsts).any(axis=0), axis=2)

    def _cuts_within(self, byte_start: int, byte_end: int, previous: Integers) -> Integers:
        firsts = [count_below(side.ends, byte_start) for side in self._sides]
        ends = [
            np.subtract(side.ends[first : count_below(side.ends, byte_end)], byte_start, dtype=np.intp)
            for side, first in zip(self._sides, firsts, strict=True)
        ]
        marks = np.zeros((len(ends), byte_end - byte_start), np.bool_)
        for row, own in zip(marks, ends, strict=True):
            row[own] = True
        is_common = reduce(np.logical_and, marks)
        cuts = np.empty((len(ends), 1 + np.count_nonzero(is_common)), np.intp)
        cuts[:, 0] = previous
        for row, own, first in zip(cuts, ends, firsts, strict=True):
            is_last = is_common.take(own)
            is_last[:-1] &= own[:-1] != own[1:]
            np.add(np.flatnonzero(is_last), first + 1, out=row[1:])
        return cuts

    def _are_alike(self, indices: Integers) -> Flags:
        """Whether tokens that cover the same stretch have the same id, or else at least the same text."""
        sides, alike = self._sides, np.ones(indices.shape[1:], np.bool_)
        for number, first in self._relatives:
            own, theirs = (sides[n].ids.take(indices[n], mode="clip") for n in (number, first))
            alike &= own == theirs
        for number in self._strangers:
            if (foreign := sides[number].foreign) is not None:
                own, theirs = (sides[n].starts.take(indices[n], mode="clip") for n in (number, 0))
                alike &= (own == theirs) & ~foreign.take(indices[number], mode="clip")
        return alike

    def _agree(self, indices: Integers, step: int) -> Flags:
        """Whether tokens are alike, and reach equally far in this direction."""
        agree = self._are_alike(indices)
        edges = [side.ends if step > 0 else side.starts for side in self._sides]
        for number in self._strangers:
            own, theirs = (edges[n].take(indices[n], mode="clip") for n in (number, 0))
            agree &= own == theirs
        return agree

    def _agreeing(self, origins: Integers, room: Integers, step: int) -> Integers:
        """How many tokens agree from each origin on. Doubling the look-ahead keeps long runs linear."""
        counts = np.zeros(len(room), np.intp)
        going, width = np.flatnonzero(self._agree(origins, step) & (room > 0)), 2
        while len(going):
            distances = counts[going, None] + np.arange(width)
            agree = self._agree(origins[:, going, None] + step * distances, step)
            lengths = np.logical_and.accumulate(agree & (distances < room[going, None]), axis=1).sum(axis=1)
            counts[going] += lengths
            going, width = going[lengths == width], 2 * width
        return counts
