"""Encoding a text that is too long to hold, a window at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from engine import jobs, utf8, waiting
from engine.alignment.blocks import encode_text
from engine.alignment.breaks import last_section_start
from engine.alignment.cuts import OVERLAP_BYTES, Cuts, cut_from, find_seam
from engine.alignment.tokens import Tokens
from engine.pipeline import Encoder, Pipeline

WINDOW_BYTES = 3 << 20
LONGEST_UNCUT_BYTES = 16 << 20
CUT_SEARCH_BYTES = 16_000


@dataclass(frozen=True)
class Part:
    """A stretch of the text, and its tokens."""

    source: bytes
    tokens: Tokens
    exact: bool = True
    """False if the text had to be cut after this part, at a place that is not known to be safe."""


def encode_stream(pipeline: Pipeline, chunks: Iterable[bytes]) -> Iterator[Part]:
    """Consecutive parts, at least one, that together have the tokens of one call on the whole text."""
    parts = _unframed_parts(pipeline.unframed, _windows(chunks))
    part = next(parts)
    part = replace(part, tokens=Tokens.joined([Tokens.inserted_at(0, pipeline.before), part.tokens]))
    for following in parts:
        yield part
        part = following
    after = Tokens.inserted_at(len(part.source), pipeline.after)
    yield replace(part, tokens=Tokens.joined([part.tokens, after]))


def _windows(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same text in whole characters, and in pieces of about one size."""
    waiting = bytearray()
    for chunk in chunks:
        waiting += chunk
        while len(waiting) > WINDOW_BYTES:
            size = utf8.character_start(waiting, WINDOW_BYTES)
            yield utf8.as_utf8(bytes(memoryview(waiting)[:size]))
            del waiting[:size]
    yield utf8.as_utf8(bytes(waiting))


def _unframed_parts(pipeline: Pipeline, windows: Iterator[bytes]) -> Iterator[Part]:
    with waiting.Cores() as cores:

        def encode(source: bytes) -> Tokens:
            with jobs.job(jobs.unreported):
                return encode_text(pipeline, source, cores=cores)

        if pipeline.breaks_long_texts:
            yield from _by_sections(encode, windows)
        else:
            yield from _by_seams(encode, pipeline.cuts, windows)


def _by_sections(encode: Encoder, windows: Iterator[bytes]) -> Iterator[Part]:
    rest = b""
    for window in windows:
        rest += window
        if len(rest) >= WINDOW_BYTES // 2 and (size := last_section_start(rest)):
            source, rest = rest[:size], rest[size:]
            yield Part(source, encode(source))
    yield Part(rest, encode(rest))


def _by_seams(encode: Encoder, cuts: Cuts | None, windows: Iterator[bytes]) -> Iterator[Part]:
    source = next(windows)
    tokens: Tokens | None = None
    given_bytes = given_tokens = 0
    """How much of `source` and `tokens` is only context, and belongs to the part before."""

    def part_until(byte_end: int, token_end: int) -> Part:
        assert tokens is not None
        return Part(source[given_bytes:byte_end], tokens[given_tokens:token_end].shifted(-given_bytes))

    for window in windows:
        cut = cut_from(source, cuts, max(given_bytes, len(source) - CUT_SEARCH_BYTES))
        if cut < len(source):
            tokens = encode(source) if tokens is None else tokens
            following = encode(following_source := source[cut:] + window)
            overlap = following[: following.ending_by(OVERLAP_BYTES)].shifted(cut)
            if seam := find_seam(tokens, overlap, cut):
                byte_end = int(tokens.ends[seam.kept - 1])
                yield part_until(byte_end, seam.kept)
                source, tokens = following_source, following
                given_bytes, given_tokens = byte_end - cut, seam.skipped
                continue
        source, tokens = source + window, None
        if len(source) > LONGEST_UNCUT_BYTES:
            byte_end = source.rfind(b" ", len(source) - len(window))
            byte_end = byte_end if byte_end > 0 else len(source)
            tokens = encode(source[:byte_end])
            yield replace(part_until(byte_end, len(tokens)), exact=False)
            source, tokens, given_bytes, given_tokens = source[byte_end:], None, 0, 0
    tokens = encode(source) if tokens is None else tokens
    yield part_until(len(source), len(tokens))
