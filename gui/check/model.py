"""The list of checks, which fills in as their results arrive."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QHeaderView

from engine.check import CHECKS, Check, Result, Status
from gui.check.badges import SIDE, badge
from gui.widgets import plain
from gui.widgets.tables import Index, Role, TableModel, TableView

COLUMNS = ("Check", "Result")
ROW_PADDING = 15


class CheckModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.checks = list(CHECKS)
        self.results: dict[Check, Result] = {}

    def add(self, result: Result) -> None:
        self.results[result.check] = result
        self._announce_change()

    def clear(self) -> None:
        self.results = {}
        self._announce_change()

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.checks), len(COLUMNS)

    def _heading(self, column: int, role: int) -> object:
        return COLUMNS[column] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if not index.isValid():
            return None
        check = self.checks[index.row()]
        result = self.results.get(check)
        label = result.status.label if result else ""
        match role, index.column():
            case Role.DisplayRole, column:
                return (check.title, label)[column]
            case Role.AccessibleTextRole, 0:
                return f"{check.title}: {label or 'not checked yet'}"
            case Role.DecorationRole, 0:
                return badge(result.status if result else None, QApplication.palette())
            case Role.ToolTipRole, _ if result:
                return plain.tooltip(result.summary)
        return None


class CheckList(TableView):
    def __init__(self, model: CheckModel) -> None:
        super().__init__("Checks", model, row_padding=ROW_PADDING)
        self.setIconSize(QSize(SIDE, SIDE))
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance(f"{Status.NOT_APPLICABLE.label}MM"))
        self.selectRow(0)
