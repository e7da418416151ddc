"""Encoding a long text in overlapping blocks, on every core, with the result of one call on the whole.

Where two blocks disagree, the text is encoded again across their cut. After an edit, the old tokens of
unchanged text serve as ready blocks.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from engine import jobs, utf8, waiting
from engine.alignment.breaks import long_text_breaks
from engine.alignment.chain import Chain
from engine.alignment.cuts import OVERLAP_BYTES, Cuts, cut_from
from engine.alignment.reuse import unchanged_stretches
from engine.alignment.tokens import Tokens
from engine.encoding import Encoding
from engine.pipeline import Encoder, FastPath, Pipeline

BLOCK_BYTES = 32_000
FAST_BLOCK_BYTES = 500_000
FAST_FROM_BYTES = 64_000


@dataclass(frozen=True)
class Block:
    byte_start: int
    next_start: int
    byte_end: int
    ready: Tokens | None = None


def encode_text(
    pipeline: Pipeline, source: bytes, previous: Encoding | None = None, cores: waiting.Cores | None = None
) -> Tokens:
    """All the tokens of `source`, the inserted ones included.

    Fast paths remember words by thread, so a series of texts is quicker on the same `cores`.
    """
    before, after = Tokens.inserted_at(0, pipeline.before), Tokens.inserted_at(len(source), pipeline.after)
    breaks = _breaks(pipeline, source)
    encoder, block_bytes = pipeline.encode, BLOCK_BYTES
    if len(source) <= block_bytes:
        return Tokens.joined([before, _encode_between(encoder, source, breaks, 0, len(source)), after])

    ready = list(_ready_blocks(pipeline, source, breaks, previous)) if previous else []
    fresh_bytes = len(source) - sum(block.byte_end - block.byte_start for block in ready)
    if pipeline.fast_path and is_worthwhile(pipeline.fast_path, fresh_bytes):
        encoder = partial(_encode_fast, pipeline)
        block_bytes = min(FAST_BLOCK_BYTES, max(BLOCK_BYTES, fresh_bytes // waiting.CORES))

    def encode(block: Block) -> Tokens:
        if block.ready is not None:
            return block.ready
        return _encode_between(encoder, source, breaks, block.byte_start, block.byte_end)

    chain = Chain(before, len(source))
    with nullcontext(cores) if cores else waiting.Cores() as cores:
        _join_all(chain, list(_plan(source, pipeline.cuts, ready, block_bytes)), partial(cores.begin, encode))
    return chain.finish(after)


def is_worthwhile(fast_path: FastPath, byte_count: int) -> bool:
    return byte_count >= FAST_FROM_BYTES and fast_path.pays_for(byte_count)


def _breaks(pipeline: Pipeline, source: bytes) -> Sequence[int]:
    return long_text_breaks(source) if pipeline.breaks_long_texts else ()


def _encode_fast(pipeline: Pipeline, source: bytes) -> Tokens:
    assert pipeline.fast_path
    if (tokens := pipeline.fast_path.encode(source)) is not None:
        return tokens
    with jobs.job(jobs.unreported):
        return encode_text(replace(pipeline.unframed, fast_path=None, breaks_long_texts=False), source)


def _encode_between(encoder: Encoder, source: bytes, breaks: Sequence[int], start: int, end: int) -> Tokens:
    edges = (start, *breaks[bisect_right(breaks, start) : bisect_left(breaks, end)], end)
    return Tokens.joined(encoder(source[first:last]).shifted(first) for first, last in pairwise(edges))


def _ready_blocks(
    pipeline: Pipeline, source: bytes, breaks: Sequence[int], previous: Encoding
) -> Iterator[Block]:
    if not pipeline.cuts or not previous.aligned:
        return
    old = Tokens(previous.ids, previous.starts, previous.ends, previous.inserted)
    old = old[len(pipeline.before) : len(old) - len(pipeline.after)]
    old_breaks = _breaks(pipeline, previous.source)
    for start, end, shift in unchanged_stretches(previous.source, old_breaks, source, breaks):
        first_cut = cut_from(source, pipeline.cuts, start + OVERLAP_BYTES) if start or shift else 0
        last_cut = len(source)
        if end < len(source) or end - shift < len(previous.source):
            last_cut = cut_from(source, pipeline.cuts, max(0, end - 3 * OVERLAP_BYTES))
            if last_cut + OVERLAP_BYTES > end:
                continue
        if first_cut + OVERLAP_BYTES < last_cut:
            first = old.ending_by(first_cut - shift) if first_cut else 0
            tokens = old[first : old.ending_by(end - shift)].shifted(shift)
            yield Block(first_cut, last_cut, utf8.character_start(source, end), tokens)


def _plan(source: bytes, cuts: Cuts | None, ready: list[Block], size: int) -> Iterator[Block]:
    """The `ready` blocks, with new ones around them."""
    start = 0
    for following in (*ready, Block(len(source), len(source), len(source))):
        while start < following.byte_start:
            cut = cut_from(source, cuts, start + size)
            if cut + OVERLAP_BYTES > following.byte_start:
                cut = following.byte_start
            yield Block(start, cut, utf8.character_start(source, cut + OVERLAP_BYTES))
            start = cut
        if following.ready is not None:
            yield following
            start = following.next_start


def _join_all(chain: Chain, blocks: list[Block], begin: Callable[[Block], Future[Tokens]]) -> None:
    started: dict[int, Future[Tokens]] = {}
    joined = index = 0
    while index < len(blocks):
        for ahead in range(index, min(index + 2 * waiting.CORES, len(blocks))):
            if ahead not in started:
                started[ahead] = begin(blocks[ahead])
        if chain.join(waiting.finish(started.pop(index)), blocks[index].byte_start):
            joined = index
        else:
            # Doubling keeps the cost linear even if no two blocks ever agree.
            index = min(2 * index - joined, len(blocks) - 1)
            started = {ahead: future for ahead, future in started.items() if ahead > index}
            while True:
                across = replace(blocks[index], byte_start=blocks[joined].byte_start, ready=None)
                if chain.join(waiting.finish(begin(across)), across.byte_start):
                    break
                joined = 0
        jobs.report(blocks[index].byte_end, blocks[-1].byte_end)
        index += 1
