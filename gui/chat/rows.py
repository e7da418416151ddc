"""The table of a chat's rows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QHeaderView

from engine.chat import ChatEncoding, Conversation
from engine.chat.editing import Field, Row, rows_of
from gui.theme import theme_of
from gui.widgets.tables import LEFT, RIGHT, Index, Role, TableModel, TableView

HEADINGS = NUMBER, ROLE, CONTENT, TOKENS = "#", "Role", "Content", "Tokens"
ALIGNMENTS = {NUMBER: Qt.AlignmentFlag.AlignCenter, TOKENS: RIGHT}
PREVIEW_CHARACTERS = 200
PREFIXES = {Field.REASONING: "reasoning: ", Field.PICTURE: "picture: "}


class RowModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._conversation = Conversation(())
        self._turns: Sequence[range] = ()

    def show_conversation(self, conversation: Conversation) -> None:
        rows = rows_of(conversation)
        if len(rows) == len(self.rows):
            self.rows, self._conversation = rows, conversation
            self._announce_change()
            return
        with self._resetting():
            self.rows, self._conversation, self._turns = rows, conversation, ()

    def show_counts(self, encoding: ChatEncoding | None) -> None:
        self._turns = () if encoding is None else encoding.turns
        self._announce_change()

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(HEADINGS)

    def _heading(self, column: int, role: int) -> object:
        if role == Role.TextAlignmentRole:
            return ALIGNMENTS.get(HEADINGS[column], LEFT)
        return HEADINGS[column] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if not index.isValid():
            return None
        row, heading = self.rows[index.row()], HEADINGS[index.column()]
        if role == Role.DisplayRole:
            if heading == CONTENT:
                return _preview(row)
            begins_message = not index.row() or self.rows[index.row() - 1].message != row.message
            return self._about(row.message, heading) if begins_message else ""
        if role == Role.TextAlignmentRole:
            return ALIGNMENTS.get(heading, LEFT)
        if role == Role.ForegroundRole and heading == NUMBER:
            return theme_of(QApplication.palette()).band(row.message)
        if role == Role.FontRole and heading != TOKENS:
            font = QFont(QApplication.font())
            font.setBold(heading == NUMBER)
            font.setItalic(heading == CONTENT and (row.field is not Field.TEXT or not row.text))
            return font
        return None

    def _about(self, message: int, heading: str) -> str:
        if heading == TOKENS:
            return f"{len(self._turns[message]):,}" if message < len(self._turns) else ""
        return str(message + 1) if heading == NUMBER else str(self._conversation.messages[message]["role"])


class RowTable(TableView):
    def __init__(self) -> None:
        self.source = RowModel()
        super().__init__("Messages", self.source, row_padding=6)
        metrics, header = self.fontMetrics(), self.horizontalHeader()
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
