"""Finds a text or a run of ids, and steps through those or through the tokens of one look."""

import re
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from engine.display import Look
from engine.display.finding import Found, Target, find
from gui.state import NO_TOKENS, State
from gui.widgets import layouts, plain
from gui.widgets.caret import extends

BY_TEXT, BY_ID = "Text", "Ids"
IDS = re.compile(r"[\[\s,]*(-?[0-9]{1,9}([\s,]+|(?=\])|$))+\]?\s*")


class FindBar(QWidget):
    closed = Signal()

    def __init__(self, state: State) -> None:
        super().__init__(visible=False)
        self._state = state
        self._look: Look | None = None
        """What the legend last stepped through, if that was after the last search."""
        self.by = plain.named(QComboBox(), "Find by")
        self.by.addItems([BY_TEXT, BY_ID])
        self.field = plain.named(QLineEdit(), "Find")
        self.outcome = plain.ElidedLabel()
        row = layouts.row(self.by, self.field, self.outcome, on=self, stretched=[self.field, self.outcome])
        for sign, name, run in (
            ("↑", "Find the previous", lambda: self.step(-1)),
            ("↓", "Find the next", lambda: self.step(1)),
            ("✕", "Close", self._close),
        ):
            row.addWidget(button := plain.flat_button(sign, name))
            button.clicked.connect(run)
        self.field.textEdited.connect(self._search)
        self.by.currentTextChanged.connect(self._search)
        state.encoding_changed.connect(self._forget)
        self._show_hint()

    def open(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()

    def find_id(self, token_id: int) -> None:
        self._state.select(NO_TOKENS)
        self.field.setText(str(token_id))
        self.by.setCurrentText(BY_ID)
        self.open()
        self._search()

    def step_through(self, look: Look, step: int) -> None:
        self._look = look
        self.step(step)

    def step(self, step: int) -> None:
        state = self._state
        self._forget()
        if not (target := self._target) and self.field.text():
            self.outcome.setText("Ids are whole numbers, such as 13 or 1, 29871.")
        elif not target:
            self.open()
        elif state.encoding is not None:
            if not state.selection and not state.selected_bytes:
                step = min(step, 0)
            place = state.selection.start, state.selected_bytes.start
            work = partial(find, state.encoding, target, *place, step)
            state.workers.run("find", work, self._show_found, label="Finding")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.step(-1 if extends(event) else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            event.ignore()

    @property
    def _target(self) -> Target | None:
        text = self.field.text()
        if self._look or self.by.currentText() == BY_TEXT:
            return self._look or text.encode(errors="replace")
        return tuple(map(int, re.findall(r"-?\d+", text))) if IDS.fullmatch(text) else None

    def _search(self) -> None:
        self._look = None
        self._show_hint()
        self.step(0)

    def _show_hint(self) -> None:
        by_text = self.by.currentText() == BY_TEXT
        self.field.setPlaceholderText("Find exactly this text" if by_text else "Find an id, or a run of ids")

    def _forget(self) -> None:
        self._state.workers.cancel("find")
        self.outcome.setText("")

    def _show_found(self, found: Found | None) -> None:
        if found:
            self._state.select(found.tokens, self, found.source_bytes)
            self.outcome.setText(f"{self._look or ''} {found.number:,} of {found.total:,}".strip())
        else:
            self.outcome.setText("Not found")

    def _close(self) -> None:
        self.hide()
        self.closed.emit()
