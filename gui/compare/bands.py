"""Wraps columns into bands. A band is one row of tokens for each side, beneath each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge
from itertools import chain
from typing import NamedTuple

from engine.compare.lineup import Column, Lineup
from engine.display import Cell, as_pieces
from engine.display.direction import Direction, line_direction, visual_order
from gui.widgets.tokens.faces import Face, Mode, Typesetter
from gui.widgets.tokens.rows import BEGINNING, Box, Place, Row, Rows

KEPT_BLOCKS = 16
PADDING = 3
"""Between the cells of a difference and its frame."""
BAND_GAP = 16
MOST_WIDENING = 200


class Position(NamedTuple):
    block: int
    band: int


@dataclass(slots=True)
class Stack:
    """A column, or as much of one as fits in a band."""

    boxes: list[list[Box]]
    """For each side."""
    differences: range
    width: int
    x: int = 0

    @property
    def direction(self) -> Direction:
        directions = (box.face.direction for box in chain(*self.boxes))
        return next((each for each in directions if each is not Direction.NEUTRAL), Direction.NEUTRAL)

    def tokens(self, side: int) -> range:
        boxes = self.boxes[side]
        return range(boxes[0].cell.tokens.start, boxes[-1].cell.tokens.stop) if boxes else range(0)


@dataclass(frozen=True, slots=True)
class Band:
    stacks: list[Stack]
    rows: list[Row]
    """For each side. One may have no boxes."""
    progress: int
    """How many tokens of all sides come before it."""

    @property
    def height(self) -> int:
        return sum(row.height for row in self.rows) + BAND_GAP


class Bands:
    """Lays out no more of a block than is asked for."""

    def __init__(self, lineup: Lineup, typesetters: Sequence[Typesetter], width: int) -> None:
        self.lineup, self.width = lineup, width
        self.sides = [
            Rows(encoding, typesetter, width, ())
            for encoding, typesetter in zip(lineup.encodings, typesetters, strict=False)
        ]
        self._gap = typesetters[0].gap
        self._blocks: dict[int, tuple[list[Band], Iterator[Band]]] = {}

    def at(self, position: Position) -> Band | None:
        if position.block not in self._blocks:
            if len(self._blocks) >= KEPT_BLOCKS:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[position.block] = [], self._wrap(position.block)
        done, rest = self._blocks[position.block]
        while len(done) <= position.band and (band := next(rest, None)):
            done.append(band)
        return done[position.band] if position.band < len(done) else None

    def onward(self, position: Position) -> Iterator[tuple[Position, Band]]:
        while position.block < self.lineup.block_count:
            if band := self.at(position):
                yield position, band
            position = (
                Position(position.block, position.band + 1) if band else Position(position.block + 1, 0)
            )

    def before(self, position: Position) -> tuple[Position, Band] | None:
        block, count = position
        while not count and block:
            block -= 1
            while self.at(Position(block, count)):
                count += 1
        band = self.at(earlier := Position(block, count - 1)) if count else None
        return (earlier, band) if band else None

    def holding(self, progress: int) -> Position:
        position = Position(self.lineup.block_at(progress), 0)
        for following, band in self.onward(position):
            if band.progress > progress:
                break
            position = following
        return position

    def _wrap(self, block: int) -> Iterator[Band]:
        stacks: list[Stack] = []
        x, progress = 0, sum(self.lineup.block_start(block))
        for stack in chain.from_iterable(map(self._stacks, self.lineup.columns(block))):
            ends_line = any(box.cell.ends_line for box in chain(*stacks[-1].boxes)) if stacks else False
            if stacks and (ends_line or x + stack.width > self.width):
                yield self._band(stacks, progress)
                progress += sum(len(box.cell.tokens) for each in stacks for box in chain(*each.boxes))
                stacks, x = [], 0
            stacks.append(stack)
            x += stack.width + self._gap
        if stacks:
            yield self._band(stacks, progress)

    def _stacks(self, column: Column) -> Iterator[Stack]:
        """A column that is too wide is cut, with its cells taken in the order of the text."""
        padding = 2 * PADDING if column.differences else 0
        room = self.width - padding
        sides = [self._boxes(side, cells, room) for side, cells in enumerate(column.cells)]
        in_order = merge(
            *(
                [(box.cell.byte_start - own[0].cell.byte_start, side, box) for box in own]
                for side, own in enumerate(sides)
            ),
            key=lambda entry: entry[0],
        )
        taken: list[list[Box]] = [[] for _ in sides]
        widths = [-self._gap] * len(sides)
        for _, side, box in in_order:
            if taken[side] and widths[side] + self._gap + box.face.width > room:
                yield Stack(taken, column.differences, max(widths) + padding)
                taken, widths = [[] for _ in sides], [-self._gap] * len(sides)
            taken[side].append(box)
            widths[side] += self._gap + box.face.width
        if any(taken):
            yield Stack(taken, column.differences, max(widths) + padding)

    def _boxes(self, side: int, cells: list[Cell], room: int) -> list[Box]:
        encoding, typesetter = self.sides[side].encoding, self.sides[side].typesetter
        shown = as_pieces(encoding, cells) if typesetter.mode is Mode.PIECES else cells
        return [Box(cell, typesetter.face(encoding, cell, room)) for cell in shown]

    def _band(self, stacks: list[Stack], progress: int) -> Band:
        x, ordered = 0, stacks
        directions = [stack.direction for stack in stacks]
        if Direction.RIGHT_TO_LEFT in directions:
            byte_offset = next((box.cell.byte_start for stack in stacks for box in stack.boxes[0]), 0)
            main = line_direction(self.sides[0].encoding.source, byte_offset, directions)
            ordered = [stacks[number] for number in visual_order(directions, main)]
            if main is Direction.RIGHT_TO_LEFT:
                x = self.width + self._gap - sum(stack.width + self._gap for stack in stacks)
        for stack in ordered:
            stack.x = x
            self._fill(stack)
            x += stack.width + self._gap
        return Band(stacks, [self._row(side, stacks) for side in range(len(self.sides))], progress)

    def _fill(self, stack: Stack) -> None:
        """Each side's tokens are widened to the whole stack, so that common boundaries line up."""
        padding = PADDING if stack.differences else 0
        for boxes in stack.boxes:
            spare = stack.width - 2 * padding + self._gap - sum(box.face.width + self._gap for box in boxes)
            growing, x = sum(bool(box.cell.tokens) for box in boxes), stack.x + padding
            for box in reversed(boxes) if stack.direction is Direction.RIGHT_TO_LEFT else boxes:
                if spare and box.cell.tokens:
                    box.face = _widened(box.face, share := min(spare // growing, MOST_WIDENING))
                    spare, growing = spare - share, growing - 1
                box.x = x
                x += box.face.width + self._gap

    def _row(self, side: int, stacks: list[Stack]) -> Row:
        boxes = [box for stack in stacks for box in stack.boxes[side]]
        if not boxes:
            return Row(boxes, BEGINNING, BEGINNING, self.sides[side].typesetter.box_height + PADDING)
        first, last = boxes[0].cell, boxes[-1].cell
        height = self.sides[side].headroom + max(box.face.height for box in boxes) + PADDING
        return Row(
            boxes, Place(first.tokens.start, first.byte_start), Place(last.tokens.stop, last.byte_end), height
        )


def _widened(face: Face, extra: int) -> Face:
    width = face.width + extra
    parts = (
        replace(part, x=part.x * width // face.width, width=part.width * width // face.width)
        for part in face.parts
    )
    return replace(face, width=width, parts=tuple(parts))
