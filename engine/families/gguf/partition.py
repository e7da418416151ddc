"""Taking special and user-defined tokens out of a text as llama.cpp does."""

import re
from itertools import groupby
from typing import NamedTuple

from engine.errors import library_errors
from engine.families.gguf.description import Description, TokenType
from engine.jobs import checkpoint
from engine.literals import any_of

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
