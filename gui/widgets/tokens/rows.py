"""Wraps cells into rows, forwards or backwards from any place, so that the whole is never laid out."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from typing import NamedTuple

from engine import Encoding
from engine.display import Cell, as_pieces, cell_start, cells
from engine.display.direction import Direction, line_direction, visual_order
from engine.encoding import Layer
from gui.widgets.tokens.faces import Face, Mode, Typesetter

LOOK_BACK_TOKENS = (32, 160)
"""How far to look for the start of a line, before wrapping it from the other end."""
KEPT_ROWS = 600
BANDED_LAYERS = (Layer.MESSAGE, Layer.TYPE_ID)


class Place(NamedTuple):
    """Between two cells. Dropped text moves only the offset, and an inserted token only the index."""

    token: int
    byte_offset: int


BEGINNING = Place(0, 0)


@dataclass(slots=True)
class Box:
    cell: Cell
    face: Face
    x: int = 0

    def token_at(self, x: int, y: int) -> range:
        """The token under a point, which counts from the corner of the row. A fold is taken whole."""
        tokens, parts = self.cell.tokens, self.face.parts
        if self.cell.folded or len(tokens) < 2:
            return tokens
        if parts:
            nearest = min(
                range(len(parts)),
                key=lambda n: (
                    abs(parts[n].y + parts[n].height / 2 - y),
                    abs(self.x + parts[n].x + parts[n].width / 2 - x),
                ),
            )
        else:
            nearest = max(0, min(len(tokens) - 1, (x - self.x) * len(tokens) // self.face.width))
        return tokens[nearest : nearest + 1]


@dataclass(frozen=True, slots=True)
class Row:
    boxes: list[Box]
    """In the order of the text."""
    start: Place
    stop: Place
    height: int

    def box_near(self, x: int) -> Box:
        return min(self.boxes, key=lambda box: max(box.x - x, x - box.x - box.face.width))


class Rows:
    def __init__(
        self, encoding: Encoding, typesetter: Typesetter, width: int, folds: Collection[int]
    ) -> None:
        self.encoding, self.typesetter, self.width, self._folds = encoding, typesetter, width, folds
        self.end = Place(len(encoding), len(encoding.source) if encoding.aligned else 0)
        self.banded = [
            layer for layer in BANDED_LAYERS if layer in encoding.layers and encoding.layers[layer].any()
        ]
        self.headroom = len(self.banded) * (typesetter.caption_height + 3)
        """The space above the cells of a row."""
        self._by_start: dict[Place, Row] = {}
        self._by_stop: dict[Place, Row] = {}

    def after(self, place: Place) -> Row | None:
        if place in self._by_start or place >= self.end:
            return self._by_start.get(place)
        following = dropwhile(
            lambda cell: _start_of(cell) < place, self._cells(range(place.token, len(self.encoding)))
        )
        boxes = next(self._wrap(following), None)
        return self._keep(boxes) if boxes else None

    def before(self, place: Place) -> Row | None:
        if place not in self._by_stop and place > BEGINNING:
            leading, whole_line = self._leading_to(place)
            if whole_line:
                wrapped = list(self._wrap(leading))
            else:
                wrapped = [boxes[::-1] for boxes in self._wrap(reversed(leading), by_line=False)]
                wrapped = wrapped[:-1] or wrapped
            for boxes in reversed(wrapped) if not whole_line else wrapped:
                self._keep(boxes)
        return self._by_stop.get(place)

    def holding(self, place: Place) -> Row | None:
        """The row of the cell at this place, wrapped from the start of its line if that is near."""
        place = min(place, self.end)
        if place == self.end:
            return self.before(place)
        if (first := cell_start(self.encoding, place.token, self._folds)) < place.token:
            place = self.place_of(first)
        leading, whole_line = self._leading_to(place)
        row = self.after(_start_of(leading[0 if whole_line else -1]) if leading else BEGINNING)
        while row and row.stop <= place:
            row = self.after(row.stop)
        return row

    def place_of(self, index: int) -> Place:
        return Place(index, int(self.encoding.starts[index])) if index < len(self.encoding) else self.end

    def place_at(self, byte_offset: int) -> Place:
        index = self.encoding.tokens_in(byte_offset, byte_offset).start
        return min(Place(index, byte_offset), self.place_of(index))

    def _leading_to(self, place: Place) -> tuple[list[Cell], bool]:
        """The last cells before a place, and whether they go back to the start of their line."""
        stop = min(place.token + 1, len(self.encoding))
        for count in LOOK_BACK_TOKENS:
            first = cell_start(self.encoding, max(0, place.token - count), self._folds)
            leading = list(takewhile(lambda cell: _start_of(cell) < place, self._cells(range(first, stop))))
            for number in reversed(range(len(leading) - 1)):
                if leading[number].ends_line:
                    return leading[number + 1 :], True
            if not first:
                return leading, True
        return leading, False

    def _cells(self, tokens: range) -> Iterator[Cell]:
        grouped = cells(self.encoding, tokens, folds=self._folds)
        return as_pieces(self.encoding, grouped) if self.typesetter.mode is Mode.PIECES else grouped

    def _wrap(self, some: Iterable[Cell], by_line: bool = True) -> Iterator[list[Box]]:
        boxes: list[Box] = []
        x = 0
        for cell in some:
            face = self.typesetter.face(self.encoding, cell, self.width)
            if boxes and x + face.width > self.width:
                yield boxes
                boxes, x = [], 0
            boxes.append(Box(cell, face))
            x += face.width + self.typesetter.gap
            if cell.ends_line and by_line:
                yield boxes
                boxes, x = [], 0
        if boxes:
            yield boxes

    def _keep(self, boxes: list[Box]) -> Row:
        self._arrange(boxes)
        last = boxes[-1].cell
        height = self.headroom + max(box.face.height for box in boxes) + self.typesetter.row_gap
        row = Row(boxes, _start_of(boxes[0].cell), Place(last.tokens.stop, last.byte_end), height)
        if len(self._by_start) > KEPT_ROWS:
            self._by_start, self._by_stop = {}, {}
        self._by_start[row.start] = self._by_stop[row.stop] = row
        return row

    def _arrange(self, boxes: list[Box]) -> None:
        x, gap = 0, self.typesetter.gap
        directions = [box.face.direction for box in boxes]
        if Direction.RIGHT_TO_LEFT in directions:
            main = line_direction(self.encoding.source, boxes[0].cell.byte_start, directions)
            boxes = [boxes[number] for number in visual_order(directions, main)]
            if main is Direction.RIGHT_TO_LEFT:
                x = self.width + gap - sum(box.face.width + gap for box in boxes)
        for box in boxes:
            box.x = x
            x += box.face.width + gap


def _start_of(cell: Cell) -> Place:
    return Place(cell.tokens.start, cell.byte_start)
