"""A picture under its grid of tokens."""

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.chat.result import Grid, PlacedPicture
from gui.state import State
from gui.theme import faded, theme_of

NARROWEST_CELL = 3
"""Closer lines would hide the picture."""


class GridView(QWidget):
    """A click on a cell selects its token, and selected tokens light their cells."""

    def __init__(self, state: State) -> None:
        super().__init__(accessibleName="The picture with its grid of tokens", mouseTracking=True)
        self._state = state
        self.image = QImage()
        self.placed: PlacedPicture | None = None
        self.setMinimumSize(80, 60)
        state.selection_changed.connect(lambda: self.update())
        state.hover_changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        grid, area = self._grid, self._area()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if not grid:
                painter.drawImage(area, self.image)
                return
            _, rows, columns = grid.shape
            scale = area.width() / (columns * grid.patch)
            painter.fillRect(area, Qt.GlobalColor.black)
            painter.drawImage(QRectF(area.topLeft(), QSizeF(grid.width, grid.height) * scale), self.image)
            if grid.merge:
                _rule(painter, area, rows, columns, QColor(255, 255, 255, 50))
                rows, columns = rows // grid.merge, columns // grid.merge
            _rule(painter, area.translated(1, 1), rows, columns, QColor(0, 0, 0, 60))
            _rule(painter, area, rows, columns, QColor(255, 255, 255, 170))
            accent = theme_of(self.palette()).accent
            for tokens, opacity in (self._state.selection, 0.7), (self._state.hover, 0.45):
                for cell in self._cells(tokens):
                    painter.fillRect(cell, faded(accent, opacity))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if tokens := self._token_at(event.position()):
            self._state.select(tokens, self)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._state.set_hover(self._token_at(event.position()))

    def leaveEvent(self, event: object) -> None:
        self._state.set_hover(range(0))

    @property
    def _grid(self) -> Grid | None:
        return self.placed.grid if self.placed else None

    def _area(self) -> QRectF:
        grid = self._grid
        size = QSizeF(grid.shape[2], grid.shape[1]) if grid else QSizeF(self.image.size())
        return QRectF(QPointF(), size.scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio))

    def _token_shape(self) -> tuple[int, int]:
        grid = self._grid
        return (grid.shape[1] // grid.merge, grid.shape[2] // grid.merge) if grid and grid.merge else (1, 1)

    def _cells(self, tokens: range) -> list[QRectF]:
        """Of some of the picture's tokens. Lighting all would only hide it."""
        own = self.placed.tokens if self.placed else range(0)
        shared = range(max(own.start, tokens.start), min(own.stop, tokens.stop))
        (rows, columns), area = self._token_shape(), self._area()
        width, height = area.width() / columns, area.height() / rows
        places = (divmod(index - own.start, columns) for index in shared if shared != own)
        return [QRectF(column * width, row * height, width, height) for row, column in places]

    def _token_at(self, point: QPointF) -> range:
        (rows, columns), area = self._token_shape(), self._area()
        if not self.placed or area.isEmpty() or not area.contains(point):
            return range(0)
        row = min(rows - 1, int(point.y() / area.height() * rows))
        column = min(columns - 1, int(point.x() / area.width() * columns))
        return self.placed.tokens[row * columns + column :][:1]


def _rule(painter: QPainter, area: QRectF, rows: int, columns: int, colour: QColor) -> None:
    """Draws the lines between the cells."""
    if area.width() / columns >= NARROWEST_CELL:
        xs = (area.left() + area.width() * column / columns for column in range(1, columns))
        ys = (area.top() + area.height() * row / rows for row in range(1, rows))
        painter.setPen(QPen(colour, 0))
        painter.drawLines(
            [
                *(QLineF(x, area.top(), x, area.bottom() - 1) for x in xs),
                *(QLineF(area.left(), y, area.right() - 1, y) for y in ys),
            ]
        )
