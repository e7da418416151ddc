"""A picture under its grid of tokens, with its cost and the limits that decide it."""

from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QCheckBox, QFormLayout, QHBoxLayout, QPushButton, QSpinBox, QVBoxLayout, QWidget

from engine import InspectorError
from engine.chat import PixelLimits
from engine.chat.editing import Row
from engine.chat.pictures import Picture, fetch_picture, thumbnail
from engine.chat.result import Grid, PlacedPicture
from engine.chat.vision import MAX_PIXEL_LIMIT, NEEDS_TORCH, has_torch
from gui.chat.draft import Draft
from gui.state import State
from gui.theme import faded, theme_of
from gui.widgets import plain

THUMBNAIL_PIXELS = 1200
NARROWEST_CELL = 3
"""Closer lines would hide the picture."""
PIXEL_STEP = 28 * 28 * 64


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


class PicturePane(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft, self._state = draft, draft.state
        self._row: Row | None = None
        self._drawn: Picture | None = None
        self.view = GridView(draft.state)
        self.cost, self.facts = plain.label(), plain.label(wrap=True, selectable=True)
        font = self.cost.font()
        font.setBold(True)
        self.cost.setFont(font)
        self.fetch = QPushButton("Fetch from the Web")
        self.least, self.most = (self._limit_box(name) for name in ("Least pixels", "Most pixels"))
        self.positions = QCheckBox("Positions")
        self.positions.setChecked(draft.chat.positions)
        self.positions.setEnabled(has_torch())
        about = "Each token's time, row and column, from the model's get_rope_index."
        self.positions.setToolTip(about if has_torch() else NEEDS_TORCH)
        self._limits = QWidget()
        self._lay_out()
        self.fetch.clicked.connect(self._fetch)
        self.positions.toggled.connect(lambda wanted: draft.change(self, positions=wanted))
        self._state.encoding_changed.connect(self._show)

    @property
    def placed(self) -> PlacedPicture | None:
        encoding, row = self._draft.encoding, self._row
        if encoding is None or row is None:
            return None
        place = row.message, row.part
        return next((p for p in encoding.pictures if (p.picture.message, p.picture.part) == place), None)

    def show_row(self, row: Row | None) -> None:
        self._row = row
        self._show()

    def _limit_box(self, name: str) -> QSpinBox:
        box = plain.named(QSpinBox(maximum=MAX_PIXEL_LIMIT, singleStep=PIXEL_STEP), name)
        box.setKeyboardTracking(False)
        box.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"{MAX_PIXEL_LIMIT:,} (own)") + 30)
        box.setGroupSeparatorShown(True)
        box.setSpecialValueText("model's own")
        box.setToolTip("A picture is resized to lie between these areas. 0 keeps the model's own.")
        box.valueChanged.connect(self._take_limits)
        return box

    def _lay_out(self) -> None:
        form = QFormLayout(self._limits)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(2)
        form.addRow("Min pixels", self.least)
        form.addRow("Max pixels", self.most)
        heading = QHBoxLayout()
        heading.addWidget(self.cost, 1)
        heading.addWidget(self.positions)
        side = QVBoxLayout()
        side.setSpacing(2)
        side.addLayout(heading)
        for widget in self.facts, self.fetch, self._limits:
            side.addWidget(widget)
        side.addStretch()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addLayout(side)
        row.addWidget(self.view, 1)
        self.setFocusProxy(self.most)

    def _take_limits(self) -> None:
        self._draft.change(
            self, pixel_limits=PixelLimits(self.least.value() or None, self.most.value() or None)
        )

    def _show(self) -> None:
        self.view.placed = placed = self.placed
        picture, grid = (placed.picture, placed.grid) if placed else (None, None)
        cost, *facts = placed.facts() if placed and grid else ("Not counted", _excuse(picture))
        self.cost.setText(cost)
        self.facts.setText("\n".join(facts))
        self.fetch.setVisible(bool(picture and picture.awaits_fetching))
        self.positions.setVisible(bool(grid and grid.merge))
        # Limits that were refused must stay in reach.
        self._limits.setVisible(bool(grid and grid.merge) or self._draft.chat.pixel_limits != PixelLimits())
        for box, limit in zip((self.least, self.most), (grid and grid.pixel_limits) or (), strict=False):
            box.setSpecialValueText("model's own" if box.value() else f"{limit:,} (own)")
        if (picture and picture.content) != (self._drawn and self._drawn.content):
            self._drawn, self.view.image = picture, QImage()
            self._state.workers.cancel("thumbnail")
            if picture and picture.size:
                work = partial(thumbnail, picture, THUMBNAIL_PIXELS)
                self._state.workers.run("thumbnail", work, self._show_pixels, failed=self._refuse_pixels)
        self.view.update()

    def _show_pixels(self, pixels: tuple[int, int, bytes]) -> None:
        width, height, data = pixels
        self.view.image = QImage(data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()
        self.view.update()

    def _refuse_pixels(self, error: InspectorError) -> None:
        self._state.failed.emit(InspectorError(f"The picture is not shown: {error}."))

    def _fetch(self) -> None:
        if placed := self.placed:
            url = placed.picture.address
            keep = partial(self._keep, url)
            self._state.workers.run("fetch", partial(fetch_picture, url), keep, label="Fetching a picture")

    def _keep(self, url: str, data: bytes) -> None:
        self._draft.change(self, fetched={**self._draft.chat.fetched, url: data})


def _excuse(picture: Picture | None) -> str:
    if not picture:
        return ""
    reason = picture.problem or "this model has no image processor"
    return f"{reason[0].upper()}{reason[1:]}."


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
