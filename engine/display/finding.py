"""Counts and steps through the places of a text, a run of ids or a look, in an encoding of any size."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine import jobs, utf8
from engine.arrays import Integers
from engine.display.looks import LOOKS, Look, dividers, looks_of
from engine.encoding import Encoding

SCANNED_AT_ONCE = 1 << 18
LONGEST_COMPARED_RUN = 32
"""Comparing value by value takes a pass for each, in a text that repeats itself."""

Target = bytes | tuple[int, ...] | Look
"""A text, a run of ids, or a look."""


@dataclass(frozen=True)
class Found:
    tokens: range
    source_bytes: range
    number: int
    """Which of the places this is, from 1."""
    total: int


@dataclass(frozen=True)
class Tally:
    characters: int
    looks: dict[Look, int]
    """Tokens by look. Dropped text counts by the stretch."""


def tally(encoding: Encoding) -> Tally:
    counts = np.zeros(len(LOOKS), np.int64)
    for some in jobs.slices(len(encoding), SCANNED_AT_ONCE):
        counts += np.bincount(looks_of(encoding, some.start, some.stop), minlength=len(LOOKS))
    counts[Look.DROPPED.code] = sum(map(len, _places(encoding, Look.DROPPED)))
    return Tally(utf8.count_characters(encoding.source), dict(zip(LOOKS, counts.tolist(), strict=True)))


def occurrences(encoding: Encoding, target: Target) -> int:
    return sum(map(len, _places(encoding, target)))


def find(encoding: Encoding, target: Target, token: int, byte_offset: int, step: int) -> Found | None:
    """The place after this one (`step` 1), before it (-1), or the first from here on (0). It wraps around."""
    here = byte_offset if isinstance(target, bytes) or target is Look.DROPPED else token
    total = passed = first = last = 0
    before = after = None
    for places in _places(encoding, target):
        if len(places):
            split = int(places.searchsorted(here, "right" if step > 0 else "left"))
            before = int(places[split - 1]) if split else before
            after = int(places[split]) if after is None and split < len(places) else after
            first, last = first if total else int(places[0]), int(places[-1])
            total, passed = total + len(places), passed + split
    if not total:
        return None
    if step < 0:
        place, number = (last, total) if before is None else (before, passed)
    else:
        place, number = (first, 1) if after is None else (after, passed + 1)
    return Found(*_extent(encoding, target, place), number, total)


def bytes_under(encoding: Encoding, tokens: range) -> range:
    return range(encoding.starts[tokens.start], encoding.ends[tokens[-1]]) if tokens else range(0)


def _extent(encoding: Encoding, target: Target, place: int) -> tuple[range, range]:
    if isinstance(target, bytes):
        return encoding.tokens_in(place, place + len(target)), range(place, place + len(target))
    if target is Look.DROPPED:
        following = encoding.tokens_in(place, place + 1).stop
        stop = encoding.starts[following] if following < len(encoding) else len(encoding.source)
        return range(0), range(place, stop)
    tokens = range(place, place + (1 if isinstance(target, Look) else len(target)))
    return tokens, bytes_under(encoding, tokens)


def _places(encoding: Encoding, target: Target) -> Iterator[Integers]:
    """In order, a slice at a time. Those of text are byte offsets, and the others are token indices."""
    if isinstance(target, bytes):
        return _runs(np.frombuffer(encoding.source, np.uint8), tuple(target))
    if isinstance(target, tuple):
        return _runs(encoding.ids, target)
    if target is Look.DROPPED:
        return _gaps(encoding)
    return (
        some.start + np.flatnonzero(looks_of(encoding, some.start, some.stop) == target.code)
        for some in jobs.slices(len(encoding), SCANNED_AT_ONCE)
    )


def _runs(values: Integers, run: tuple[int, ...]) -> Iterator[Integers]:
    heads = values[: max(0, len(values) - len(run) + 1)]
    for some in jobs.slices(len(heads), SCANNED_AT_ONCE):
        if len(run) > LONGEST_COMPARED_RUN:
            yield some.start + _long_runs(values[some.start : some.stop + len(run) - 1], run)
            continue
        places = some.start + np.flatnonzero(heads[some] == run[0])
        for shift, value in enumerate(run[1:], 1):
            if not len(places := places[values[places + shift] == value]):
                break
        yield places


def _long_runs(values: Integers, run: tuple[int, ...]) -> Integers:
    """Places that overlap lie one period of the run apart, so each chain of them is a single match."""
    needle, width = np.array(run).astype(values.dtype).tobytes(), values.itemsize
    chain, period = _chain_of(needle)
    haystack, chains, offset = values.tobytes(), [np.empty(0, np.int64)], 0
    while match := chain.search(haystack, offset):
        offset = match.end() - len(needle) + 1
        chains.append(np.arange(match.start(), offset, period))
    offsets = np.concatenate(chains)
    places: Integers = offsets[offsets % width == 0] // width
    return places


@lru_cache(maxsize=1)
def _chain_of(needle: bytes) -> tuple[re.Pattern[bytes], int]:
    period = next(shift for shift in range(1, len(needle) + 1) if needle.startswith(needle[shift:]))
    return re.compile(b"%b(?:%b)*+" % (re.escape(needle), re.escape(needle[-period:]))), period


def _gaps(encoding: Encoding) -> Iterator[Integers]:
    if not encoding.aligned:
        return
    source, covered = np.frombuffer(encoding.source, np.uint8), 0

    def dropped(byte_starts: Integers, byte_ends: Integers) -> Integers:
        gaps = np.flatnonzero(byte_ends > byte_starts)
        byte_starts, byte_ends = byte_starts[gaps], byte_ends[gaps]
        return byte_starts[
            (byte_ends - byte_starts > 2) | ~np.isin(source[byte_starts], list(dividers(encoding)))
        ]

    for some in jobs.slices(len(encoding), SCANNED_AT_ONCE):
        starts, ends = encoding.starts[some], encoding.ends[some]
        yield dropped(np.insert(ends[:-1], 0, covered), starts)
        covered = int(ends[-1])
    yield dropped(np.array([covered]), np.array([len(source)]))
