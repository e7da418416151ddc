"""Following a word through the stages before the model.

What a stage does to a word depends on its neighbours, so each runs on the text around the word, and
the word's share is cut out of the result.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from engine import utf8
from engine.alignment.matching import GUARD
from engine.alignment.rewrite import Rewrite
from engine.alignment.tokens import Tokens
from engine.display import visible, visible_bytes, visible_piece
from engine.errors import library_errors
from engine.explain.explanation import Stage, StageName
from engine.explain.insides import Insides
from engine.explain.words import Word, is_literal
from engine.libraries.byte_fallback import BYTE_PIECE
from engine.pipeline import Pipeline
from engine.vocabulary import Kind

CONTEXT_BYTES = 512
LONGEST_WORD_BYTES = 2048
MORE = "…"

CLOSED = "This tokenizer is a Python class, which shows nothing between the text and its pieces."
TOO_LONG = f"The stages between are not followed for over {LONGEST_WORD_BYTES:,} bytes."
UNALIGNED = "The tokens could not be matched to the text, so the stages before them are not known."
ASTRAY = "The pieces spell something else: the model dropped part of this, or text further away has a say."
DROPPED_LAST = (
    "The text gets this far, but becomes no token: the model has none for it, or a special token swallows it."
)


class Context(NamedTuple):
    """A stretch of the source around the word, and what to put in front of it."""

    byte_start: int
    byte_end: int
    guard: str


class Share(NamedTuple):
    """The part of a pre-token that lies in the word."""

    spelling: bytes
    began_earlier: bool
    goes_on: bool

    @property
    def label(self) -> str:
        return MORE * self.began_earlier + visible_bytes(self.spelling) + MORE * self.goes_on


@dataclass(frozen=True)
class Trace:
    stages: tuple[Stage, ...]
    texts: tuple[bytes, ...] | None = None
    """What each token took of the model's input. None if the tokens do not spell that."""
    cuts: frozenset[int] = frozenset()
    """Before which of the word's tokens, counted from 0, a pre-token has ended."""
    remarks: tuple[str, ...] = ()


def trace(word: Word, pipeline: Pipeline, insides: Insides | None) -> Trace:
    encoding = word.encoding
    typed = visible_bytes(encoding.source, word.byte_start, word.byte_end, LONGEST_WORD_BYTES)
    pieces = tuple(visible_piece(encoding.token(index).piece) for index in word.tokens)
    between = _between(word, pipeline, insides)
    first = (Stage(StageName.TYPED, (typed,)),) if typed else ()
    return replace(between, stages=(*first, *between.stages, Stage(StageName.PIECES, pieces)))


def _between(word: Word, pipeline: Pipeline, insides: Insides | None) -> Trace:
    if not insides:
        return Trace((), remarks=(CLOSED,))
    if not word.encoding.aligned:
        return Trace((), remarks=(UNALIGNED,))
    if word.byte_end - word.byte_start > LONGEST_WORD_BYTES:
        return Trace((), remarks=(TOO_LONG,))
    if word.is_literal:
        typed = word.encoding.source[word.byte_start : word.byte_end]
        rewritten = pipeline.rewrite(_valid(typed)).text if pipeline.rewrite and typed else typed
        is_made = typed != rewritten == word.encoding.token(word.tokens.start).piece.encode()
        return Trace((Stage(StageName.REWRITTEN, (visible_bytes(rewritten),)),) if is_made else ())

    attempts = []
    for context in dict.fromkeys(_contexts(word)):
        attempts.append(attempt := _follow(word, context, pipeline, insides))
        if attempt.texts is not None:
            return attempt
    return replace(attempts[0], remarks=(ASTRAY if word.tokens else DROPPED_LAST,))


def _contexts(word: Word) -> Iterator[Context]:
    """Families differ in whether a special token ends a text, swallows blanks or brings a dummy prefix.

    So each way is tried, and the tokens show which one holds.
    """
    encoding, tokens = word.encoding, word.tokens
    starts, ends = encoding.starts, encoding.ends
    near = encoding.tokens_in(max(word.byte_start - CONTEXT_BYTES, 0), word.byte_end + CONTEXT_BYTES)
    before = range(max(near.start + 1, tokens.start - CONTEXT_BYTES), tokens.start)
    after = range(tokens.stop, min(near.stop, tokens.stop + CONTEXT_BYTES))
    # Digits are grouped from where their run begins, so a context begins where a token does.
    far_start = starts[before.start] if before else word.byte_start
    if word.byte_start <= CONTEXT_BYTES:
        far_start, before = 0, range(max(tokens.start - CONTEXT_BYTES, 0), tokens.start)
    far_end = word.byte_end + CONTEXT_BYTES

    end = next((starts[index] for index in after if _parts_text(word, index)), far_end)
    start = stripped = far_start
    if (special := next((index for index in reversed(before) if _parts_text(word, index)), None)) is not None:
        start, stripped = ends[special], starts[min(special + 1, len(starts) - 1)]
    ways = (start, end, ""), (far_start, far_end, ""), (stripped, end, ""), (start, far_end, GUARD)
    for byte_start, byte_end, guard in ways:
        yield Context(
            utf8.character_start(encoding.source, min(int(byte_start), word.byte_start)),
            max(utf8.character_start(encoding.source, int(byte_end)), word.byte_end),
            guard,
        )


