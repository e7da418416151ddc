"""The stretches that two sequences have in common, in close to linear time.

Long sequences are pinned together at windows that occur once in each. What lies between the pins is
matched the same way, until it is short enough for difflib.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Integers
from engine.jobs import checkpoint

EXHAUSTIVE_PAIRS = 40_000
"""difflib takes up to cubic time, so it gets stretches whose lengths multiply to no more than this."""
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


class Run(NamedTuple):
    """`left[left_start:][:length]` equals `right[right_start:][:length]`."""

    left_start: int
    right_start: int
    length: int


def common_runs(
    left: Integers, right: Integers, pins: Iterable[tuple[int, int]] = (), *, shortest: int = 1
) -> list[Run]:
    """In order, from the beginning of both sides to their end. Amid differences, a match of less than
    `shortest` is taken for chance.

    A pin is a pair of places that are known to belong together. It lies on a run, if only an empty one.
    """
    runs = [Run(0, 0, 0), *(Run(*pin, 0) for pin in pins), Run(len(left), len(right), 0)]
    gaps = list(pairwise(runs))
    while gaps:
        checkpoint()
        before, after = gaps.pop()
        left_start, right_start = before.left_start + before.length, before.right_start + before.length
        one, other = left[left_start : after.left_start], right[right_start : after.right_start]
        if not len(one) or not len(other):
            continue
        found = [
            Run(left_start + run.left_start, right_start + run.right_start, run.length)
            for run in list(_at_the_ends(one, other)) or _within(one, other, shortest)
        ]
        runs += found
        if found:
            gaps += pairwise([before, *found, after])
    return _joined(sorted(runs))


def _at_the_ends(left: Integers, right: Integers) -> Iterator[Run]:
    if head := _common_length(left, right):
        yield Run(0, 0, head)
    if tail := _common_length(left[head:][::-1], right[head:][::-1]):
        yield Run(len(left) - tail, len(right) - tail, tail)


def _common_length(left: Integers, right: Integers) -> int:
    count = min(len(left), len(right))
    return int(np.append(left[:count] == right[:count], False).argmin())


def _within(left: Integers, right: Integers, shortest: int) -> list[Run]:
    if len(left) * len(right) <= EXHAUSTIVE_PAIRS:
        blocks = SequenceMatcher(None, left.tolist(), right.tolist(), autojunk=False).get_matching_blocks()
        return [Run(*block) for block in blocks if block.size >= shortest]
    # Wider windows find their place in a text that repeats itself.
    widths = (width for width in (4 * shortest, 32 * shortest) if width <= min(len(left), len(right)))
    return next(filter(None, (_pinned(left, right, width) for width in widths)), [])


def _pinned(left: Integers, right: Integers, width: int) -> list[Run]:
    """The first item of each window that is unique in both, as far as those keep their order."""
    (left_hashes, left_places), (right_hashes, right_places) = _unique(left, width), _unique(right, width)
    _, in_left, in_right = np.intersect1d(left_hashes, right_hashes, assume_unique=True, return_indices=True)
    order = left_places[in_left].argsort()
    lefts, rights = left_places[in_left][order], right_places[in_right][order]
    is_true = left[lefts] == right[rights]
    lefts, rights = lefts[is_true], rights[is_true]
    heads = np.flatnonzero((np.diff(lefts, prepend=-2) != 1) | (np.diff(rights, prepend=-2) != 1))
    lengths = np.diff(heads, append=len(lefts))
    return _longest_chain(list(map(Run, lefts[heads].tolist(), rights[heads].tolist(), lengths.tolist())))


def _unique(items: Integers, width: int) -> tuple[NDArray[np.uint64], Integers]:
    """The hashes of the windows that occur once, and where those begin."""
    wide, count = items.astype(np.uint64), len(items) - width + 1
    hashes = np.zeros(count, np.uint64)
    for shift in range(width):
        hashes += wide[shift : shift + count]
        hashes *= HASH_FACTOR
    checkpoint()
    values, places, counts = np.unique(hashes, return_index=True, return_counts=True)
    return values[counts == 1], places[counts == 1]


def _longest_chain(runs: list[Run]) -> list[Run]:
    """The most runs that are in order on the right as they are on the left, by patience sorting."""
    tops: list[int] = []
    piles = []
    for run in runs:
        piles.append(pile := bisect_left(tops, run.right_start))
        tops[pile : pile + 1] = [run.right_start]
    chain: list[Run] = []
    for run, pile in zip(reversed(runs), reversed(piles), strict=True):
        if pile == len(tops) - len(chain) - 1:
            chain.append(run)
    return chain[::-1]


def _joined(runs: list[Run]) -> list[Run]:
    joined = runs[:1]
    for run in runs[1:]:
        last = joined[-1]
        if run.left_start - last.left_start == run.right_start - last.right_start == last.length:
            joined[-1] = last._replace(length=last.length + run.length)
        else:
            joined.append(run)
    return joined
