"""What a person does to the window, and what they then see."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

Key = Qt.Key
LEFT = Qt.MouseButton.LeftButton
CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def click_cell(qtbot, table, row, column=0):
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, column)).center())


def showing(window, kind=QDialog):
    """The one dialog of this kind that is open."""
    (dialog,) = (child for child in window.findChildren(kind) if child.isVisible())
    return dialog


def selected_text(state):
    return b"".join(map(state.encoding.covered, state.selection)).decode()
