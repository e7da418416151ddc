"""The button that shows a tokenizer. It stands apart from the picker, which stays out of the launch."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from engine import Tokenizer
from gui.widgets import plain

MAX_NAME_CHARACTERS = 38


class PickerButton(QComboBox):
    """Looks like a list that drops down, and asks for the picker."""

    pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Tokenizer")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.addItem("Choose a tokenizer")

    def show_tokenizer(self, tokenizer: Tokenizer) -> None:
        name = tokenizer.name
        name = name if len(name) <= MAX_NAME_CHARACTERS else f"…{name[-MAX_NAME_CHARACTERS:]}"
        self.setItemText(0, f"{name}  ·  {tokenizer.blueprint.algorithm}  ·  {len(tokenizer.vocabulary):,}")
        self.setToolTip(plain.tooltip(f"{tokenizer.source}\nClick to choose another tokenizer."))

    def showPopup(self) -> None:
        self.pressed.emit()
