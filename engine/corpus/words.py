"""The words that split worst, from a sample that is spread over the whole corpus."""

import heapq
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
import regex

from engine.corpus.batches import Batch, Place
from engine.tokenizer import Tokenizer

SAMPLE_BYTES = 1_000_000
MAX_LISTED = 500
MAX_WORD_CHARACTERS = 40
MAX_TRIED_SINGLY = 2000
"""A tokenizer that takes one text at a time is slow at this, and gets only the longest words."""
WORD = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*")
UNSPACED = regex.compile(r"[\p{Line_Break=SA}\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]")
"""In these scripts a run of letters is a phrase."""
LEAD_IN = b"a"
"""Words are tried after this and a space, as they stand in running text."""


@dataclass(frozen=True)
class Word:
    text: str
    occurrences: int
    """In the sample."""
    after: Place
    """It occurs here, or soon after."""


@dataclass(frozen=True)
class Split:
    word: Word
    ids: tuple[int, ...]


class Sample:
    """The same share of every batch. Whenever that grows too large, the share is halved."""

    def __init__(self) -> None:
        self.share = 1.0
        self.size = 0
        self._excerpts: list[tuple[Place, bytes]] = []

    def add(self, batch: Batch) -> None:
        self._keep(batch.place(0), batch.joined, self.share)
        while self.size > SAMPLE_BYTES:
            excerpts, self._excerpts, self.size = self._excerpts, [], 0
            self.share /= 2
            for place, text in excerpts:
                self._keep(place, text, 0.5)

    def words(self) -> list[Word]:
        runs: Counter[bytes] = Counter()
        places: dict[bytes, Place] = {}
        for place, text in reversed(self._excerpts):
            runs.update(found := text.split())
            places.update(dict.fromkeys(found, place))
        counts: Counter[str] = Counter()
        word_places = {}
        for run, count in runs.items():
            for word in [run.decode()] if run.isalpha() else WORD.findall(run.decode(errors="ignore")):
                counts[word] += count
                word_places[word] = places[run]
        is_phrase = cache(UNSPACED.match)
        return [
            Word(word, count, word_places[word])
            for word, count in counts.items()
            if len(word) <= MAX_WORD_CHARACTERS and not is_phrase(word[0])
        ]

    def _keep(self, place: Place, text: bytes, share: float) -> None:
        if share < 1:
            text = text[: int(share * len(text))]
            text = text[: max(0, text.rfind(b" "), text.rfind(b"\n"))]
        if text:
            self._excerpts.append((place, text))
            self.size += len(text)


def worst_splits(tokenizer: Tokenizer, words: list[Word]) -> list[Split]:
    """The words of most tokens. Of equals, the commoner comes first."""
    if not tokenizer.pipeline.encode_batch:
        words = heapq.nlargest(MAX_TRIED_SINGLY, words, lambda word: len(word.text.encode()))
    ids, boundaries = tokenizer.encode_ids([LEAD_IN, *(b"%b %b" % (LEAD_IN, w.text.encode()) for w in words)])
    tokens = np.diff(boundaries[1:]) - boundaries[1]
    ends = boundaries[2:] - len(tokenizer.pipeline.after)
    order = np.lexsort(([-word.occurrences for word in words], -tokens))[:MAX_LISTED].tolist()
    return [
        Split(words[i], tuple(ids[ends[i] - tokens[i] : ends[i]].tolist())) for i in order if tokens[i] > 1
    ]
