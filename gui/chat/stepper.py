"""Steps through the records of a file."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox, QWidget

from engine import InspectorError
from engine.chat import Conversation, Records, open_records
from gui.chat.draft import Draft
from gui.widgets import layouts, plain
from gui.widgets.file_dialogs import ask_for_charset

READ_LANE, COUNT_LANE = "chat record", "chat count"
UNCOUNTED = 2**31 - 1


class Stepper(QWidget):
    """Hidden until a file is open."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft, self._state = draft, draft.state
        self._records: Records | None = None
        self._record: Conversation | None = None
        self._path: Path | None = None
        self._charset: str | None = None
        """None while it is told from the file's content."""
        self.name, self.total = plain.ElidedLabel(), plain.label()
        self.number = plain.named(QSpinBox(minimum=1), "Record")
        self.number.setKeyboardTracking(False)
        self.number.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.number.setFixedWidth(self.fontMetrics().horizontalAdvance("99999999") + 12)
        self.previous = plain.flat_button("‹", "Previous record")
        self.next = plain.flat_button("›", "Next record")
        self.charset = plain.flat_button("", "Read the file in another encoding")
        parts = self.name, self.previous, self.number, self.total, self.next, self.charset
        layouts.row(*parts, on=self, spacing=4)
        self.charset.clicked.connect(self._ask_for_charset)
        self.previous.clicked.connect(self.number.stepDown)
        self.next.clicked.connect(self.number.stepUp)
        self.number.valueChanged.connect(self._read)
        draft.changed.connect(self._forgive)
        self.hide()

    def open(self, path: Path, charset: str | None = None) -> None:
        read, adopt = partial(open_records, path, charset), partial(self._adopt, path, charset)
        self._state.workers.run(READ_LANE, read, adopt, label=f"Reading {path.name}")

    def _ask_for_charset(self) -> None:
        if self._path:
            ask_for_charset(self, self._charset or "utf-8", partial(self.open, self._path))

    def _adopt(self, path: Path, charset: str | None, records: Records) -> None:
        """The same file in another encoding stays at its record."""
        number = self.number.value() if charset and path == self._path else 1
        self._records, self._path, self._charset = records, path, charset
        self.charset.setText(plain.caption(charset.upper()) if charset else "Encoding…")
        self.name.setText(records.name)
        with QSignalBlocker(self.number):
            self.number.setValue(number)
        self._show_count(None)
        self.show()
        self._read()
        self._state.workers.run(COUNT_LANE, records.count, self._show_count)

    def _read(self) -> None:
        self._enable_buttons()
        if self._records:
            work = partial(self._records.read, self.number.value() - 1)
            self._state.workers.run(
                READ_LANE, work, self._show, failed=self._refuse, label="Finding the record"
            )

    def _show(self, record: Conversation | None) -> None:
        if record:
            self._replace(record)
        elif self._records:
            # All is indexed by now, so this is no wait.
            self._show_count(self._records.count())

    def _refuse(self, error: InspectorError) -> None:
        self._replace(Conversation(()))
        self._draft.refuse(self, error)

    def _replace(self, conversation: Conversation) -> None:
        """Undo brings back what the user wrote. An untouched record is still in its file."""
        is_untouched, self._record = self._draft.conversation is self._record, conversation
        if is_untouched:
            self._draft.change(conversation=conversation)
        else:
            self._draft.restructure(conversation)

    def _forgive(self) -> None:
        if self._draft.conversation.messages:
            self._draft.forgive(self)

    def _show_count(self, count: int | None) -> None:
        self.total.setText("of …" if count is None else f"of {count:,}")
        self.number.setMaximum(max(1, min(count or UNCOUNTED, UNCOUNTED)))
        for widget in self.previous, self.number, self.total, self.next:
            widget.setVisible(count != 1)
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        self.previous.setEnabled(self.number.value() > 1)
        self.next.setEnabled(self.number.value() < self.number.maximum())
