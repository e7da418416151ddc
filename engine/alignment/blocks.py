"""Encoding a long text in overlapping blocks, with the result of one call on the whole.

Each block begins at a safe cut and runs on past the next one. Halfway into that overlap, both blocks
are far from their own edges. If they have the same tokens there, they are joined. If not, the text is
encoded again across the cut. After an edit, the old tokens of unchanged text serve as ready blocks.
"""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from engine import jobs, utf8
from engine.alignment.reuse import unchanged_stretches
from engine.alignment.tokens import Tokens
from engine.encoding import Encoding
from engine.literals import find_first
from engine.pipeline import Encoder, Pipeline

AT_SPACES = re.compile(rb"(?<=\S) ")
"""Cuts for a model that sees each space-separated word by itself."""
AT_WORD_ENDS = re.compile(r"(?<=\S)\s|[,.;:/]|、|。|，".encode())
"""Cuts for BPE and WordPiece, where the tokens that two blocks agree on settle their neighbours."""

BLOCK_BYTES = 32_000
BULK_BLOCK_BYTES = 500_000
BULK_FROM_BYTES = 1_500_000
OVERLAP_BYTES = 512
AGREED_TOKENS = 3
WORKERS = min(os.cpu_count() or 1, 8)
POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Block:
    byte_start: int
    next_start: int
    byte_end: int
    ready: Tokens | None = None


def encode_text(pipeline: Pipeline, source: bytes, previous: Encoding | None = None) -> Tokens:
    """All the tokens of `source`, the inserted ones included."""
    before, after = Tokens.inserted_at(0, pipeline.before), Tokens.inserted_at(len(source), pipeline.after)
    breaks = pipeline.breaks(source) if pipeline.breaks else ()
    encoder, block_bytes = pipeline.encode, BLOCK_BYTES
    if len(source) <= block_bytes:
        return Tokens.joined([before, _encode_between(encoder, source, breaks, 0, len(source)), after])

    ready = list(_ready_blocks(pipeline, source, breaks, previous)) if previous else []
    fresh_bytes = len(source) - sum(block.byte_end - block.byte_start for block in ready)
    if pipeline.encode_bulk and fresh_bytes >= BULK_FROM_BYTES:
        encoder, block_bytes = pipeline.encode_bulk, BULK_BLOCK_BYTES

    def encode(block: Block) -> Tokens:
        return block.ready or _encode_between(encoder, source, breaks, block.byte_start, block.byte_end)

    chain = _Chain(before, len(source))
    _join_all(chain, list(_plan(source, pipeline.cuts, ready, block_bytes)), encode)
    return chain.finish(after)


def _encode_between(encoder: Encoder, source: bytes, breaks: Sequence[int], start: int, end: int) -> Tokens:
    edges = (start, *breaks[bisect_right(breaks, start) : bisect_left(breaks, end)], end)
    return Tokens.joined(encoder(source[first:last]).shifted(first) for first, last in pairwise(edges))


def _cut_from(source: bytes, cuts: re.Pattern[bytes] | None, byte_offset: int) -> int:
    """The first cut at or after `byte_offset` with room for an overlap, or else the end of the text."""
    match = cuts and find_first(cuts, source, byte_offset)
    return match.start() if match and match.start() + OVERLAP_BYTES < len(source) else len(source)


def _ready_blocks(
    pipeline: Pipeline, source: bytes, breaks: Sequence[int], previous: Encoding
) -> Iterator[Block]:
    old = Tokens(previous.ids, previous.starts, previous.ends, previous.inserted)
    old = old[len(pipeline.before) : len(old) - len(pipeline.after)]
    old_breaks = pipeline.breaks(previous.source) if pipeline.breaks else ()
    if not pipeline.cuts or not previous.aligned:
        return
    for start, end, shift in unchanged_stretches(previous.source, old_breaks, source, breaks):
        first_cut = _cut_from(source, pipeline.cuts, start + OVERLAP_BYTES) if start or shift else 0
        last_cut = len(source)
        if end < len(source) or end - shift < len(previous.source):
            last_cut = _cut_from(source, pipeline.cuts, max(0, end - 3 * OVERLAP_BYTES))
            if last_cut + OVERLAP_BYTES > end:
                continue
        if first_cut + OVERLAP_BYTES < last_cut:
            first = old.ending_by(first_cut - shift) if first_cut else 0
            tokens = old[first : old.ending_by(end - shift)].shifted(shift)
            yield Block(first_cut, last_cut, utf8.character_start(source, end), tokens)


