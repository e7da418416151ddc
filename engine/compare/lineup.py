"""Sets the cells of all sides beneath each other in columns, from any place and a block at a time.

A block is a few hundred tokens that begin at the start of a line if one is near. Its edges depend on
nothing but its number, so a view can jump anywhere and scroll back without the rows shifting.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import takewhile

from engine.arrays import Offsets, count_below
from engine.compare.differences import Differences
from engine.compare.placement import has_same_source
from engine.display import Cell, cells
from engine.display.grouping import foldable_ids
from engine.encoding import Encoding

Place = tuple[int, ...]
"""A token index for each side. The sum of these, the progress, grows along the text."""

BLOCK_TOKENS = 200
"""For each side."""


@dataclass(frozen=True)
class Column:
    cells: tuple[list[Cell], ...]
    """For each side."""
    differences: range
    """The numbers of those that it shows, or shows a part of."""


class Lineup:
    def __init__(self, found: Differences) -> None:
        self.found, self.encodings = found, found.encodings
        self.end: Place = tuple(map(len, self.encodings))
        self._block_progress = BLOCK_TOKENS * len(self.encodings)
        self.block_count = max(1, -(-sum(self.end) // self._block_progress))
        self._folds = [foldable_ids(encoding.vocabulary) for encoding in self.encodings]
        lead = self.encodings[0]
        self._same_source = [
            n for n, each in enumerate(self.encodings) if not n or has_same_source(lead, each)
        ]

    def block_start(self, block: int) -> Place:
        if block <= 0 or block >= self.block_count:
            return self.end if block > 0 else (0,) * len(self.end)
        lead = self.encodings[0]
        earliest, latest = (self._place_at(n * self._block_progress) for n in (block, block + 1))
        byte_start, byte_end = (max(0, lead.offset_before(place[0]) - 1) for place in (earliest, latest))
        if (line_feed := lead.source.find(b"\n", byte_start, byte_end)) >= 0:
            index = count_below(lead.starts, line_feed + 1)
        elif (space := lead.source.find(b" ", byte_start + 1, byte_end)) >= 0:
            index = count_below(lead.ends, space + 1)
        else:
            return earliest
        return place if sum(earliest) <= sum(place := self.place_of(index)) <= sum(latest) else earliest

    def block_at(self, progress: int) -> int:
        block = min(progress // self._block_progress + 1, self.block_count - 1)
        while block and sum(self.block_start(block)) > progress:
            block -= 1
        return block

    def place_of(self, index: int) -> Place:
        """The first place where the sides are level, from this token of the lead on."""
        number = count_below(self.found.stops[0], index)
        if number < len(self.found) and self.found.firsts[0, number] < index:
            return _column(self.found.stops, number)
        level = self._level_before(number)
        return tuple(own + index - level[0] for own in level)

    def passed_at(self, progress: int) -> int:
        """How many differences have ended by then."""
        stops = self.found.stops
        return bisect_right(range(len(self.found)), progress, key=lambda number: int(stops[:, number].sum()))

    def columns(self, block: int) -> Iterator[Column]:
        """A column ends where the sides are level and none is in the middle of a cell."""
        start, stop = self.block_start(block), self.block_start(block + 1)
        queues = [
            deque(
                _cells(encoding, first, last, folds) if first < last or not (block or len(encoding)) else ()
            )
            for encoding, first, last, folds in zip(self.encodings, start, stop, self._folds, strict=True)
        ]
        taken: tuple[list[Cell], ...] = tuple([] for _ in queues)
        numbers: list[int] = []
        for place, number in self._levels(start, stop):
            numbers += [] if number is None else [number]
            for own, queue, index in zip(taken, queues, place, strict=True):
                while queue and (queue[0].tokens.start < index or place == stop):
                    own.append(queue.popleft())
            if all(not own or own[-1].tokens.stop == index for own, index in zip(taken, place, strict=True)):
                self._take_dropped(taken, queues)
                yield Column(taken, range(numbers[0], numbers[-1] + 1) if numbers else range(0))
                taken, numbers = tuple([] for _ in queues), []
        if any(queues):
            yield Column(tuple(map(list, queues)), range(0))

    def _take_dropped(self, taken: tuple[list[Cell], ...], queues: list[deque[Cell]]) -> None:
        """Text that one side dropped stands beneath the token that another made of it."""
        sides = [(taken[side], queues[side]) for side in self._same_source]
        byte_end = max((own[-1].byte_end for own, _ in sides if own), default=0)
        for own, queue in sides:
            while queue and not queue[0].tokens and queue[0].byte_end <= byte_end:
                own.append(queue.popleft())

    def _levels(self, place: Place, stop: Place) -> Iterator[tuple[Place, int | None]]:
        """Each place up to `stop` where the sides are level, with the difference that leads there."""
        number = self.passed_at(sum(place))
        while place != stop:
            following = _column(self.found.firsts, number) if number < len(self.found) else self.end
            while sum(place) < min(sum(following), sum(stop)):
                yield (place := tuple(index + 1 for index in place)), None
            if place != stop:
                yield (place := min(_column(self.found.stops, number), stop, key=sum)), number
                number += 1

    def _level_before(self, number: int) -> Place:
        return _column(self.found.stops, number - 1) if number else (0,) * len(self.end)

    def _place_at(self, progress: int) -> Place:
        """At or just before this progress. Only a difference longer than a block is cut."""
        progress = min(progress, sum(self.end))
        number = self.passed_at(progress)
        if number < len(self.found) and sum(first := _column(self.found.firsts, number)) < progress:
            length = sum(stop := _column(self.found.stops, number)) - sum(first)
            is_long = length > self._block_progress
            return self._within(first, stop, (progress - sum(first)) / length) if is_long else first
        level = self._level_before(number)
        return tuple(index + (progress - sum(level)) // len(level) for index in level)

    def _within(self, first: Place, stop: Place, share: float) -> Place:
        """By position on the sides that have the lead's source, and by count on the others."""
        indices = [start + int(share * (end - start)) for start, end in zip(first, stop, strict=True)]
        guide = max(self._same_source, key=lambda side: stop[side] - first[side])
        byte_offset = self.encodings[guide].offset_before(indices[guide])
        for side in set(self._same_source) - {guide}:
            index = count_below(self.encodings[side].ends, byte_offset + 1)
            indices[side] = min(max(index, first[side]), stop[side])
        return tuple(indices)


def _column(indices: Offsets, number: int) -> Place:
    return tuple(indices[:, number].tolist())


def _cells(encoding: Encoding, first: int, stop: int, folds: Collection[int]) -> list[Cell]:
    """Dropped line ends go with the tokens before them, so that a block begins with its line."""
    own = list(cells(encoding, range(first, stop), folds=folds))
    skipped = len(_dropped_line_ends(encoding, first)) if first else 0
    return own[skipped:] + (_dropped_line_ends(encoding, stop) if stop < len(encoding) else [])


def _dropped_line_ends(encoding: Encoding, index: int) -> list[Cell]:
    before = cells(encoding, range(index, index + 1))
    return list(takewhile(lambda cell: not cell.tokens and cell.ends_line, before))
