"""Selecting a run of tokens with the mouse or the keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputEvent


class Caret:
    """The moving end of a selection, and the end that stays."""

    def __init__(self) -> None:
        self.index = self._anchor = -1

    @property
    def selection(self) -> range:
        return range(min(self.index, self._anchor), max(self.index, self._anchor) + 1)

    def adopt(self, selection: range) -> None:
        """Take over a selection that was made elsewhere."""
        if selection != self.selection:
            self._anchor, self.index = (selection[0], selection[-1]) if selection else (-1, -1)

    def move(self, index: int, count: int, *, extend: bool) -> range:
        """Go to a token, or to the nearest of the `count` that there are."""
        self.index = max(0, min(index, count - 1))
        if not extend or self._anchor < 0:
            self._anchor = self.index
        return self.selection


def extends(event: QInputEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
