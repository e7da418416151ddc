"""Shapes and measures what a cell shows. The results are kept by label and ids."""

from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from math import ceil

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QTextLayout, QTextOption

from engine import Encoding, Vocabulary
from engine.display import Cell, Look, visible_piece
from engine.display.direction import Direction, direction_of, joined_label
from gui.theme import caption_font, text_font

KEPT_FACES = 6000
NARROWEST_TOKEN = 4


class Mode(Enum):
    CELLS = "Cells with ids"
    FLOW = "Flowing text"
    PIECES = "Pieces"


class Shaped:
    """One line of text, ready to draw."""

    __slots__ = ("_ascent", "_layout", "width")

    def __init__(self, text: str, font: QFont, direction: Direction = Direction.LEFT_TO_RIGHT) -> None:
        self._layout = layout = QTextLayout(text, font)
        layout.setCacheEnabled(True)
        layout.setTextOption(_text_option(direction is Direction.RIGHT_TO_LEFT))
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        self.width = ceil(line.naturalTextWidth())
        self._ascent = line.ascent()

    def draw(self, painter: QPainter, x: int, baseline: int) -> None:
        self._layout.draw(painter, QPointF(x, baseline - self._ascent))


@dataclass(frozen=True, slots=True)
class Part:
    """What stands beneath a cell for one of its tokens. Positions count from the cell's corner."""

    x: int
    y: int
    width: int
    height: int
    captions: tuple[Shaped, ...]


@dataclass(frozen=True, slots=True)
class Face:
    label: Shaped
    direction: Direction
    parts: tuple[Part, ...]
    width: int
    height: int


class Typesetter:
    def __init__(self, mode: Mode, zoom: float) -> None:
        self.mode, self.zoom = mode, zoom
        self.font, self.small_font = text_font(zoom), caption_font(zoom)
        self._metrics, small = QFontMetrics(self.font), QFontMetrics(self.small_font)
        line_height = self._metrics.height()
        flowing = mode is Mode.FLOW
        self.padding = 0 if flowing else line_height // 4
        self.gap = 0 if flowing else 2
        self.row_gap = line_height // (5 if flowing else 3)
        self.box_height = round(line_height * (1.3 if flowing else 1.5))
        self.baseline = (self.box_height - line_height) // 2 + self._metrics.ascent()
        self.caption_height, self.caption_baseline = small.height(), small.ascent()
        self.digit_width = small.horizontalAdvance("0")
        self._vocabulary: Vocabulary | None = None
        self._faces: dict[tuple[object, ...], Face] = {}
        self._captions: dict[str, Shaped] = {}

    def caption(self, text: str) -> Shaped:
        if text not in self._captions:
            self._captions[text] = Shaped(text, self.small_font)
        return self._captions[text]

    def face(self, encoding: Encoding, cell: Cell, room: int) -> Face:
        """The face of a cell, no wider than `room`."""
        if encoding.vocabulary is not self._vocabulary or len(self._faces) + len(self._captions) > KEPT_FACES:
            self._vocabulary, self._faces, self._captions = encoding.vocabulary, {}, {}
        label, first = cell.label, cell.tokens.start
        if self.mode is not Mode.PIECES and direction_of(label) is Direction.RIGHT_TO_LEFT:
            label = joined_label(encoding.source, cell)
        ids = encoding.ids[first : first + 1 if cell.folded else cell.tokens.stop].tolist()
        key = (label, cell.look, cell.respelled, *ids)
        if not (face := self._faces.get(key)):
            face = self._faces[key] = self._make(encoding.vocabulary, cell, label, ids, None)
        if face.width > room and not (face := self._faces.get((room, key))):
            face = self._faces[room, key] = self._make(encoding.vocabulary, cell, label, ids, room)
        return face

    def _make(self, vocabulary: Vocabulary, cell: Cell, label: str, ids: list[int], room: int | None) -> Face:
        direction = direction_of(cell.label)
        # Even in flowing text, an outline needs a little room.
        padding = {Look.TEXT: self.padding, Look.DROPPED: 1}.get(cell.look, max(self.padding, 2))
        if room:
            label = self._metrics.elidedText(label, Qt.TextElideMode.ElideMiddle, room - 2 * padding)
        shaped = Shaped(label, self.font, direction)
        width = max(shaped.width + 2 * padding, NARROWEST_TOKEN * max(1, len(ids)))
        if self.mode is Mode.FLOW or not ids:
            return Face(shaped, direction, (), width, self.box_height)

        with_pieces = cell.respelled or len(ids) > 1
        columns = [
            (self.caption(visible_piece(vocabulary.get(token_id).piece)), self.caption(str(token_id)))
            if with_pieces
            else (self.caption(str(token_id)),)
            for token_id in ids
        ]
        widths = [max(caption.width for caption in column) + self.padding + 1 for column in columns]
        width = min(max(width, sum(widths)), room or 1 << 20)
        spare = max(0, width - sum(widths)) // len(ids)
        height = self.caption_height * len(columns[0])
        parts, x, y = [], 0, self.box_height
        for column, natural_width in zip(columns, widths, strict=True):
            part_width = natural_width + spare
            if x and x + part_width > width:
                x, y = 0, y + height
            left = width - x - part_width if direction is Direction.RIGHT_TO_LEFT else x
            parts.append(Part(left, y, part_width, height, column))
            x += part_width
        return Face(shaped, direction, tuple(parts), width, y + height)


@lru_cache(maxsize=2)
def _text_option(right_to_left: bool) -> QTextOption:
    option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
    option.setTextDirection(
        Qt.LayoutDirection.RightToLeft if right_to_left else Qt.LayoutDirection.LeftToRight
    )
    return option