def _plan(source: bytes, cuts: re.Pattern[bytes] | None, ready: list[Block], size: int) -> Iterator[Block]:
    """The `ready` blocks, with new ones around them."""
    start = 0
    for following in (*ready, Block(len(source), len(source), len(source))):
        while start < following.byte_start:
            cut = _cut_from(source, cuts, start + size)
            if cut + OVERLAP_BYTES > following.byte_start:
                cut = following.byte_start
            yield Block(start, cut, utf8.character_start(source, cut + OVERLAP_BYTES))
            start = cut
        if following.ready is not None:
            yield following
            start = following.next_start


def _join_all(chain: "_Chain", blocks: list[Block], encode: Callable[[Block], Tokens]) -> None:
    with _workers() as pool:
        started: dict[int, Future[Tokens]] = {}
        joined = index = 0
        while index < len(blocks):
            for ahead in range(index, min(index + 2 * WORKERS, len(blocks))):
                if ahead not in started:
                    started[ahead] = pool.submit(copy_context().run, encode, blocks[ahead])
            if chain.join(_result(started.pop(index)), blocks[index].byte_start):
                joined = index
            else:
                # Doubling keeps the cost linear even if no two blocks ever agree.
                index = min(2 * index - joined, len(blocks) - 1)
                started = {ahead: future for ahead, future in started.items() if ahead > index}
                while True:
                    across = replace(blocks[index], byte_start=blocks[joined].byte_start, ready=None)
                    if chain.join(
                        _result(pool.submit(copy_context().run, encode, across)), across.byte_start
                    ):
                        break
                    joined = 0
            jobs.report(blocks[index].byte_end, blocks[-1].byte_end)
            index += 1


@contextmanager
def _workers() -> Iterator[ThreadPoolExecutor]:
    """A pool that a cancelled job can leave at once, even in the middle of a library's call."""
    pool = ThreadPoolExecutor(WORKERS, "encode")
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _result(future: Future[Tokens]) -> Tokens:
    while not wait([future], POLL_SECONDS).done:
        jobs.checkpoint()
    return future.result()


class _Chain:
    """The tokens so far. Its arrays grow in place, so that the result is never held twice."""

    def __init__(self, before: Tokens, source_bytes: int) -> None:
        # Pages that are never written cost no memory.
        ids, starts, ends = (np.empty(source_bytes + 64, np.int32) for _ in range(3))
        self._store = Tokens(ids, starts, ends, np.empty(len(ids), np.bool_))
        self._before = len(before)
        self._aligned = True
        self._put(0, before)

    def join(self, tokens: Tokens, cut: int) -> bool:
        """Go on with a block that begins at `cut`, if it agrees with the tokens so far."""
        if not cut:
            self._aligned = tokens.aligned
            self._put(self._before, tokens)
            return True
        seam = cut + OVERLAP_BYTES // 2
        kept, skipped = self._store[: self._count].ending_by(seam), tokens.ending_by(seam)
        if min(kept, skipped) < AGREED_TOKENS or not (self._aligned and tokens.aligned):
            return False
        ours, theirs = self._store[kept - AGREED_TOKENS : kept], tokens[skipped - AGREED_TOKENS : skipped]
        if not all(map(np.array_equal, ours.columns, theirs.columns)):
            return False
        self._put(kept, tokens[skipped:])
        return True

    def finish(self, after: Tokens) -> Tokens:
        self._put(self._count, after)
        self._resize(self._count)
        return Tokens(*self._store.columns, self._aligned)

    def _put(self, index: int, tokens: Tokens) -> None:
        self._count = index + len(tokens)
        if self._count > len(self._store):
            self._resize(2 * self._count)
        for column, values in zip(self._store.columns, tokens.columns, strict=True):
            column[index : self._count] = values

    def _resize(self, count: int) -> None:
        for column in self._store.columns:
            column.resize(count, refcheck=False)
