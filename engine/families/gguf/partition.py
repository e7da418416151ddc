"""Taking special and user-defined tokens out of a text as llama.cpp does, and encoding the rest."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from engine.alignment.tokens import Tokens
from engine.arrays import Ids, Offsets, flattened
from engine.errors import library_errors
from engine.families.gguf.description import Description, TokenType
from engine.families.gguf.models import Model
from engine.jobs import checkpoint
from engine.literals import any_of
from engine.vocabulary import Vocabulary

TAKEN = b"\xff"
"""Blots out what has been matched. It is never in UTF-8."""
UNTAKEN = re.compile(rb"[^\xff]+")
BLANKS = re.compile(rb"\s*")


class Match(NamedTuple):
    byte_start: int
    byte_end: int
    token_id: int


class Partition:
    """The longest token is taken out everywhere, then the next longest, and so on."""

    def __init__(self, description: Description, parse_special: bool) -> None:
        parsed = (TokenType.CONTROL, TokenType.UNKNOWN) if parse_special else ()
        token_ids = description.ids_of_type(TokenType.USER_DEFINED, *parsed)
        self._ids = {description.pieces[token_id].encode(): token_id for token_id in token_ids}
        longest_first = sorted(self._ids, key=len, reverse=True)
        self.longest_bytes = len(longest_first[0]) if longest_first else 0
        with library_errors(f"The special tokens of {description.origin} cannot be searched for"):
            self._patterns = [any_of(frozenset(group)) for _, group in groupby(longest_first, len)]

        strips = description.strips
        self._strip_left = set(map(str.encode, strips.get("left", ())))
        self._strip_right: set[bytes] = set()
        if "right_except" in strips:
            self._strip_right = set(self._ids).difference(map(str.encode, strips["right_except"]))

    def occurs_in(self, source: bytes) -> bool:
        return any(pattern.search(source) for pattern in self._patterns)

    def split(self, source: bytes) -> tuple[list[Match], list[tuple[int, int]]]:
        """The tokens found, and the byte spans of the text that is left. Swallowed blanks are in neither."""
        rest, matches = bytearray(source), []
        for pattern in self._patterns:
            checkpoint()
            end = 0
            while found := pattern.search(rest, end):
                (start, end), literal = found.span(), bytes(found[0])
                matches.append(Match(start, end, self._ids[literal]))
                while literal in self._strip_left and rest[max(start - 1, 0) : start].isspace():
                    start -= 1
                if literal in self._strip_right and (blanks := BLANKS.match(rest, end)):
                    end = blanks.end()
                rest[start:end] = TAKEN * (end - start)
        if not matches:
            return [], [(0, len(source))]
        return sorted(matches), [stretch.span() for stretch in UNTAKEN.finditer(rest)]


def encode(source: bytes, partition: Partition, model: Model, vocabulary: Vocabulary) -> Tokens:
    matches, stretches = partition.split(source)
    if not matches:
        return model.encode(source)

    # Gemma's line ends are user-defined tokens, so one call for all stretches matters.
    ids, boundaries = model.encode_batch([source[start:end] for start, end in stretches])
    match_starts, _, match_ids = zip(*matches, strict=True)
    places = boundaries[np.searchsorted([start for start, _ in stretches], match_starts)]
    ids = np.insert(ids, places, match_ids)
    if vocabulary.spell(ids) == source:
        return Tokens.end_to_end(ids, vocabulary.lengths.take(ids))
    return Tokens.joined(_one_by_one(source, matches, stretches, model))


def encode_batch(
    texts: Sequence[bytes], partition: Partition, model: Model, vocabulary: Vocabulary
) -> tuple[Ids, Offsets]:
    if partition.occurs_in(TAKEN.join(texts)):
        return flattened([encode(text, partition, model, vocabulary).ids for text in texts])
    return model.encode_batch(texts)


def _one_by_one(
    source: bytes, matches: list[Match], stretches: list[tuple[int, int]], model: Model
) -> Iterator[Tokens]:
    for start, end, *token_id in sorted((*matches, *stretches)):
        checkpoint()
        if token_id:
            yield Tokens.end_to_end(np.array(token_id, np.int32), np.array([end - start])).shifted(start)
        else:
            yield model.encode(source[start:end]).shifted(start)