def _parts_text(word: Word, index: int) -> bool:
    encoding = word.encoding
    # This runs for every token nearby, and the set is much quicker than `is_literal`.
    return int(encoding.ids[index]) in encoding.vocabulary.literal_ids and is_literal(encoding, index)


def _follow(word: Word, context: Context, pipeline: Pipeline, insides: Insides) -> Trace:
    text, stages = _valid(word.encoding.source[context.byte_start : context.byte_end]), []
    start, end = word.byte_start - context.byte_start, word.byte_end - context.byte_start
    if pipeline.rewrite:
        rewrite = pipeline.rewrite(text)
        text, (start, end) = rewrite.text, _carried_forward(rewrite, start, end)
        stages.append(Stage(StageName.REWRITTEN, _parts(visible_bytes(text, start, end))))

    # A normalizer strips the blank at the end of a text, and must not do so to a word that is one.
    guard = GUARD.encode() if word.tokens and word.encoding.token(word.tokens[-1]).bytes == b" " else b""
    with library_errors("The tokenizer fails on the text around this word"):
        *heads, whole = (
            insides.normalize(context.guard + head.decode(errors="ignore"))
            for head in (text[:start], text[:end] + guard, text)
        )
        char_start, char_end = (_made_from(head, whole) for head in heads)
        shares = _shares(whole, char_start, char_end, insides)
    if insides.has_normalizer:
        stages.append(Stage(StageName.NORMALIZED, _parts(visible(whole[char_start:char_end]))))
    if insides.has_pre_tokenizer:
        stages.append(Stage(StageName.PRE_TOKENIZED, tuple(share.label for share in shares)))

    spellings = [share.spelling for share in shares]
    edges = list(accumulate(map(len, spellings)))
    if (texts := _shared_out(word, b"".join(spellings), edges, insides)) is None:
        return Trace(tuple(stages))
    closed = [edge for edge, share in zip(edges, shares, strict=True) if not share.goes_on]
    cuts = (number for number, edge in enumerate(accumulate(map(len, texts)), 1) if edge in closed)
    return Trace(tuple(stages), texts, frozenset(cuts if insides.has_pre_tokenizer else ()))


def _carried_forward(rewrite: Rewrite, byte_start: int, byte_end: int) -> tuple[int, int]:
    """Where a stretch of the source is in the rewritten text. What was inserted goes with what follows."""
    ones = np.ones(len(rewrite.text), np.int32)
    origins = rewrite.carry_back(Tokens.end_to_end(ones, ones))
    last_bytes = np.where(origins.inserted, byte_end, origins.ends - 1)
    start, end = np.minimum.accumulate(last_bytes[::-1])[::-1].searchsorted((byte_start, byte_end)).tolist()
    return start, end


def _made_from(head: str, whole: str) -> int:
    """How much of the normalised text came from the beginning that, normalised by itself, is `head`."""
    data = whole.encode()
    return len(data[: utf8.shared_length(head.encode(), data)].decode(errors="ignore"))


def _shares(normalized: str, char_start: int, char_end: int, insides: Insides) -> list[Share]:
    shares = []
    for spelling, first, last in insides.pre_tokenize(normalized):
        if max(first, char_start) < min(last, char_end):
            spelling = spelling.removesuffix(insides.spelling_of_text(normalized[char_end:last]))
            if first < char_start:
                spelling = insides.spelling_of_text(normalized[char_start : min(last, char_end)])
            shares.append(Share(spelling, first < char_start, last > char_end))
    return shares


def _shared_out(word: Word, text: bytes, edges: list[int], insides: Insides) -> tuple[bytes, ...] | None:
    """The model's input, cut where the tokens are. An unknown one takes what the others leave."""
    spellings = [_spelling(word, index, insides) for index in word.tokens]
    texts, offset = [], 0
    for spelling, following in zip(spellings, [*spellings[1:], b""], strict=False):
        if spelling is None:
            end = next((edge for edge in edges if edge > offset), offset)
            if following is None and not insides.longest_word:
                end = min(end, offset + len(text[offset:].decode(errors="ignore")[:1].encode()))
            elif following and not insides.longest_word and following in text[offset + 1 : end]:
                end = text.index(following, offset + 1)
            spelling = text[offset:end]
        texts.append(spelling)
        offset += len(spelling)
    return tuple(texts) if b"".join(texts) == text else None


def _spelling(word: Word, index: int, insides: Insides) -> bytes | None:
    token = word.encoding.token(index)
    if token.kind is Kind.UNKNOWN:
        return None
    return token.bytes if BYTE_PIECE.fullmatch(token.piece) else insides.spelling(insides.symbol_of(token))


def _parts(text: str) -> tuple[str, ...]:
    return (text,) if text else ()


def _valid(text: bytes) -> bytes:
    """Pasted ids may spell part of a character. Each such byte becomes a question mark."""
    return text.decode(errors="surrogateescape").encode(errors="replace")
