"""A batch's tensors as a grid, with what was cut off struck out beside each row."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QBrush, QFont
from PySide6.QtWidgets import QApplication, QHeaderView

from engine.batch import Padded, Side
from engine.display import Look, look_of, visible_piece
from engine.encoding import Layer
from gui.theme import faded, theme_of
from gui.widgets import plain
from gui.widgets.tables import NO_INDEX, Index, Role, TableModel, TableView

PIECES = "pieces"
MAX_COLUMNS = 16_384
CUT_COLUMNS = 4
"""If more was cut from a row, the farthest of these counts the rest."""
CELL_ROLES = frozenset(
    (
        Role.DisplayRole,
        Role.ToolTipRole,
        Role.AccessibleDescriptionRole,
        Role.ForegroundRole,
        Role.BackgroundRole,
        Role.FontRole,
    )
)


class GridCell(NamedTuple):
    text: str
    description: str
    look: Look | None
    """None for padding."""


class BatchModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.batch: Padded | None = None
        self._tensor = PIECES
        self._width = self._cut_columns = self._first_column = 0

    def show_batch(self, batch: Padded | None, tensor: str) -> None:
        """`tensor` is a key of `batch.tensors`, or `PIECES`."""
        with self._resetting():
            self.batch, self._tensor = batch, tensor
            self._width = self._cut_columns = self._first_column = 0
            if batch is not None:
                self._width = min(batch.shape[1], MAX_COLUMNS)
                self._cut_columns = min(int(np.diff(batch.cut_boundaries).max(initial=0)), CUT_COLUMNS)
                self._first_column = self._cut_columns if batch.cut_side is Side.LEFT else 0

    def token_at(self, index: Index) -> int | None:
        """The index in the encoding, unless that cell is for what was cut off."""
        position = index.column() - self._first_column
        if self.batch is None or not index.isValid() or not 0 <= position < self._width:
            return None
        return index.row() * self.batch.shape[1] + position

    def index_of(self, token: int) -> QModelIndex:
        if not self.batch:
            return NO_INDEX
        row, position = divmod(token, self.batch.shape[1])
        return self.index(row, self._first_column + position) if position < self._width else NO_INDEX

    @property
    def shape(self) -> tuple[int, int]:
        return 0 if self.batch is None else self.batch.shape[0], self._width + self._cut_columns

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if role != Role.DisplayRole:
            return None
        if orientation is Qt.Orientation.Vertical:
            return str(section + 1)
        position = section - self._first_column
        return str(position) if 0 <= position < self._width else "cut"

    def data(self, index: Index, role: int = 0) -> object:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role not in CELL_ROLES or not index.isValid() or not (cell := self._cell(index)):
            return None
        theme = theme_of(QApplication.palette())
        style = theme.style(cell.look or Look.IGNORED, self._type_id(index))
        match role:
            case Role.DisplayRole:
                return cell.text
            case Role.ToolTipRole:
                return plain.tooltip(cell.description)
            case Role.AccessibleDescriptionRole:
                return cell.description
            case Role.ForegroundRole:
                return QBrush(style.ink)
            case Role.BackgroundRole if cell.look is None:
                return QBrush(faded(theme.faint, 0.25), Qt.BrushStyle.DiagCrossPattern)
            case Role.BackgroundRole:
                return QBrush(style.fill)
        font = QFont()
        font.setStrikeOut(cell.look is Look.DROPPED)
        return font

    def _type_id(self, index: Index) -> int:
        """The two texts of a pair differ in tint."""
        assert self.batch is not None
        type_ids, token = self.batch.layers.get(Layer.TYPE_ID), self.token_at(index)
        return 0 if type_ids is None or token is None else int(type_ids[token])

    def _cell(self, index: Index) -> GridCell | None:
        batch = self.batch
        assert batch is not None
        if (token := self.token_at(index)) is None:
            return self._cut_cell(batch, index.row(), index.column())
        token_id, is_attended = int(batch.ids[token]), batch.layers[Layer.ATTENTION][token]
        piece = visible_piece(batch.token(token).piece)
        text = piece if self._tensor == PIECES else str(batch.tensors[self._tensor].flat[token])
        if is_attended:
            return GridCell(text, f"{piece}, id {token_id}", look_of(batch, token))
        return GridCell(text, f"Padding: {piece}, id {token_id}", None)

    def _cut_cell(self, batch: Padded, row: int, column: int) -> GridCell | None:
        cut, distance = batch.cut_from(row), column - self._width
        if batch.cut_side is Side.LEFT:
            cut, distance = cut[::-1], self._first_column - 1 - column
        if distance >= len(cut):
            return None
        if distance == CUT_COLUMNS - 1 and len(cut) > CUT_COLUMNS:
            return GridCell(f"+{len(cut) - distance:,}", f"{len(cut):,} tokens are cut off", Look.INVALID)
        token = batch.vocabulary[cut[distance]]
        piece = visible_piece(token.piece)
        text = {PIECES: piece, "input_ids": str(token.id)}.get(self._tensor, "×")
        return GridCell(text, f"Cut off: {piece}, id {token.id}", Look.DROPPED)


class BatchGrid(TableView):
    selected = Signal(object)
    """Carries the token that the user went to, as a range."""

    def __init__(self) -> None:
        self.cells = BatchModel()
        super().__init__("Batch", self.cells)
        self.setShowGrid(True)
        self.setSelectionBehavior(TableView.SelectionBehavior.SelectItems)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self.verticalHeader().show()
        metrics = self.fontMetrics()
        for header, size in (
            (self.horizontalHeader(), metrics.horizontalAdvance("0" * 8)),
            (self.verticalHeader(), metrics.height() + 5),
        ):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(size)
            header.setDefaultSectionSize(size)

    def follow(self, tokens: range) -> None:
        """Go to a selection that was made elsewhere."""
        index = self.cells.index_of(tokens.start) if tokens else NO_INDEX
        with QSignalBlocker(self):
            self.setCurrentIndex(index)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if (token := self.cells.token_at(current)) is not None:
            self.selected.emit(range(token, token + 1))
