"""Records whose own text spells a special token, whether or not the tokenizer takes it for one."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from engine.corpus.batches import Batch, Place
from engine.literals import any_of
from engine.vocabulary import Kind, Vocabulary

MAX_LISTED = 1000
MAX_LISTED_PER_TOKEN = 200
"""So that a rare token is listed even beside one that ends every record."""


@dataclass(frozen=True)
class Occurrence:
    spelling: bytes
    place: Place


class Specials:
    def __init__(self, vocabulary: Vocabulary) -> None:
        ids = (i for i in vocabulary.special_ids if vocabulary.kinds[i] != Kind.BLANK.code)
        spellings = sorted(filter(None, (vocabulary.spellings[token_id] for token_id in ids)))
        # A pattern with one first byte is searched for several times faster.
        groups = groupby(spellings, lambda spelling: spelling[:1])
        self._patterns = {first: any_of(frozenset(group)) for first, group in groups}
        self.counts: Counter[bytes] = Counter()
        self.listed: list[Occurrence] = []
        """The first occurrence of each token in each record, or in each line of a plain text."""
        self._listed_counts: Counter[bytes] = Counter()

    @property
    def is_cut_short(self) -> bool:
        return self._listed_counts != self.counts

    def add(self, batch: Batch) -> None:
        for first, pattern in self._patterns.items():
            if first not in batch.joined:
                continue
            previous: dict[bytes, Place] = {}
            for match in pattern.finditer(batch.joined):
                self.counts[spelling := match[0]] += 1
                if self._has_room_for(spelling):
                    place, before = batch.place_at(match.start()), previous.get(spelling)
                    if not before or (before.line != place.line if batch.is_passage else before != place):
                        previous[spelling] = place
                        self.listed.append(Occurrence(spelling, place))
                    self._listed_counts[spelling] += 1

    def _has_room_for(self, spelling: bytes) -> bool:
        listed = self._listed_counts[spelling]
        return not listed or (listed < MAX_LISTED_PER_TOKEN and len(self.listed) < MAX_LISTED)
