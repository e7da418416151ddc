"""Any table of a report, to sort and filter."""

from collections.abc import Callable, Collection

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from engine.corpus.columns import Column, Row, Table
from gui.theme import theme_of
from gui.widgets import plain

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole
WIDEST_COLUMN = 280
ROWS_MEASURED = 200


class ReportModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.table = Table("", (), ())
        self.rows: list[Row] = []
        """Those that are shown, in their order on screen."""
        self._unsorted: list[Row] = []
        self._order = -1, Qt.SortOrder.AscendingOrder

    def show_table(self, table: Table, keep: Callable[[Row], bool]) -> None:
        self.beginResetModel()
        if table.columns != self.table.columns:
            self._order = -1, Qt.SortOrder.AscendingOrder
        self.table, self._unsorted = table, list(filter(keep, table.rows))
        self._arrange()
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._order = column, order
        self._arrange()
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation is not Qt.Orientation.Horizontal or section >= len(self.table.columns):
            return None
        column = self.table.columns[section]
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        if role == Role.ToolTipRole:
            return plain.tooltip(column.hint) or None
        return self._indent(section) + column.title if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> object:
        if role not in _ANSWERED_ROLES or not index.isValid():
            return None
        column = self.table.columns[index.column()]
        if role == Role.TextAlignmentRole:
            return _alignment(column)
        text = column.spell(self.rows[index.row()].cells[index.column()])
        if role == Role.ToolTipRole:
            return None if column.is_numeric else plain.tooltip(text)
        return self._indent(index.column()) + text

    def _indent(self, section: int) -> str:
        """Keeps text away from the numbers that are flush against it on the left."""
        pair = [column.is_numeric for column in self.table.columns[max(0, section - 1) : section + 1]]
        return "\N{EM SPACE}" if pair == [True, False] else ""

    def _arrange(self) -> None:
        column, order = self._order
        self.rows = list(self._unsorted)
        if 0 <= column < len(self.table.columns):
            blank = -1 if self.table.columns[column].is_numeric else ""
            self.rows.sort(
                key=lambda row: blank if (cell := row.cells[column]) is None else cell,
                reverse=order is Qt.SortOrder.DescendingOrder,
            )


class ReportView(QTableView):
    opened = Signal(object)
    """Carries the `Row` whose example the user wants to see."""

    def __init__(self, name: str, *, opens_on_click: bool = False, fits_rows: bool = False) -> None:
        super().__init__(wordWrap=False)
        self.setAccessibleName(name)
        self.setAlternatingRowColors(True)
        self.placeholder = ""
        self._widths: dict[int, int] = {}
        self._fits_rows = fits_rows
        self.rows = ReportModel(self)
        self.setModel(self.rows)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(ROWS_MEASURED)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.activated.connect(self.open_current)
        if opens_on_click:
            self.clicked.connect(self.open_current)
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    @property
    def current(self) -> Row | None:
        return self.rows.rows[index.row()] if (index := self.currentIndex()).isValid() else None

    def show_table(
        self, table: Table, keep: Callable[[Row], bool] = lambda _: True, hidden: Collection[Column] = ()
    ) -> None:
        header = self.horizontalHeader()
        if table.columns != self.rows.table.columns:
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.rows.show_table(table, keep)
        self._widths = {}
        for section, column in enumerate(table.columns):
            header.setSectionHidden(section, column in hidden)
            if column not in hidden:
                wanted = max(self.sizeHintForColumn(section) + 12, header.sectionSizeHint(section))
                self._widths[section] = min(WIDEST_COLUMN, wanted)
        self._spread_columns()

    def open_current(self) -> None:
        if (row := self.current) and row.lead:
            self.opened.emit(row)

    def sort_by_current(self) -> None:
        header, column = self.horizontalHeader(), self.currentIndex().column()
        ascending = Qt.SortOrder.AscendingOrder
        turn = header.sortIndicatorSection() == column and header.sortIndicatorOrder() is ascending
        header.setSortIndicator(column, Qt.SortOrder.DescendingOrder if turn else ascending)
        self.setCurrentIndex(self.rows.index(0, column))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (row := self.current):
            cell = row.cells[self.currentIndex().column()]
            QApplication.clipboard().setText("" if cell is None else str(cell))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme_of(self.palette()).faint)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(40, 0, -40, 0), flags, self.placeholder)

    def _spread_columns(self) -> None:
        """Spare room goes to a last column of text, or else to all."""
        if not self._widths:
            return
        header, last = self.horizontalHeader(), max(self._widths)
        spare = self.viewport().width() - sum(self._widths.values())
        takers = list(self._widths) if self.rows.table.columns[last].is_numeric else [last]
        for section, width in self._widths.items():
            header.resizeSection(section, width + (section in takers) * max(0, spare) // len(takers))
        if self._fits_rows:
            chrome = header.sizeHint().height() + 2 * self.frameWidth()
            bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
            self.setFixedHeight(self.verticalHeader().length() + chrome + bar)


_ANSWERED_ROLES = frozenset(map(int, (Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole)))


def _alignment(column: Column) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column.is_numeric else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
