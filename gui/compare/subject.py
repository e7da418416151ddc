"""The input that is being compared. A text can be edited here as in Inspect."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from engine.chat import Chat
from engine.wording import counted
from gui.state import State
from gui.widgets import layouts, plain
from gui.widgets.editor import TrueTextEdit

LINES = 3


class Subject(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.editor = TrueTextEdit("Text to compare", "Type or paste a text to compare on.")
        self.editor.setTabChangesFocus(True)
        self.editor.setMinimumHeight(self.sizeHint().height())
        self.editor.set_source(state.text.source)
        self.chat, self.edit_chat = plain.ElidedLabel(), QPushButton("Edit the Chat")
        layouts.row(self.editor, self.chat, self.edit_chat, on=self, stretched=[self.editor, self.chat])
        self.editor.edited.connect(lambda: state.set_text(self.editor.history.text))
        self.editor.refused.connect(state.failed)
        self.edit_chat.clicked.connect(lambda: state.asked.emit("Inspect", None))
        state.input_changed.connect(self._show_input)
        self._show_input()

    def sizeHint(self) -> QSize:
        return QSize(400, (LINES + 1) * self.editor.fontMetrics().lineSpacing())

    def showEvent(self, event: QShowEvent) -> None:
        self._show_input()

    def _show_input(self) -> None:
        state = self._state
        # While another tab is in front, its keystrokes must not pay for this editor too.
        if self.isVisible() and state.text is not self.editor.history.text:
            self.editor.open_text(state.text)
        is_chat = isinstance(state.input, Chat)
        self.editor.setVisible(not is_chat)
        self.chat.setVisible(is_chat)
        self.edit_chat.setVisible(is_chat)
        if isinstance(state.input, Chat):
            messages = counted(len(state.input.conversation.messages), "message")
            template = "each side's own template" if state.input.template is None else "your template"
            self.chat.setText(f"Comparing the chat of {messages}, in {template}.")
