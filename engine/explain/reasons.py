"""For each of a word's tokens: the replay that ends in it, and why in words."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

from engine.display import visible, visible_piece
from engine.explain.explanation import Account, Step
from engine.explain.insides import Insides
from engine.explain.replays import NO_MATCH, best_splits, longest_matches, merge_trees, step_of
from engine.explain.stages import Trace
from engine.explain.words import Word
from engine.jobs import checkpoint
from engine.libraries.byte_fallback import BYTE_PIECE
from engine.vocabulary import Kind, Token

LONGEST_REPLAY_BYTES = 512
METHODS = {
    "BPE": "BPE merges neighbours, the lowest rank first.",
    "Unigram": "Unigram takes the split with the highest sum of scores.",
    "WordPiece": "WordPiece takes the longest match, from left to right.",
    "WordLevel": "Each word is looked up whole.",
    "Word": "Each word is looked up whole.",
    "Character": "Each character is looked up by itself.",
}
AT_CUT = "It ends where the pre-tokenizer cut the text."
NO_PIECE = "The vocabulary has no piece for this text."
NOT_OURS = "The tokenizer would not choose this token here."


@dataclass(frozen=True, eq=False)
class Place:
    """One of a word's tokens, by its number in the word."""

    number: int
    tokens: tuple[Token, ...]
    traced: Trace
    insides: Insides

    @property
    def token(self) -> Token:
        return self.tokens[self.number]

    @property
    def symbol(self) -> bytes:
        return self.insides.symbol_of(self.token)

    @property
    def is_last(self) -> bool:
        return self.number + 1 in self.traced.cuts

    def run(self) -> range:
        """The token with its neighbours in the same pre-token, as far as all are pieces of the model."""
        first, stop = self.number, self.number + 1
        if self.traced.texts is not None:
            while first and first not in self.traced.cuts and _is_piece(self.tokens[first - 1]):
                first -= 1
            while stop < len(self.tokens) and stop not in self.traced.cuts and _is_piece(self.tokens[stop]):
                stop += 1
        return range(first, stop)


def accounts_of(word: Word, traced: Trace, insides: Insides | None) -> tuple[Account, ...]:
    tokens, accounts = tuple(map(word.encoding.token, word.tokens)), []
    for number, (index, token) in enumerate(zip(word.tokens, tokens, strict=True)):
        checkpoint()
        if word.is_literal:
            step, reason = _literal(token, bool(word.encoding.inserted[index]))
        elif insides:
            step, reason = _from_model(Place(number, tokens, traced, insides))
        else:
            step, reason = _bare(token), ""
        accounts.append(Account(index, step, reason))
    return tuple(accounts)


def _bare(token: Token, outcome: str = "") -> Step:
    return Step(token.piece, visible_piece(token.piece), outcome)


def _is_piece(token: Token) -> bool:
    return token.kind is not Kind.UNKNOWN and not BYTE_PIECE.fullmatch(token.piece)


def _literal(token: Token, is_inserted: bool) -> tuple[Step, str]:
    if token.kind is Kind.UNUSED:
        return _bare(token, "unused"), "No text becomes this id."
    if is_inserted:
        return _bare(token, "inserted"), "The tokenizer adds this token. It stands for none of the text."
    return _bare(token, "matched whole"), "Special and added tokens are matched whole, and are never split."


def _from_model(place: Place) -> tuple[Step, str]:
    token, algorithm = place.token, place.insides.algorithm
    if token.kind is Kind.UNKNOWN:
        return _unknown(place)
    if not _is_piece(token):
        reason = "No piece holds this character, so each of its bytes is a token."
        return _bare(token, "byte fallback"), reason
    if algorithm not in REPLAYS or len(place.symbol) > LONGEST_REPLAY_BYTES:
        return _bare(token, "in the vocabulary"), ""
    return REPLAYS[algorithm](place)


def _unknown(place: Place) -> tuple[Step, str]:
    step, insides, texts = _bare(place.token, "unknown"), place.insides, place.traced.texts
    if insides.algorithm != "WordPiece" or not texts:
        return step, NO_PIECE
    text = insides.piece_of(texts[place.number].decode(errors="replace"))
    if insides.longest_word and len(text) > insides.longest_word:
        return step, f"A word of over {insides.longest_word:,} characters is unknown, whatever it is."
    matches = tuple(longest_matches(text[:LONGEST_REPLAY_BYTES], insides, begins_word=True))
    if not matches or matches[-1].outcome != NO_MATCH:
        return step, NO_PIECE
    reason = f"Nothing matches at {matches[-1].label}, so the whole word is unknown."
    return replace(step, parts=matches), reason


def _merged(place: Place) -> tuple[Step, str]:
    insides, trees = place.insides, merge_trees(place.symbol, place.insides)
    if len(trees) > 1:
        lookup = "The whole word is in the vocabulary, so the merges are skipped."
        ending = " + ".join(tree.label for tree in trees)
        reason = f"{lookup if insides.looks_words_up else NOT_OURS} Merging would end in {ending}."
        return step_of(place.symbol, insides, "looked up", parts=tuple(trees)), reason
    tree = trees[0] if trees[0].parts else replace(trees[0], outcome="not merged")
    if place.is_last:
        return tree, AT_CUT
    if place.number + 1 not in place.run():
        return tree, ""
    following = insides.symbol_of(place.tokens[place.number + 1])
    if merge := insides.merge(place.symbol, following):
        return tree, f"{NOT_OURS} It would go on to {insides.label(merge.symbol)}."
    return tree, f"No merge joins {tree.label} and {insides.label(following)}."


def _scored(place: Place) -> tuple[Step, str]:
    insides, run = place.insides, place.run()
    pieces = tuple(token.piece for token in place.tokens[run.start : run.stop])
    scores = [insides.score(piece) for piece in pieces]
    if (score := scores[place.number - run.start]) is None:
        reason = "The model has no piece for this, but the dictionary has."
        return _bare(place.token, "in the vocabulary"), reason
    step = step_of(place.symbol, insides, f"score {score:.3f}", score)
    total = f"{_joined(pieces)} scores {sum(filter(None, scores)):.3f}"
    rivals = [split for split in _best_splits("".join(pieces), insides) if split[1] != pieces]
    if not rivals:
        return step, f"{total}, and there is no other split."
    return step, f"{total}. The best other split, {_joined(rivals[0][1])}, scores {rivals[0][0]:.3f}."


def _matched(place: Place) -> tuple[Step, str]:
    insides, run = place.insides, place.run()
    rest = b"".join(token.bytes for token in place.tokens[place.number : run.stop])
    begins_word = place.token.piece == insides.piece_of(place.token.bytes.decode(errors="replace"))
    match = next(longest_matches(insides.piece_of(rest.decode(errors="replace")), insides, begins_word))
    if match.piece != place.token.piece:
        return _bare(place.token), f"{NOT_OURS} It would match {match.label}."
    return match, AT_CUT if place.is_last else "Nothing longer matches here."


def _joined(pieces: tuple[str, ...]) -> str:
    return " + ".join(map(visible, pieces))


_best_splits = lru_cache(maxsize=1)(best_splits)
"""Each token of a run asks for the same."""
REPLAYS: dict[str, Callable[[Place], tuple[Step, str]]] = {
    "BPE": _merged,
    "Unigram": _scored,
    "WordPiece": _matched,
}
