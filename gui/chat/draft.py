"""The chat that is being edited, which all pages of the panel share."""

from collections import deque
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine import InspectorError
from engine.chat import SAMPLE, Chat, ChatEncoding, Conversation
from engine.chat.input import Unreadable
from engine.chat.vision import has_torch
from gui.state import State

UNDO_STEPS = 100


class Draft(QObject):
    changed = Signal(object)
    """Carries the widget that made the change, which has no need to show it."""

    def __init__(self, state: State, parent: QObject) -> None:
        super().__init__(parent)
        self.state = state
        self.chat = Chat(SAMPLE, positions=has_torch())
        self._faults: dict[QObject, InspectorError] = {}
        self._earlier: deque[Conversation] = deque(maxlen=UNDO_STEPS)

    @property
    def conversation(self) -> Conversation:
        return self.chat.conversation

    @property
    def input(self) -> Chat | Unreadable:
        return next(map(Unreadable, self._faults.values()), self.chat)

    @property
    def encoding(self) -> ChatEncoding | None:
        """The last encoding of this chat. It may be an edit behind."""
        encoding = self.state.encoding
        return encoding if isinstance(encoding, ChatEncoding) and self.state.input is self.chat else None

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def change(self, origin: QObject | None = None, **fields: Any) -> None:
        """Set fields of the `Chat`."""
        self.chat = replace(self.chat, **fields)
        if origin:
            self._faults.pop(origin, None)
        self.changed.emit(origin)

    def restructure(self, conversation: Conversation) -> None:
        """A change that no editor can undo, so `undo` does."""
        self._earlier.append(self.conversation)
        self.change(conversation=conversation)

    def undo(self) -> None:
        if self._earlier:
            self.change(conversation=self._earlier.pop())

    def refuse(self, origin: QObject, error: InspectorError) -> None:
        """Until `origin` makes a change or is forgiven, there is no chat to inspect."""
        self._faults[origin] = error
        self.changed.emit(origin)

    def forgive(self, origin: QObject) -> None:
        self._faults.pop(origin, None)
