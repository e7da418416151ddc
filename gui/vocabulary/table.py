"""The view of the vocabulary's table."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView

from engine import Token
from engine.lexicon import Field
from gui.vocabulary.model import FIELDS, VocabularyModel
from gui.widgets.clipboard import copy_text
from gui.widgets.context_menu import pop_up
from gui.widgets.tables import TableView

DIGITS_WIDE = {
    Field.ID: 8,
    Field.KIND: 9,
    Field.ROLE: 9,
    Field.SCRIPT: 11,
    Field.LENGTH: 10,
    Field.SCORE: 10,
    Field.COUNT: 9,
}
"""The other columns share what is left."""


class VocabularyTable(TableView):
    opened = Signal(object)
    """Carries the `Token` whose places in the text the user wants to see."""

    def __init__(self, rows: VocabularyModel) -> None:
        super().__init__("Vocabulary", rows)
        self.setAlternatingRowColors(True)
        self._rows = rows
        self.placeholder = "Open a tokenizer to see its vocabulary."
        header = self.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicator(0, Qt.SortOrder.AscendingOrder)
        for column, field in enumerate(FIELDS):
            if field in DIGITS_WIDE:
                header.resizeSection(column, self.fontMetrics().horizontalAdvance("0" * DIGITS_WIDE[field]))
            else:
                header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.activated.connect(self.open_current)

    @property
    def current(self) -> Token | None:
        row, lexicon = self.currentIndex().row(), self._rows.lexicon
        return lexicon.vocabulary[self._rows.ids[row]] if lexicon and row >= 0 else None

    def go_to(self, token_id: int) -> None:
        if (row := self._rows.row_of(token_id)) is not None:
            self.selectRow(row)
            self.scrollTo(self._rows.index(row, 0), QTableView.ScrollHint.PositionAtCenter)

    def open_current(self) -> None:
        if token := self.current:
            self.opened.emit(token)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (token := self.current):
            copy_text(token.piece)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if token := self.current:
            items = (
                ("&Show in the Text", self.open_current, True),
                ("Copy &Id", lambda: copy_text(str(token.id)), True),
                ("Copy &Piece", lambda: copy_text(token.piece), True),
                ("Copy &Text", lambda: copy_text(token.bytes.decode(errors="backslashreplace")), True),
            )
            pop_up(self, event.globalPos(), items)
