"""The tokens as a table: the same data as the view, for the keyboard and screen readers too."""

from PySide6.QtCore import (
    QEvent,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QTableView

from engine import Encoding
from engine.display.facts import COLUMNS, table_row
from engine.display.layers import layer_title
from gui.theme import faded, theme_of
from gui.widgets import plain
from gui.widgets.caret import Caret, extends
from gui.widgets.tables import LEFT, Index, Role, TableModel, TableView

NOTHING = range(0)
MOST_ROWS = 50_000_000
"""Qt counts a table's height in 32 bits. Past this many tokens, it holds those around the selection."""
KEPT_ROWS = 500
WEIGHTS = (4, 4, 7, 7, 9, 7, 7)
LAYER_WEIGHT = 6
ID_COLUMN = 1
PADDING = 6
TEXT_ROLES = int(Role.DisplayRole), int(Role.ToolTipRole)


class TokenModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.encoding: Encoding | None = None
        self.tokens = NOTHING
        self.titles = list(COLUMNS)
        self._rows: dict[int, list[str]] = {}

    def show_tokens(self, encoding: Encoding | None, around: int = 0) -> None:
        with self._resetting():
            self.encoding, self._rows = encoding, {}
            self.tokens = range(len(encoding or ()))[max(0, around - MOST_ROWS // 2) :][:MOST_ROWS]
            self.titles = [*COLUMNS, *map(layer_title, encoding.layers if encoding else ())]

    def cells(self, row: int) -> list[str]:
        assert self.encoding
        if row not in self._rows:
            if len(self._rows) >= KEPT_ROWS:
                self._rows.clear()
            self._rows[row] = table_row(self.encoding, self.tokens[row])
        return self._rows[row]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tokens), len(self.titles)

    def _heading(self, column: int, role: int) -> object:
        return self.titles[column] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> object:
        if role not in TEXT_ROLES or not index.isValid():
            return None
        text = self.cells(index.row())[index.column()]
        return plain.tooltip(text) if role == Role.ToolTipRole else text


class TokenTable(TableView):
    """It paints and selects by itself: Qt would call the model for each role of each cell, and list
    every selected index. The signals report what the user does, never a setter."""

    selected = Signal(object)
    hovered = Signal(object)

    def __init__(self) -> None:
        self.rows = TokenModel()
        super().__init__("Table of tokens", self.rows, row_padding=6)
        self.selection = self.hover = NOTHING
        self._caret = Caret()
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.viewport().setMouseTracking(True)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setStretchLastSection(True)

    def set_encoding(self, encoding: Encoding | None) -> None:
        titles = self.rows.titles
        self.selection = self.hover = NOTHING
        self._caret.adopt(NOTHING)
        self.rows.show_tokens(encoding)
        if self.rows.titles != titles:
            self._share_width()

    def set_selection(self, tokens: range) -> None:
        self.selection = tokens
        self._caret.adopt(tokens)
        if tokens:
            self.reveal(tokens.start)
            self.setCurrentIndex(self.rows.index(tokens.start - self.rows.tokens.start, 0))
        self.viewport().update()

    def set_hover(self, tokens: range) -> None:
        self.hover = tokens
        self.viewport().update()

    def reveal(self, index: int) -> None:
        if index not in self.rows.tokens:
            self.rows.show_tokens(self.rows.encoding, index)
        row, bar = index - self.rows.tokens.start, self.verticalScrollBar()
        self.executeDelayedItemsLayout()
        if not bar.value() <= row < bar.value() + bar.pageStep():
            bar.setValue(row - bar.pageStep() // 2)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self._move(
                0 if event.key() == Qt.Key.Key_Home else len(self.rows.encoding or ()), extend=extends(event)
            )
            return
        before = self.currentIndex().row()
        super().keyPressEvent(event)
        if (row := self.currentIndex().row()) != before and row >= 0:
            self._move(self.rows.tokens[row], extend=extends(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        tokens = self._under(event)
        if tokens and (event.button() == Qt.MouseButton.LeftButton or tokens.start not in self.selection):
            self._move(tokens.start, extend=extends(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        tokens = self._under(event)
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self.hovered.emit(tokens)
        elif tokens:
            self._move(tokens.start, extend=True)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hovered.emit(NOTHING)
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, metrics, area = self.palette(), self.fontMetrics(), self.viewport().rect()
        theme, height = theme_of(palette), self.verticalHeader().defaultSectionSize()
        columns = [
            (self.columnViewportPosition(n), self.columnWidth(n)) for n in range(len(self.rows.titles))
        ]
        first = max(0, self.rowAt(0))
        flags = LEFT | Qt.AlignmentFlag.AlignAbsolute
        with QPainter(self.viewport()) as painter:
            painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
            for row in range(first, min(len(self.rows.tokens), first + area.height() // height + 2)):
                index = self.rows.tokens[row]
                strip = QRect(0, self.rowViewportPosition(row), area.width(), height)
                if index in self.selection:
                    painter.fillRect(strip, palette.highlight())
                elif index in self.hover:
                    painter.fillRect(strip, faded(theme.accent, 0.15))
                elif row % 2:
                    painter.fillRect(strip, faded(theme.faint, 0.06))
                painter.setPen(
                    (palette.highlightedText() if index in self.selection else palette.text()).color()
                )
                for text, (x, width) in zip(self.rows.cells(row), columns, strict=True):
                    shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, width - PADDING)
                    painter.drawText(
                        QRect(x + PADDING // 2, strip.y(), width - PADDING, height), flags, shown
                    )

    def _share_width(self) -> None:
        weights = [*WEIGHTS, *[LAYER_WEIGHT] * (len(self.rows.titles) - len(WEIGHTS))]
        for column, weight in enumerate(weights[:-1]):
            self.setColumnWidth(column, self.viewport().width() * weight // sum(weights))
        # However many columns there are, an id is never cut short.
        least = self.fontMetrics().horizontalAdvance("000000") + 2 * PADDING + 2
        self.setColumnWidth(ID_COLUMN, max(least, self.columnWidth(ID_COLUMN)))

    def _under(self, event: QMouseEvent) -> range:
        row = self.rowAt(event.position().toPoint().y())
        return self.rows.tokens[row : row + 1] if row >= 0 else NOTHING

    def _move(self, index: int, *, extend: bool) -> None:
        if count := len(self.rows.encoding or ()):
            self.selection = self._caret.move(index, count, extend=extend)
            if self._caret.index not in self.rows.tokens:
                self.reveal(self._caret.index)
            row = self._caret.index - self.rows.tokens.start
            self.setCurrentIndex(self.rows.index(row, max(0, self.currentIndex().column())))
            self.viewport().update()
            self.selected.emit(self.selection)
