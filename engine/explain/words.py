"""The word around a selection. Whatever the text, it is found in a bounded number of steps."""

import re
from dataclasses import dataclass

from engine import utf8
from engine.encoding import Encoding
from engine.vocabulary import Kind

MOST_TOKENS = 32
REACH_TOKENS = 12
"""How far a word is followed to each side of the selection."""
REACH_BYTES = 64
"""How far it is followed through dropped text."""
SOLID = re.compile(rb"\S*")


@dataclass(frozen=True)
class Word:
    encoding: Encoding
    tokens: range
    byte_start: int
    byte_end: int

    @property
    def is_literal(self) -> bool:
        return bool(self.tokens) and is_literal(self.encoding, self.tokens.start)


def is_literal(encoding: Encoding, index: int) -> bool:
    """Whether the token is inserted or matched whole, and so is none of the model's doing."""
    token, vocabulary = encoding.token(index), encoding.vocabulary
    if token.kind is Kind.UNKNOWN and encoding.covered(index) != token.piece.encode():
        return False
    return token.id in vocabulary.literal_ids or token.kind is Kind.UNUSED


def word_around(encoding: Encoding, selection: range) -> Word:
    selection = selection[:MOST_TOKENS]
    first = next((index for index in selection if not is_literal(encoding, index)), None)
    if first is None:
        index = selection.start
        return Word(encoding, selection[:1], int(encoding.starts[index]), int(encoding.ends[index]))
    stop = next((i for i in range(first, selection.stop) if is_literal(encoding, i)), selection.stop)
    first, stop = _edge(encoding, first, -1), _edge(encoding, stop, +1)

    # An accent or a joiner that was dropped at the word's edge is part of its story.
    source, start, end = encoding.source, int(encoding.starts[first]), int(encoding.ends[stop - 1])
    next_start = int(encoding.starts[stop]) if stop < len(encoding) else len(source)
    before = source[max(start - REACH_BYTES, encoding.offset_before(first)) : start]
    after = source[end : min(end + REACH_BYTES, next_start)]
    start -= 0 if source[start : start + 1].isspace() else _solid_length(before[::-1])
    end += _solid_length(after)
    return Word(encoding, range(first, stop), *utf8.whole_characters(source, start, end))


def dropped_word(encoding: Encoding, stretch: range) -> Word:
    place = encoding.tokens_in(stretch.start, stretch.stop).start
    return Word(
        encoding, range(place, place), *utf8.whole_characters(encoding.source, stretch.start, stretch.stop)
    )


def _edge(encoding: Encoding, place: int, direction: int) -> int:
    """The nearest end of the word, from the place before the token of this index."""
    for steps in range(2 * REACH_TOKENS):
        if not 0 < place < len(encoding) or is_literal(encoding, place) or is_literal(encoding, place - 1):
            break
        if _may_part(encoding, place) and (steps >= REACH_TOKENS or _blank_parts(encoding, place)):
            break
        place += direction
    return place


def _may_part(encoding: Encoding, index: int) -> bool:
    """Not inside a character or a rewritten stretch, nor after the one space that begins a word."""
    start, end = encoding.starts[index], encoding.ends[index]
    if encoding.token(index - 1).bytes == b" " and not encoding.token(index).bytes[:1].isspace():
        return False
    if start == end:
        return bool(encoding.inserted[index]) or not encoding.aligned
    return not utf8.is_continuation(encoding.source[start])


def _blank_parts(encoding: Encoding, index: int) -> bool:
    previous_end, start = int(encoding.ends[index - 1]), int(encoding.starts[index])
    junction = encoding.source[max(previous_end - 1, start - REACH_BYTES, 0) : start + 1]
    return _solid_length(junction) < len(junction)


def _solid_length(text: bytes) -> int:
    match = SOLID.match(text)
    assert match
    return match.end()
