"""The model and the view that every table builds on."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from gui.widgets.viewport import paint_placeholder

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NO_INDEX = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
MOST_SEARCHED_ROWS = 1000


class TableModel(QAbstractTableModel):
    @property
    def shape(self) -> tuple[int, int]:
        """How many rows and columns there are."""
        raise NotImplementedError

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else self.shape[0]

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else self.shape[1]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        is_column = orientation is Qt.Orientation.Horizontal and section < self.shape[1]
        return self._heading(section, role) if is_column else None

    def _heading(self, column: int, role: int) -> object:
        raise NotImplementedError

    @contextmanager
    def _resetting(self) -> Iterator[None]:
        """Anything may change in this block, the shape too."""
        self.beginResetModel()
        try:
            yield
        finally:
            self.endResetModel()

    def _announce_change(self) -> None:
        """The cells have changed, and the shape has not."""
        rows, columns = self.shape
        if rows:
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, columns - 1))


class TableView(QTableView):
    """Rows of one line each, of which one is selected. Tab leaves the table."""

    def __init__(self, name: str, model: TableModel, *, row_padding: int = 8) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.placeholder = ""
        """What to say while there are no rows."""
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(LEFT)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + row_padding)

    def sort_by_current(self) -> None:
        """As a click on the current column's heading does."""
        header, column = self.horizontalHeader(), self.currentIndex().column()
        ascending = Qt.SortOrder.AscendingOrder
        reverse = header.sortIndicatorSection() == column and header.sortIndicatorOrder() is ascending
        header.setSortIndicator(column, Qt.SortOrder.DescendingOrder if reverse else ascending)

    def keyboardSearch(self, search: str) -> None:
        # Qt reads every row, on the window's thread.
        if self.model().rowCount() <= MOST_SEARCHED_ROWS:
            super().keyboardSearch(search)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            paint_placeholder(self.viewport(), self.placeholder)
