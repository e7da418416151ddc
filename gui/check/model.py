"""The list of checks, which fills in as their results arrive."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QWidget

from engine.check import CHECKS, Check, Result
from gui.check.badges import badge
from gui.widgets import plain

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
COLUMNS = ("Check", "Result")
ROOT = QModelIndex()


class CheckModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._palette = parent.palette
        self.checks = list(CHECKS)
        self.results: dict[Check, Result] = {}

    def add(self, result: Result) -> None:
        self.results[result.check] = result
        self._announce(row := self.checks.index(result.check), row)

    def clear(self) -> None:
        self.results = {}
        self._announce(0, len(self.checks) - 1)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.checks)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        return (
            COLUMNS[section]
            if role == Role.DisplayRole and orientation is Qt.Orientation.Horizontal
            else None
        )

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
                return badge(result.status if result else None, self._palette())
            case Role.ToolTipRole, _ if result:
                return plain.tooltip(result.summary)
        return None

    def _announce(self, first_row: int, last_row: int) -> None:
        self.dataChanged.emit(self.index(first_row, 0), self.index(last_row, len(COLUMNS) - 1))
