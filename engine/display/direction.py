"""Keeps right-to-left text readable when it is cut into cells."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby

import regex

from engine import utf8
from engine.display.grouping import Cell

JOINER = "\u200d"
CONTEXT_BYTES = 12
LINE_SEARCH_BYTES = 1 << 14
LINE_OPENING_BYTES = 200

_STRONG = regex.compile(
    r"⟨[^⟩]*⟩|\\x..|(?P<right>[\p{bc=R}\p{bc=AL}])|(?P<left>[\p{bc=L}\p{bc=EN}\p{bc=AN}])"
)
_LETTER = regex.compile(r"(?P<right>[\p{bc=R}\p{bc=AL}])|\p{bc=L}")
_JOINS_NEXT = regex.compile(r"[\p{jt=D}\p{jt=L}\p{jt=C}]\p{jt=T}*\Z")
_JOINS_PREVIOUS = regex.compile(r"\p{jt=T}*[\p{jt=D}\p{jt=R}\p{jt=C}]")


class Direction(Enum):
    LEFT_TO_RIGHT = auto()
    RIGHT_TO_LEFT = auto()
    NEUTRAL = auto()


@lru_cache(maxsize=1 << 14)
def direction_of(label: str) -> Direction:
    """By the first letter or digit, leaving out the names that `visible` gives to characters."""
    for match in _STRONG.finditer(label):
        if match.lastgroup:
            return Direction.RIGHT_TO_LEFT if match["right"] else Direction.LEFT_TO_RIGHT
    return Direction.NEUTRAL


def joined_label(source: bytes, cell: Cell) -> str:
    """The label with joiners at its edges, where a cursive word goes on in the next cell."""
    before, after = (JOINER if _joins_at(source, edge) else "" for edge in (cell.byte_start, cell.byte_end))
    return before + cell.label + after if cell.byte_start < cell.byte_end else cell.label


def line_direction(source: bytes, byte_offset: int, directions: Sequence[Direction]) -> Direction:
    """That of the first letter in the line, as in an editor, or else that of most `directions`."""
    earliest = max(0, byte_offset - LINE_SEARCH_BYTES)
    line_start = source.rfind(b"\n", earliest, byte_offset) + 1
    if line_start or not earliest:
        opening = source[line_start : line_start + LINE_OPENING_BYTES].decode(errors="ignore")
        if letter := _LETTER.search(opening):
            return Direction.RIGHT_TO_LEFT if letter["right"] else Direction.LEFT_TO_RIGHT
    return max(Direction.LEFT_TO_RIGHT, Direction.RIGHT_TO_LEFT, key=directions.count)


def visual_order(directions: Sequence[Direction], main: Direction) -> list[int]:
    """The positions of a row's cells from left to right."""
    runs = [(key, list(run)) for key, run in groupby(range(len(directions)), directions.__getitem__)]
    resolved: list[Direction] = []
    for number, (direction, run) in enumerate(runs):
        if direction is Direction.NEUTRAL:
            enclosed = 0 < number < len(runs) - 1 and runs[number - 1][0] is runs[number + 1][0]
            direction = runs[number - 1][0] if enclosed else main
        resolved += [direction] * len(run)
    order: list[int] = []
    for direction, positions in groupby(range(len(resolved)), resolved.__getitem__):
        order += list(positions)[:: 1 if direction is main else -1]
    return order if main is Direction.LEFT_TO_RIGHT else order[::-1]


def _joins_at(source: bytes, byte_offset: int) -> bool:
    before = source[utf8.character_start(source, max(0, byte_offset - CONTEXT_BYTES)) : byte_offset]
    after = source[byte_offset : byte_offset + CONTEXT_BYTES]
    return bool(
        _JOINS_NEXT.search(before.decode(errors="ignore"))
        and _JOINS_PREVIOUS.match(after.decode(errors="ignore"))
    )
