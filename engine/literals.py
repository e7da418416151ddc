"""Finding special tokens in a text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, pairwise

from engine.jobs import checkpoint
from engine.utf8 import SLICE_BYTES, shared_length

LONGEST_LITERAL_BYTES = 1024
DEEPEST_SHARING = 50
"""Runs of blanks are each a prefix of the next, and nested groups are compiled by recursion."""
NOTHING = b"(?!)"


@lru_cache(maxsize=16)
def any_of(literals: frozenset[bytes]) -> re.Pattern[bytes]:
    """A pattern for the longest of `literals` at a place. Its one group makes `split` keep the matches."""
    return re.compile(b"(%b)" % (_branches(sorted(filter(None, literals))) or NOTHING))


def _branches(ordered: list[bytes], depth: int = 0) -> bytes:
    """Shares prefixes: a flat list of a thousand reserved tokens is slow to compile and to try."""
    if len(ordered) <= 1:
        return b"".join(map(re.escape, ordered))
    if depth == DEEPEST_SHARING:
        return b"(?:%b)" % b"|".join(map(re.escape, reversed(ordered)))
    prefix = ordered[0][: shared_length(ordered[0], ordered[-1])]
    rests = [literal[len(prefix) :] for literal in ordered]
    branches = [_branches(list(group), depth + 1) for _, group in groupby(rests, key=lambda rest: rest[:1])]
    # The empty rest sorts first, and must be tried last.
    return b"%b(?:%b)" % (re.escape(prefix), b"|".join(reversed(branches)))


def prefixes_of_others(literals: Iterable[str]) -> list[str]:
    """Libraries differ in which of two literals that begin at one place they take."""
    return [first for first, second in pairwise(sorted(literals)) if second.startswith(first)]


def find_first(pattern: re.Pattern[bytes], source: bytes, byte_start: int = 0) -> re.Match[bytes] | None:
    """`pattern.search` for short matches, in slices so that other threads get their turn."""
    for slice_start in range(byte_start, len(source), SLICE_BYTES):
        checkpoint()
        slice_end = slice_start + SLICE_BYTES
        match = pattern.search(source, slice_start, slice_end + LONGEST_LITERAL_BYTES)
        if match and match.start() < slice_end:
            return match
    return None
