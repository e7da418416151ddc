"""A file's lines."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np

from engine.corpus.source import MAX_RECORD_BYTES, TOO_LONG, Rows, Source

LINE_ENDS = (b"\n", b"\r")


def rows(source: Source) -> Iterator[Rows]:
    return filled_lines(source, source.passages())


def filled_lines(source: Source, passages: Iterable[bytes]) -> Iterator[Rows]:
    """The lines that are not blank, without their ends."""
    first = 1
    for block in whole_lines(source, passages):
        lines = block.splitlines()
        numbers = range(first, first + len(lines))
        is_filled = list(map(bytes.strip, lines))
        if all(is_filled):
            yield Rows(numbers, lines)
        else:
            yield Rows(list(compress(numbers, is_filled)), list(compress(lines, is_filled)))
        first += len(lines)


def whole_lines(source: Source, passages: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of whole lines. One that is too long becomes an empty line, and is never held in full."""
    parts: list[bytes] = []
    line, held_bytes = 1, 0
    for passage in passages:
        held_bytes += len(passage)
        parts = [*parts, passage] if held_bytes <= MAX_RECORD_BYTES else [passage]
        if passage.endswith(LINE_ENDS):
            yield (block := _joined(source, line, parts, held_bytes))
            parts, line, held_bytes = [], line + count_lines(block), 0
    if parts:
        yield _joined(source, line, parts, held_bytes)


def count_lines(text: bytes, byte_end: int | None = None) -> int:
    """How many lines end in the text."""
    line_end = ord("\n" if b"\n" in text else "\r")
    # Several times faster than bytes.count.
    return int(np.count_nonzero(np.frombuffer(text, np.uint8)[:byte_end] == line_end))


def _joined(source: Source, line: int, parts: list[bytes], held_bytes: int) -> bytes:
    if held_bytes <= MAX_RECORD_BYTES:
        return b"".join(parts)
    source.complain(line, TOO_LONG)
    return b"".join([b"\n", *parts[-1].splitlines(keepends=True)[1:]])
