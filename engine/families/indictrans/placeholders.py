"""E-mail addresses, URLs, compound numbers and handles become `<ID1>`, `<ID2>` and so on.

The patterns find exactly what IndicTransToolkit's do. Those try every start and every split of a run of
letters or digits, which takes hours on a long one; these read each run a fixed number of times.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import regex

from engine.alignment.rewrite import Replacement, Rewrite
from engine.jobs import checkpoint

HEAD_BYTES = 256
"""Entities are looked up by this much of their beginning, which bounds the cost of a look-up."""


@dataclass(frozen=True)
class Kind:
    pattern: regex.Pattern[str]
    """Its one group is the entity. A match without it only skips text."""
    shortest: int = 0
    uncounted: str = ""
    """Characters that do not count towards `shortest`."""

    def entities(self, text: str) -> list[bytes]:
        """The distinct ones, in order of first appearance."""
        found = dict.fromkeys(filter(None, self.pattern.findall(text, concurrent=True)))
        return [
            each.encode()
            for each in found
            if len(each) - sum(map(each.count, self.uncounted)) >= self.shortest
        ]


EMAIL = r"(?:\G|(?<![A-Za-z0-9._%+-])) ( [A-Za-z0-9._%+-]++ @ [A-Za-z0-9.-]+ \. [A-Za-z|]{2,} )"
URL = r"""
    (?<![\w/.]) (?=\w) (?:
        ( (?:(?:https?|ftp)://)? [\w-]++ \. (?!\.) [\w/?\#&=%.-]* \w )
      | [\w-]+ -                        # Later starts in a hyphenated word would fail the same way.
    )
"""
NUMBER = r"""
    (?=[~\d]) (
        ~? (?<!\d) (?:
            \d++ \.?+ \d*+ \s? %? \s? -? \s? ~? \d++ \.?+ \d*+ \s? %    # 10 - 12.5%
          | \d++ \. \d++ \.?+ \d*+ \s? %                                # 12.5 %
          | \d \d++ \.?+ \s? %                                          # 12 %
          | \d %
        )
      | (?<!\d) \d++ (?: [-/.,:'] \d++ [-/.,:'+] | [-/.:'+] ) \d++ (?:\.\d+)?    # 15/08/1947, 10:30
    )
"""
HANDLE = r"(?:\G|(?<![A-Za-z0-9])) ( [A-Za-z0-9]*+ [\#|@] \w+ )"

KINDS = (
    Kind(regex.compile(EMAIL, regex.VERBOSE)),
    Kind(regex.compile(URL, regex.VERBOSE), shortest=4, uncounted="."),
    Kind(regex.compile(NUMBER, regex.VERBOSE), shortest=4, uncounted=" .:"),
    Kind(regex.compile(HANDLE, regex.VERBOSE)),
)


def with_placeholders(rewrite: Rewrite) -> Rewrite:
    numbered = 0
    for kind in KINDS:
        checkpoint()
        if entities := kind.entities(rewrite.text.decode()):
            rewrite = rewrite.replace(sorted(_replacements(rewrite.text, entities, numbered + 1)))
            numbered += len(entities)
    return rewrite


def _replacements(text: bytes, entities: Sequence[bytes], first_number: int) -> Iterator[Replacement]:
    """What `text.replace` would do for each entity in turn, without a pass over the text for each.

    So an entity is also replaced inside a longer one that comes later, whose number then goes unused.
    """
    places = _places(text, {entity[:HEAD_BYTES] for entity in entities})
    taken = bytearray(len(text))
    for number, entity in enumerate(entities, first_number):
        checkpoint()
        for start in places[entity[:HEAD_BYTES]]:
            end = start + len(entity)
            if taken.find(1, start, end) < 0 and text.startswith(entity, start):
                taken[start:end] = b"\1" * len(entity)
                yield start, end, b"<ID%d>" % number


def _places(text: bytes, heads: set[bytes]) -> dict[bytes, list[int]]:
    """Every byte offset at which each of `heads` occurs. None is shorter than two bytes."""
    lengths: defaultdict[int, set[int]] = defaultdict(set)
    for head in heads:
        lengths[int.from_bytes(head[:2])].add(len(head))
    pairs = np.ndarray(len(text) - 1, ">u2", text, strides=1)
    candidates = np.flatnonzero(np.isin(pairs, list(lengths)))

    places: dict[bytes, list[int]] = {head: [] for head in heads}
    for start, pair in zip(candidates.tolist(), pairs[candidates].tolist(), strict=True):
        checkpoint()
        for length in lengths[pair]:
            if (stretch := text[start : start + length]) in places:
                places[stretch].append(start)
    return places
