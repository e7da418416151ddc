"""The three algorithms, step by step. They explain tokens and never make any, so they are plain, not fast."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise

from engine.explain.explanation import Step
from engine.explain.insides import Insides

SHOWN_TRIES = 6
LONGEST_PIECE_CHARS = 64
"""Longer pieces are not tried for a rival split."""
NO_MATCH = "no match"

Split = tuple[float, tuple[str, ...]]
"""A sum of scores, and its pieces."""


def step_of(
    symbol: bytes,
    insides: Insides,
    outcome: str = "",
    value: float | None = None,
    parts: tuple[Step, ...] = (),
) -> Step:
    return Step(symbol.decode(errors="backslashreplace"), insides.label(symbol), outcome, value, parts)


def merge_trees(symbol: bytes, insides: Insides) -> list[Step]:
    """What BPE makes of one token's letters.

    No merge crossed the token's edges, so its neighbours had no part in it, and these are the very
    merges that made it.
    """
    symbols = insides.letters(symbol)
    trees = [step_of(letter, insides) for letter in symbols]
    while merges := [
        (merge.rank, place, merge.symbol)
        for place, pair in enumerate(pairwise(symbols))
        if (merge := insides.merge(*pair))
    ]:
        rank, place, merged = min(merges)
        halves = slice(place, place + 2)
        trees[halves] = [step_of(merged, insides, f"rank {rank:,.10g}", rank, tuple(trees[halves]))]
        symbols[halves] = [merged]
    return trees


def best_splits(text: str, insides: Insides) -> list[Split]:
    """The two ways to cut `text` into pieces that have the highest sums, the better first."""
    best: list[list[Split]] = [[(0.0, ())]]
    for end in range(1, len(text) + 1):
        splits = (
            (total + score, (*pieces, text[start:end]))
            for start in range(max(end - LONGEST_PIECE_CHARS, 0), end)
            if (score := insides.score(text[start:end])) is not None
            for total, pieces in best[start]
        )
        best.append(nlargest(2, splits))
    return best[-1]


def longest_matches(text: str, insides: Insides, begins_word: bool) -> Iterator[Step]:
    """WordPiece's matches in order, each with the last of its longer tries. A failure ends them."""
    while text:
        prefix = "" if begins_word else insides.word_prefix
        tries: list[Step] = []
        for end in range(len(text), 0, -1):
            symbol = (piece := prefix + text[:end]).encode()
            if insides.score(piece) is not None:
                yield step_of(symbol, insides, "longest match", parts=tuple(tries[-SHOWN_TRIES:]))
                break
            tries.append(step_of(symbol, insides, NO_MATCH))
        else:
            yield tries[-1]
            return
        text, begins_word = text[end:], False
