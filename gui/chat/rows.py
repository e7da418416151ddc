"""The table of a chat's rows."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from engine.chat import ChatEncoding, Conversation
from engine.chat.editing import Field, Row, rows_of
from gui.theme import theme_of

Index = QModelIndex | QPersistentModelIndex
Roles = Qt.ItemDataRole
TOP = QModelIndex()
HEADINGS = NUMBER, ROLE, CONTENT, TOKENS = "#", "Role", "Content", "Tokens"
PREVIEW_CHARACTERS = 200
PREFIXES = {Field.REASONING: "reasoning: ", Field.PICTURE: "picture: "}


class RowModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.rows: list[Row] = []
        self._conversation = Conversation(())
        self._turns: Sequence[range] = ()

    def show_conversation(self, conversation: Conversation) -> None:
        rows = rows_of(conversation)
        if len(rows) == len(self.rows):
            self.rows, self._conversation = rows, conversation
            self._announce()
            return
        self.beginResetModel()
        self.rows, self._conversation, self._turns = rows, conversation, ()
        self.endResetModel()

    def show_counts(self, encoding: ChatEncoding | None) -> None:
        self._turns = () if encoding is None else encoding.turns
        self._announce()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Roles.DisplayRole) -> Any:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        return {
            Roles.DisplayRole: HEADINGS[section],
            Roles.TextAlignmentRole: _alignment(HEADINGS[section]),
        }.get(Roles(role))

    def data(self, index: Index, role: int = Roles.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row, heading = self.rows[index.row()], HEADINGS[index.column()]
        if role == Roles.DisplayRole:
            is_first = not index.row() or self.rows[index.row() - 1].message != row.message
            return _preview(row) if heading == CONTENT else self._about(row.message, heading) * is_first
        if role == Roles.TextAlignmentRole:
            return _alignment(heading)
        if role == Roles.ForegroundRole and heading == NUMBER:
            bands = theme_of(QApplication.palette()).bands
            return bands[row.message % len(bands)]
        if role == Roles.FontRole and heading != TOKENS:
            font = QFont(QApplication.font())
            font.setBold(heading == NUMBER)
            font.setItalic(heading == CONTENT and (row.field is not Field.TEXT or not row.text))
            return font
        return None

    def _about(self, message: int, heading: str) -> str:
        if heading == TOKENS:
            return f"{len(self._turns[message]):,}" if message < len(self._turns) else ""
        return str(message + 1) if heading == NUMBER else str(self._conversation.messages[message]["role"])

    def _announce(self) -> None:
        if self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, len(HEADINGS) - 1))


class RowTable(QTableView):
    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Messages")
        self.source = RowModel(self)
        self.setModel(self.source)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 6)
        header.setHighlightSections(False)
        header.setSectionResizeMode(HEADINGS.index(CONTENT), QHeaderView.ResizeMode.Stretch)
        for heading, widest in (NUMBER, "999"), (ROLE, "developer"), (TOKENS, TOKENS):
            header.resizeSection(HEADINGS.index(heading), metrics.horizontalAdvance(widest) + 14)

    @property
    def current(self) -> Row | None:
        return self.source.rows[index.row()] if (index := self.currentIndex()).isValid() else None


def _preview(row: Row) -> str:
    text = row.text[:PREVIEW_CHARACTERS].replace("\n", "↵")
    return (
        f"{row.name}({text})" if row.field is Field.CALL else PREFIXES.get(row.field, "") + (text or "empty")
    )


def _alignment(heading: str) -> Qt.AlignmentFlag:
    flags = Qt.AlignmentFlag
    return flags.AlignVCenter | {NUMBER: flags.AlignHCenter, TOKENS: flags.AlignRight}.get(
        heading, flags.AlignLeft
    )
