"""What an edit left alone."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from engine import utf8

LARGEST_EDIT_BYTES = 200_000
SAMPLE_BYTES = 16


class Unchanged(NamedTuple):
    """A stretch of the new text, which began `shift` bytes earlier in the old one."""

    byte_start: int
    byte_end: int
    shift: int


def is_edit_of(old: bytes, new: bytes) -> bool:
    """A cheap guess at whether comparing the two texts is worthwhile."""
    is_near = abs(len(new) - len(old)) <= LARGEST_EDIT_BYTES
    return is_near and (new.startswith(old[:SAMPLE_BYTES]) or new.endswith(old[-SAMPLE_BYTES:]))


def unchanged_stretches(
    old: bytes, old_breaks: Sequence[int], new: bytes, new_breaks: Sequence[int]
) -> Iterator[Unchanged]:
    """The common beginning and end of two texts, parted wherever only one of them has a break."""
    head = utf8.shared_length(old, new)
    tail = utf8.shared_length(old[head:][::-1], new[head:][::-1])
    for start, end, shift in ((0, head, 0), (len(new) - tail, len(new), len(new) - len(old))):
        moved = {byte_offset + shift for byte_offset in old_breaks}.symmetric_difference(new_breaks)
        edges = (start, *sorted(byte_offset for byte_offset in moved if start < byte_offset < end), end)
        for first, last in pairwise(edges):
            yield Unchanged(first, last, shift)
