"""Draws rows of cells, with their layers and whatever is marked on them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPalette, QPen, QPixmap

from engine.display import Cell, Look
from engine.display.layers import layer_value
from engine.encoding import Layer
from gui.theme import Style, Theme, faded, theme_of
from gui.widgets.tokens.faces import Mode
from gui.widgets.tokens.rows import Box, Row, Rows

NOTHING = range(0)


@dataclass(frozen=True)
class Marks:
    selection: range = NOTHING
    hover: range = NOTHING
    underlined: Sequence[range] = ()
    dropped_bytes: range = NOTHING
    """Selected source, which marks the dropped text within it."""
    loss: bool = True
    """Whether the loss mask is laid over the tokens that have one."""


class RowPainter:
    def __init__(
        self, painter: QPainter, rows: Rows, palette: QPalette, marks: Marks, theme: Theme | None = None
    ) -> None:
        self._painter, self._rows, self._marks = painter, rows, marks
        self._typesetter, self._layers = rows.typesetter, rows.encoding.layers
        self._theme = theme or theme_of(palette)
        self._veil = faded(palette.base().color(), 0.4)
        self._pixel_ratio = painter.device().devicePixelRatioF()

    def paint(self, row: Row, left: int, top: int, line_number: int | None) -> None:
        for number, layer in enumerate(self._rows.banded):
            self._band(row, layer, left, top + number * self._rows.headroom // len(self._rows.banded))
        top += self._rows.headroom
        self._cells(row, left, top)
        self._captions(row, left, top)
        if line_number:
            shaped = self._typesetter.caption(str(line_number))
            self._painter.setPen(faded(self._theme.faint, 0.75))
            shaped.draw(
                self._painter,
                left - shaped.width - self._typesetter.digit_width - 3,
                top + self._typesetter.baseline,
            )
        if self._layers:
            self._masks(row, left, top)
        self._highlights(row, left, top)

    def _cells(self, row: Row, left: int, top: int) -> None:
        painter, height, baseline = (
            self._painter,
            self._typesetter.box_height,
            top + self._typesetter.baseline,
        )
        flowing, ink = self._typesetter.mode is Mode.FLOW, None
        styles = [self._theme.style(box.cell.look, box.cell.tokens.start) for box in row.boxes]
        for box, style in zip(row.boxes, styles, strict=True):
            backdrop = _backdrop(style, box.face.width, height, 2 if flowing else 4, self._pixel_ratio)
            painter.drawPixmap(left + box.x, top, backdrop)
        # A pile of combining marks must not run into other rows.
        painter.setClipRect(0, top - 2, left + self._rows.width + 2, height + 6)
        for box, style in zip(row.boxes, styles, strict=True):
            face, x = box.face, left + box.x
            if style.ink is not ink:
                painter.setPen(ink := style.ink)
            face.label.draw(painter, x + (face.width - face.label.width) // 2, baseline)
            if flowing and not box.cell.folded:
                for number in range(1, count := len(box.cell.tokens)):
                    painter.fillRect(x + face.width * number // count, top + height - 4, 1, 4, ink)
        painter.setClipping(False)

    def _captions(self, row: Row, left: int, top: int) -> None:
        painter, step = self._painter, self._typesetter.caption_height
        painter.setPen(self._theme.faint)
        for box in row.boxes:
            for part in box.face.parts:
                x, baseline = left + box.x + part.x, top + part.y + self._typesetter.caption_baseline
                for caption in part.captions:
                    caption.draw(painter, x + (part.width - caption.width) // 2, baseline)
                    baseline += step
                if part.x:
                    painter.fillRect(x, top + part.y + 3, 1, part.height - 5, faded(self._theme.faint, 0.3))

    def _band(self, row: Row, layer: Layer, left: int, top: int) -> None:
        encoding, values = self._rows.encoding, self._layers[layer]
        boxes = (box for box in row.boxes if box.cell.tokens)
        for value, group in groupby(boxes, lambda box: int(values[box.cell.tokens.start])):
            run = list(group)
            x = left + min(box.x for box in run)
            width = left + max(box.x + box.face.width for box in run) - x
            colour = self._theme.faint if value < 0 else self._theme.band(value)
            thickness = 1 if value < 0 else 2
            self._painter.fillRect(x, top + self._typesetter.caption_height, width, thickness, colour)
            words = layer_value(encoding, layer, run[0].cell.tokens.start)
            caption = self._typesetter.caption(f"type {words}" if layer is Layer.TYPE_ID else words)
            if caption.width > width and value >= 0:
                caption = self._typesetter.caption(words.rpartition(" ")[2])
            if caption.width <= width:
                self._painter.setPen(colour)
                caption.draw(self._painter, x, top + self._typesetter.caption_baseline)

    def _masks(self, row: Row, left: int, top: int) -> None:
        """What the model does not attend to or learn from is veiled. What it learns from has a bar."""
        loss = self._layers.get(Layer.LOSS) if self._marks.loss else None
        attention = self._layers.get(Layer.ATTENTION)
        for box in row.boxes:
            for index, rect in self._slots(box, left, top):
                if attention is not None and not attention[index]:
                    self._painter.fillRect(rect, self._veil)
                    self._painter.fillRect(
                        rect, QBrush(faded(self._theme.faint, 0.22), Qt.BrushStyle.DiagCrossPattern)
                    )
                elif loss is not None and loss[index]:
                    self._painter.fillRect(rect.adjusted(0, rect.height() - 3, 0, 0), self._theme.good)
                elif loss is not None:
                    self._painter.fillRect(rect, self._veil)

    def _slots(self, box: Box, left: int, top: int) -> Iterator[tuple[int, QRect]]:
        """Each token's share of a cell."""
        tokens = box.cell.tokens[:1] if box.cell.folded else box.cell.tokens
        for number, index in enumerate(tokens):
            start, end = (box.face.width * edge // len(tokens) for edge in (number, number + 1))
            yield index, QRect(left + box.x + start, top, end - start, self._typesetter.box_height)

    def _highlights(self, row: Row, left: int, top: int) -> None:
        marks, tokens = self._marks, range(row.start.token, row.stop.token + 1)
        underlined = [some for some in marks.underlined if _overlap(some, tokens)]
        if not (
            underlined
            or marks.dropped_bytes
            or _overlap(marks.selection, tokens)
            or _overlap(marks.hover, tokens)
        ):
            return
        accent = self._theme.accent
        for box in row.boxes:
            cell, rect = box.cell, QRect(left + box.x, top, box.face.width, self._typesetter.box_height)
            if any(_overlap(some, cell.tokens) for some in underlined):
                self._underline(rect)
            if _overlap(marks.selection, cell.tokens) or self._is_selected_drop(cell):
                self._frame(box, rect, marks.selection, accent, 2)
            if _overlap(marks.hover, cell.tokens):
                self._frame(box, rect, marks.hover, faded(accent, 0.7), 1)

    def _is_selected_drop(self, cell: Cell) -> bool:
        selection = self._marks.selection
        return cell.look is Look.DROPPED and (
            selection.start < cell.tokens.start < selection.stop
            or _overlap(self._marks.dropped_bytes, range(cell.byte_start, cell.byte_end))
        )

    def _frame(self, box: Box, rect: QRect, tokens: range, colour: QColor, thickness: int) -> None:
        frame = _frame(colour.rgba(), thickness, rect.width(), rect.height(), self._pixel_ratio)
        self._painter.drawPixmap(rect.x() - 1, rect.y() - 1, frame)
        for index, part in zip(box.cell.tokens, box.face.parts, strict=False):
            if index in tokens:
                area = QRect(rect.x() + part.x, rect.y() + part.y + 1, part.width, part.height - 1)
                self._painter.fillRect(area, faded(colour, 0.1 * thickness))

    def _underline(self, rect: QRect) -> None:
        xs = range(rect.left(), rect.right() + self._typesetter.gap + 2, 3)
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._painter.setPen(QPen(self._theme.warning, 1.6))
        self._painter.drawPolyline([QPoint(x, rect.bottom() + 3 * (n % 2)) for n, x in enumerate(xs)])


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)


def _canvas(width: int, height: int, pixel_ratio: float) -> QPixmap:
    pixmap = QPixmap(round(width * pixel_ratio), round(height * pixel_ratio))
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


# Copying a picture of a smooth outline is many times faster than drawing it.
@lru_cache(maxsize=1500)
def _backdrop(style: Style, width: int, height: int, radius: int, pixel_ratio: float) -> QPixmap:
    pixmap = _canvas(width, height, pixel_ratio)
    with QPainter(pixmap) as painter:
        style.paint(painter, QRectF(0, 0, width, height), radius)
    return pixmap


@lru_cache(maxsize=300)
def _frame(rgba: int, thickness: int, width: int, height: int, pixel_ratio: float) -> QPixmap:
    pixmap, inset = _canvas(width + 2, height + 2, pixel_ratio), thickness / 2
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor.fromRgba(rgba), thickness))
        painter.drawRoundedRect(
            QRectF(0, 0, width + 2, height + 2).adjusted(inset, inset, -inset, -inset), 4, 4
        )
    return pixmap
