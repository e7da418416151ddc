"""The Messages page: the rows on the left, and the current one's text or picture on the right."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QCursor, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QGridLayout, QStackedWidget, QWidget

from engine.chat import Conversation, editing
from engine.chat.conversation import ASSISTANT, ROLES
from engine.chat.editing import Field, Row
from engine.chat.pictures import picture_part
from engine.encoding import Layer
from gui.chat.draft import Draft
from gui.chat.picture import PicturePane
from gui.chat.rows import RowTable
from gui.widgets import layouts, plain
from gui.widgets.editor import TrueTextEdit
from gui.widgets.file_dialogs import ask_for_files

EMPTY = "Add a message, or drop a chat in JSON, JSON Lines or ShareGPT's format."
HINTS = {
    Field.TEXT: "The message's text. Drop a picture here to add it.",
    Field.REASONING: "What the assistant thinks before it answers.",
    Field.CALL: "The call's arguments, in JSON.",
}


class MessagesPage(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft, self._state = draft, draft.state
        self._shown: Conversation | None = None
        self._is_following = False
        """The current row is moving for another reason than the user's choice."""
        self._awaits_tokens = False
        """The current row is new, and the view should show it once it is encoded."""
        self.table, self.picture = RowTable(), PicturePane(draft)
        self.editor = TrueTextEdit("Text of the message")
        self.editor.setTabChangesFocus(True)
        self.role = plain.named(
            QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert), "Role"
        )
        self.role.addItems(ROLES)
        self._add_button = _button("+ Message", "Add a message after this one", self.add_message)
        self._remove_button = _button("Remove", "Remove this row", self.remove)
        self._up_button = _button("↑", "Move this message up", partial(self.shift, -1))
        self._down_button = _button("↓", "Move this message down", partial(self.shift, 1))
        self._undo_button = _button("Undo", "Undo the last change of rows", draft.undo)
        self._picture_button = _button("+ Picture…", "Add a picture to this message", self.ask_for_pictures)
        self._reasoning_button = _button("+ Reasoning", "Add reasoning to this answer", self._add_reasoning)
        self._detail = QStackedWidget()
        self._lay_out()
        self._connect()
        self._show_conversation(None)

    def add_message(self) -> None:
        index = row.message + 1 if (row := self.table.current) else len(self._draft.conversation.messages)
        self._draft.restructure(editing.with_new_message(self._draft.conversation, index))
        self._go_to(index)
        self.editor.setFocus()

    def remove(self) -> None:
        if row := self.table.current:
            self._draft.restructure(editing.without(self._draft.conversation, row))

    def shift(self, by: int) -> None:
        conversation, row = self._draft.conversation, self.table.current
        if row and 0 <= row.message + by < len(conversation.messages):
            self._draft.restructure(editing.swapped(conversation, row.message, row.message + by))
            self._go_to(row.message + by)

    def ask_for_pictures(self) -> None:
        ask_for_files(self, "Add Pictures", self.add_pictures)

    def drop_pictures(self, paths: Sequence[Path]) -> None:
        under = self.table.indexAt(point := self.table.viewport().mapFromGlobal(QCursor.pos()))
        if under.isValid() and self.table.isVisible() and self.table.viewport().rect().contains(point):
            self.table.setCurrentIndex(under)
        self.add_pictures(paths)

    def add_pictures(self, paths: Sequence[Path]) -> None:
        """To the current message or, as templates show only a user's pictures, the user's before it."""
        conversation, row = self._draft.conversation, self.table.current
        earlier = reversed(range(row.message + 1 if row else 0))
        index = next((i for i in earlier if conversation.messages[i]["role"] in ("user", "tool")), None)
        if index is None:
            index = row.message + 1 if row else 0
            conversation = editing.with_role(editing.with_new_message(conversation, index), index, "user")
        for path in paths:
            conversation = editing.with_picture(conversation, index, picture_part(path.absolute()))
        self._draft.restructure(conversation)
        self._go_to(index, Field.PICTURE)

    def _lay_out(self) -> None:
        of_rows = self._add_button, self._remove_button, self._up_button, self._down_button, self._undo_button
        left = layouts.row(*of_rows, spacing=2)
        right = layouts.row(self.role, self._picture_button, self._reasoning_button, spacing=2)
        self._detail.addWidget(self.editor)
        self._detail.addWidget(self.picture)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for column, (body, footer, share) in enumerate(((self.table, left, 4), (self._detail, right, 5))):
            grid.addWidget(body, 0, column)
            footer.addStretch()
            grid.addLayout(footer, 1, column)
            grid.setColumnStretch(column, share)
        self.setFocusProxy(self.table)
        self.setTabOrder(self.table, self.editor)

    def _connect(self) -> None:
        self._draft.changed.connect(self._show_conversation)
        self._state.encoding_changed.connect(self._show_counts)
        self._state.selection_changed.connect(self._follow_selection)
        self.table.selectionModel().currentRowChanged.connect(self._after_choice)
        self.table.clicked.connect(self._after_choice)
        self.table.activated.connect(lambda: self._detail.setFocus())
        self.editor.edited.connect(self._take_text)
        self.editor.refused.connect(self._state.failed)
        self.role.currentTextChanged.connect(self._take_role)
        only_there = Qt.ShortcutContext.WidgetShortcut
        QShortcut(QKeySequence.StandardKey.Delete, self.table, self.remove, context=only_there)

    def _add_reasoning(self) -> None:
        if row := self.table.current:
            self._draft.restructure(editing.with_reasoning(self._draft.conversation, row.message))
            self._go_to(row.message, Field.REASONING)
            self.editor.setFocus()

    def _take_text(self) -> None:
        if row := self.table.current:
            edited = editing.with_text(self._draft.conversation, row, self.editor.source.decode())
            self._draft.change(self.editor, conversation=edited)

    def _take_role(self, role: str) -> None:
        conversation, row = self._draft.conversation, self.table.current
        if row and role and role != conversation.messages[row.message]["role"]:
            self._draft.change(self.role, conversation=editing.with_role(conversation, row.message, role))

    def _show_conversation(self, origin: QObject | None) -> None:
        if self._draft.conversation is not self._shown:
            self._shown, place = self._draft.conversation, self.table.currentIndex().row()
            self.table.source.show_conversation(self._shown)
            if origin not in (self.editor, self.role):
                self._move_to(max(0, min(place, len(self.table.source.rows) - 1)))
        self._enable_buttons()

    def _show_counts(self) -> None:
        self.table.source.show_counts(self._draft.encoding)
        if self._awaits_tokens:
            # A picture's tokens come once more, with their positions.
            self._awaits_tokens = self._state.is_encoding
            self._select_tokens()

    def _go_to(self, message: int, field: Field | None = None) -> None:
        rows = enumerate(self.table.source.rows)
        places = [place for place, row in rows if row.message == message and field in (None, row.field)]
        if places:
            self._move_to(places[-1])
            self._awaits_tokens = True

    def _move_to(self, place: int) -> None:
        self._is_following = True
        self.table.setCurrentIndex(self.table.source.index(place, 0))
        self._is_following = False
        self._show_row(self.table.current)

    def _after_choice(self) -> None:
        if self._is_following or not (row := self.table.current):
            return
        self._show_row(row)
        self._select_tokens()

    def _select_tokens(self) -> None:
        encoding, row = self._draft.encoding, self.table.current
        if encoding and row and row.message < len(encoding.turns):
            placed = self.picture.placed
            self._state.select(placed.tokens if placed else encoding.turns[row.message], self)

    def _follow_selection(self, origin: QObject | None) -> None:
        encoding, tokens = self._draft.encoding, self._state.selection
        if origin is self or not encoding or len(tokens) == 0 or Layer.MESSAGE not in encoding.layers:
            return
        message = int(encoding.layers[Layer.MESSAGE][tokens.start])
        part = next((each.picture.part for each in encoding.pictures if tokens.start in each.tokens), None)

        def fits(row: Row | None) -> bool:
            shown_part = row.part if row and row.field is Field.PICTURE else None
            return row is not None and row.message == message and shown_part == part

        places = [place for place, row in enumerate(self.table.source.rows) if fits(row)]
        if places and not fits(self.table.current):
            self._move_to(places[0])

    def _show_row(self, row: Row | None) -> None:
        is_picture = row is not None and row.field is Field.PICTURE
        self.picture.show_row(row if is_picture else None)
        self._detail.setCurrentWidget(shown := self.picture if is_picture else self.editor)
        self._detail.setFocusProxy(shown)
        self.editor.set_source(row.text.encode(errors="replace") if row else b"")
        self.editor.setReadOnly(not row or row.field not in HINTS)
        self.editor.setPlaceholderText(HINTS.get(row.field, "") if row else EMPTY)
        if row:
            self.role.setCurrentText(self._draft.conversation.messages[row.message]["role"])
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        row, messages = self.table.current, self._draft.conversation.messages
        self._remove_button.setEnabled(row is not None)
        self._up_button.setEnabled(row is not None and row.message > 0)
        self._down_button.setEnabled(row is not None and row.message < len(messages) - 1)
        self._undo_button.setEnabled(self._draft.can_undo)
        self._reasoning_button.setEnabled(row is not None and messages[row.message]["role"] == ASSISTANT)
        self.role.setEnabled(row is not None)


def _button(text: str, name: str, run: Callable[[], object]) -> QWidget:
    button = plain.flat_button(text, name)
    button.clicked.connect(lambda: run())
    return button
