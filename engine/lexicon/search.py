"""Finding tokens by text, by regular expression and by id."""

import re
from enum import Enum
from itertools import islice
from time import monotonic

import numpy as np
import regex

from engine import jobs
from engine.arrays import Flags
from engine.errors import InspectorError
from engine.lexicon.strings import Strings

ID_RANGE = re.compile(r"(\d{1,18})(?:\s*(-|–|\.\.)\s*(\d{1,18})?)?")
ID_RANGES = re.compile(rf"[\s\[(]*(?:(?>{ID_RANGE.pattern})(?!\d)[\s,]*)+[\s\])]*")
SEES_PAST_TOKEN = re.compile(r"\(\?[<=!>]|\(\?\w*[-rw]|\(\*|\\[ABGKRXZz]|[*+?}]\+")
"""Anchors, look-arounds and whatever never gives back: these may miss a token that has neighbours."""
LONGEST_PATTERN = 1000
COUNTED_REPEAT = re.compile(r"\{\s*(\d+)")
MOST_REPEATS = 100_000
ONE_PASS_SECONDS = 0.1
ONE_TOKEN_SECONDS = 0.2
ALL_TOKENS_SECONDS = 5.0
BETWEEN_ITEMS = -1


class SearchBy(Enum):
    TEXT_OR_ID = "Text or id"
    TEXT = "Text"
    REGEX = "Regular expression"
    ID = "Ids"


class TextIndex:
    """Finds a literal in any letter case."""

    def __init__(self, strings: Strings) -> None:
        self._strings = strings
        self._folded = strings.translated(_folded(strings.alphabet))
        self._folded[strings.starts[1:] - 1] = BETWEEN_ITEMS

    def containing(self, text: str) -> Flags:
        first, *rest = _folded(text)
        char_offsets = np.flatnonzero(self._folded == first)
        for code_point in rest:
            following = char_offsets + 1
            char_offsets = following[self._folded.take(following) == code_point]
        return self._strings.marked(self._strings.owners(char_offsets))


def _folded(text: str) -> list[int]:
    """One code point for each character, so that positions hold."""
    return [ord(fold if len(fold := character.casefold()) == 1 else character) for character in text]


def with_ids(listing: str, size: int) -> Flags:
    """The ids that `listing` names, as in `7, 100-200, 32000-`."""
    if not ID_RANGES.fullmatch(listing):
        raise InspectorError(f"{listing!r} is not a list of ids. Give ids or ranges, as in 7, 100-200.")
    flags = np.zeros(size, np.bool_)
    for first, dash, last in ID_RANGE.findall(listing):
        flags[int(first) : int(last or (size if dash else first)) + 1] = True
    return flags


def matching(strings: Strings, expression: str) -> Flags:
    """The items in which `expression` finds a match. One that takes too long is refused."""
    pattern = _compiled(expression)
    flags, doubtful = _in_one_pass(strings, pattern)
    deadline = monotonic() + ALL_TOKENS_SECONDS
    try:
        for index in np.flatnonzero(doubtful).tolist():
            flags[index] = pattern.search(strings.items[index], timeout=ONE_TOKEN_SECONDS) is not None
            jobs.checkpoint()
            if monotonic() > deadline:
                raise TimeoutError
    except (TimeoutError, MemoryError):
        raise InspectorError(
            "The regular expression was stopped, as it takes too long. Look for a repeat inside a repeat."
        ) from None
    return flags


def _compiled(expression: str) -> regex.Pattern[str]:
    # Compiling has no time limit, and unrolls counted repeats, nested ones too.
    repeats = np.prod([max(1.0, float(count)) for count in COUNTED_REPEAT.findall(expression)])
    if len(expression) > LONGEST_PATTERN or repeats > MOST_REPEATS:
        raise InspectorError("The regular expression is too long, or repeats too often. Shorten it.")
    try:
        return regex.compile(expression, regex.MULTILINE)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        raise InspectorError(f"The regular expression is not valid: {error}.") from None


def _in_one_pass(strings: Strings, pattern: regex.Pattern[str]) -> tuple[Flags, Flags]:
    """The items that surely match, and those that must be searched by themselves."""
    nothing = np.zeros(len(strings.items), np.bool_)
    if SEES_PAST_TOKEN.search(pattern.pattern):
        return nothing, ~nothing
    try:
        matches = pattern.finditer(strings.joined, endpos=len(strings.joined) - 1, timeout=ONE_PASS_SECONDS)
        spans = [match.span() for match in islice(matches, len(nothing))]
    except (TimeoutError, MemoryError):
        return nothing, ~nothing
    if len(spans) == len(nothing):
        return nothing, ~nothing
    firsts, lasts = strings.owners(np.array(spans, np.intp).reshape(-1, 2)).T
    doubtful = nothing.copy()
    for first, last in zip(firsts[firsts != lasts].tolist(), lasts[firsts != lasts].tolist(), strict=True):
        doubtful[first : last + 1] = True
    return strings.marked(firsts[firsts == lasts]), doubtful
