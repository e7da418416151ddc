"""What can be told about one difference from its tokens, in a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from unicodedata import normalize

import numpy as np

from engine.compare.differences import Difference, Differences
from engine.compare.placement import has_same_source
from engine.compare.sides import LETTERS
from engine.display import visible_bytes, visible_piece
from engine.encoding import Encoding
from engine.vocabulary import Kind, Token
from engine.wording import first_few

EXAMINED_TOKENS = 24
"""A difference may be of any length. Its cause is looked for at its beginning."""
NAMED_TOKENS = 4


@dataclass(frozen=True)
class _Stretch:
    letter: str
    encoding: Encoding
    indices: range

    @property
    def part(self) -> slice:
        return slice(self.indices.start, self.indices.stop)

    @property
    def tokens(self) -> list[Token]:
        return list(map(self.encoding.token, self.indices[:EXAMINED_TOKENS]))

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self.tokens]

    @property
    def spelled(self) -> bytes:
        return b"".join(token.bytes for token in self.tokens)

    @property
    def inserted(self) -> list[Token]:
        return list(compress(self.tokens, self.encoding.inserted[self.part]))

    @property
    def covered(self) -> bytes:
        return b"".join(map(self.encoding.covered, self.indices[:EXAMINED_TOKENS]))

    def has_token(self, token: Token) -> bool:
        # WordPiece's beginnings of words have no space.
        spellings = self.encoding.vocabulary.spellings
        return token.bytes in spellings or (self._skips_spaces and token.bytes.lstrip(b" ") in spellings)

    @property
    def _skips_spaces(self) -> bool:
        return b" " not in self.encoding.vocabulary.spellings


def causes(found: Differences, difference: Difference, letters: str = LETTERS) -> list[str]:
    """Why each side parts from the first with its vocabulary, or else from the very first."""
    stretches = list(map(_Stretch, letters, found.encodings, difference.tokens))
    sentences = []
    for number, (side, kin) in enumerate(zip(stretches, found.kin, strict=True)):
        relatives = [stretches[n] for n in range(number) if found.kin[n] == kin]
        if twin := next((each for each in relatives if _agree(each, side, shared=True)), None):
            sentences += [f"{side.letter} agrees with {twin.letter}."]
        elif relatives:
            sentences += [next(_explanations(relatives[0], side))]
        elif number and not _agree(stretches[0], side, shared=False):
            sentences += [next(_explanations(stretches[0], side))]
    return sentences


def _agree(one: _Stretch, other: _Stretch, *, shared: bool) -> bool:
    if len(one.indices) != len(other.indices):
        return False
    if shared:
        return np.array_equal(one.encoding.ids[one.part], other.encoding.ids[other.part])
    if has_same_source(one.encoding, other.encoding):
        return np.array_equal(one.encoding.ends[one.part], other.encoding.ends[other.part])
    return [token.bytes for token in one.tokens] == [token.bytes for token in other.tokens]


def _explanations(lead: _Stretch, side: _Stretch) -> Iterator[str]:
    """The most telling first."""
    both, same_text = ((lead, side), (side, lead)), has_same_source(lead.encoding, side.encoding)
    for one, other in both:
        for token in one.tokens:
            if not 0 <= token.id < len(one.encoding.vocabulary):
                yield f"The id {token.id} of {one.letter} is outside the vocabulary."
        if len(added := one.inserted) > len(other.inserted) and (same_text or not other.indices):
            words = _named(added) if added[0].bytes.strip() else f"a prefix space, {_named(added)}"
            yield f"{one.letter} adds {words}, and {other.letter} does not."
        elif not other.indices and same_text and not one.covered:
            yield f"{one.letter} normalises the text just before into more tokens: {_named(one.tokens)}."
        elif not other.indices:
            yield f"{one.letter} has {_named(one.tokens)} where {other.letter} has no token."
    for one, other in both:
        if any(token.kind is Kind.UNKNOWN for token in one.tokens) and one.ids != other.ids:
            yield f"{one.letter} cannot spell this text, and gives its unknown token."
    if [token.bytes for token in lead.tokens] == [token.bytes for token in side.tokens]:
        yield f"The same text has other ids in {side.letter} than in {lead.letter}."
    for one, other in both:
        yield from _unmatched_special(one, other)
    if max(len(lead.indices), len(side.indices)) <= EXAMINED_TOKENS:
        yield from _other_text(lead, side, same_text)
    for one, other in both:
        if one.spelled == b" " + other.spelled and one.covered == other.covered != one.spelled:
            yield f"{one.letter} adds a prefix space, and {other.letter} does not."
    for one, other in sorted(both, key=lambda pair: len(pair[0].indices)):
        if missing := [token for token in one.tokens if not other.has_token(token)]:
            yield f"{other.letter} has no token for {_named(missing)}."
    if lead.spelled != side.spelled and _solid(lead.spelled) == _solid(side.spelled):
        yield f"{lead.letter} and {side.letter} keep or add other whitespace here."
    yield f"{lead.letter} and {side.letter} both have these tokens, so they split or merge by other rules."


def _unmatched_special(one: _Stretch, other: _Stretch) -> Iterator[str]:
    vocabulary = one.encoding.vocabulary
    for token in one.tokens:
        is_literal = token.id in vocabulary.literal_ids
        is_split = token.bytes in other.spelled and all(token.bytes != own.bytes for own in other.tokens)
        if is_literal and is_split and other.has_token(token):
            yield f"{other.letter} has the token {_named([token])} too, but reads it as ordinary text."


def _other_text(lead: _Stretch, side: _Stretch, same_text: bool) -> Iterator[str]:
    if _solid(lead.spelled) == _solid(side.spelled):
        return
    if not same_text:
        yield f"The text itself differs between {lead.letter} and {side.letter}."
    for one in lead, side:
        typed, spelled = (_solid(text).decode(errors="replace") for text in (one.covered, one.spelled))
        if typed != spelled and not one.inserted:
            # Composed and decomposed letters look the same, so only the form's name tells anything.
            form = next((form for form in ("NFC", "NFD") if normalize(form, typed) == spelled), None)
            shown = f"Unicode's {form}" if form else f"“{visible_bytes(one.spelled, longest=60)}”"
            yield f"{one.letter} normalises this text to {shown}."


def _solid(text: bytes) -> bytes:
    return b"".join(text.split())


def _named(tokens: list[Token]) -> str:
    names = [visible_piece(token.piece) or str(token.id) for token in tokens[:NAMED_TOKENS]]
    return first_few([f"“{name}”" for name in names], len(tokens))
