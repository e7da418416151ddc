"""Any table of a report, to sort and filter."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QTableView

from engine.corpus.columns import Column, Row, Table
from gui.widgets import plain
from gui.widgets.clipboard import copy_text
from gui.widgets.tables import LEFT, RIGHT, Index, Role, TableModel, TableView

WIDEST_COLUMN = 280
ROWS_MEASURED = 200
ANSWERED_ROLES = frozenset(map(int, (Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole)))
UNSORTED = -1, Qt.SortOrder.AscendingOrder


class ReportModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table("", (), ())
        self.rows: list[Row] = []
        """Those that are shown, in their order on screen."""
        self._unsorted: list[Row] = []
        self._order = UNSORTED

    def show_table(self, table: Table, keep: Callable[[Row], bool]) -> None:
        with self._resetting():
            if table.columns != self.table.columns:
                self._order = UNSORTED
            self.table, self._unsorted = table, list(filter(keep, table.rows))
            self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        with self._resetting():
            self._order = column, order
            self._arrange()

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.table.columns)

    def _heading(self, column: int, role: int) -> object:
        described = self.table.columns[column]
        if role == Role.TextAlignmentRole:
            return _alignment(described)
        if role == Role.ToolTipRole:
            return plain.tooltip(described.hint) or None
        return self._indent(column) + described.title if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> object:
        if role not in ANSWERED_ROLES or not index.isValid():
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


class ReportView(TableView):
    opened = Signal(object)
    """Carries the `Row` whose example the user wants to see."""

    def __init__(self, name: str, *, opens_on_click: bool = False, fits_rows: bool = False) -> None:
        self.rows = ReportModel()
        super().__init__(name, self.rows)
        self.setShowGrid(True)
        self.setAlternatingRowColors(True)
        self._widths: dict[int, int] = {}
        self._fits_rows = fits_rows
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(ROWS_MEASURED)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(*UNSORTED)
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
            header.setSortIndicator(*UNSORTED)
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
        column = self.currentIndex().column()
        super().sort_by_current()
        self.setCurrentIndex(self.rows.index(0, column))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (row := self.current):
            cell = row.cells[self.currentIndex().column()]
            copy_text("" if cell is None else str(cell))
        else:
            super().keyPressEvent(event)

    def _spread_columns(self) -> None:
        """Spare room goes to a last column of text, or else to all."""
        if not self._widths:
            return
        header, last = self.horizontalHeader(), max(self._widths)
        spare = self.viewport().width() - sum(self._widths.values())
        takers = list(self._widths) if self.rows.table.columns[last].is_numeric else [last]
        share = max(0, spare) // len(takers)
        for section, width in self._widths.items():
            header.resizeSection(section, width + share if section in takers else width)
        if self._fits_rows:
            chrome = header.sizeHint().height() + 2 * self.frameWidth()
            bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
            self.setFixedHeight(self.verticalHeader().length() + chrome + bar)


def _alignment(column: Column) -> Qt.AlignmentFlag:
    return RIGHT if column.is_numeric else LEFT
