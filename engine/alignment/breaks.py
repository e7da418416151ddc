"""Where the references of Llama 3 and Kimi cut a long text before tiktoken sees it. The cuts change ids."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from engine import utf8
from engine.jobs import checkpoint

SECTION_CHARS = 400_000
RUN_CHARS = 25_000
RUN = re.compile(r"\s+|\S+")
BLANK_AND_SOLID = re.compile(rb"[!-~][\t-\r ]|[\t-\r ][!-~]")


def long_text_breaks(source: bytes) -> list[int]:
    """Every 400,000 characters, and within those every 25,000 of a run of blanks or of non-blanks."""
    if len(source) <= RUN_CHARS:
        return []
    breaks: list[int] = []
    for byte_start, byte_end in pairwise((0, *_section_ends(source))):
        checkpoint()
        if _may_hold_long_run(source, byte_start, byte_end):
            section = source[byte_start:byte_end]
            runs = (run.span() for run in RUN.finditer(section.decode()))
            cuts = [
                cut
                for start, end in runs
                if end - start > RUN_CHARS
                for cut in range(start, end, RUN_CHARS)[1:]
            ]
            breaks += (byte_start + utf8.byte_offsets(section, np.array(cuts, np.int64))).tolist()
        breaks.append(byte_end)
    return breaks[:-1]


def last_section_start(source: bytes) -> int:
    """From there on, the breaks are those of a text that begins there."""
    return (0, 0, *_section_ends(source))[-2]


def _section_ends(source: bytes) -> Iterator[int]:
    byte_offset = 0
    while byte_offset < len(source):
        missing = SECTION_CHARS
        # A byte begins at most one character, so taking as many bytes as characters are missing is safe.
        while missing and byte_offset < len(source):
            found = utf8.count_characters(source, byte_offset, byte_offset + missing)
            byte_offset, missing = byte_offset + missing, missing - found
        byte_offset = utf8.character_end(source, byte_offset)
        yield byte_offset


def _may_hold_long_run(source: bytes, byte_start: int, byte_end: int) -> bool:
    """A long run covers a whole window, which then has no blank beside a non-blank."""
    window = RUN_CHARS // 2
    starts = range(byte_start, byte_end - window + 1, window)
    return not all(BLANK_AND_SOLID.search(source, start, start + window) for start in starts)
