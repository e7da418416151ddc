"""All that is counted for one tokenizer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Ids
from engine.corpus.lengths import Lengths
from engine.corpus.losses import Fate, Loss, LossFinder, Sighting
from engine.corpus.specials import Specials
from engine.corpus.words import Split
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind

PLACED_IDS = 8192
"""So many of a batch's ids are remembered to be in its file, which is enough for the common ones."""


@dataclass(frozen=True)
class Cost:
    records: int = 0
    bytes: int = 0
    words: int = 0
    tokens: int = 0
    unknown_tokens: int = 0
    byte_tokens: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))


class Tally:
    """It no longer changes once the report is made."""

    def __init__(self, tokenizer: Tokenizer, label: str) -> None:
        self.tokenizer, self.label = tokenizer, label
        self.by_file: dict[int, Cost] = defaultdict(Cost)
        self.by_language: dict[str, Cost] = defaultdict(Cost)
        self.total = Cost()
        self.counts = np.zeros(len(tokenizer.vocabulary), np.int64)
        """How often each id occurs."""
        self.seen_in = np.zeros(len(self.counts), np.int32)
        """For each id, a file that holds it or comes before one that does."""
        self.lengths = Lengths()
        self.specials = Specials(tokenizer.vocabulary)
        self.loss_finder = LossFinder(tokenizer)
        self.losses: dict[tuple[str, Fate], Loss] = {}
        self.splits: list[Split] = []
        self._watched = [
            np.flatnonzero(tokenizer.vocabulary.kinds == kind.code) for kind in (Kind.UNKNOWN, Kind.BYTE)
        ]

    def add_ids(self, file: int, language: str, ids: Ids) -> None:
        unknown, byte = self._unknown_and_byte_tokens()
        np.add.at(self.counts, ids.astype(np.intp), 1)
        self.seen_in[ids[:PLACED_IDS]] = file
        unknown_now, byte_now = self._unknown_and_byte_tokens()
        cost = Cost(tokens=len(ids), unknown_tokens=unknown_now - unknown, byte_tokens=byte_now - byte)
        self.add_cost(file, language, cost)

    def add_losses(self, sightings: Iterable[Sighting]) -> None:
        for seen in sightings:
            key = seen.character, seen.fate
            known = self.losses.get(key) or Loss(*key, 0, seen.place())
            self.losses[key] = replace(known, count=known.count + seen.count)

    def add_cost(self, file: int, language: str, cost: Cost) -> None:
        self.by_file[file] += cost
        self.by_language[language] += cost
        self.total += cost

    def _unknown_and_byte_tokens(self) -> list[int]:
        """How many there were so far. Summing counts is cheaper than looking at each token's kind."""
        return [int(self.counts[ids].sum()) for ids in self._watched]
