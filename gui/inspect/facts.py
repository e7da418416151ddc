"""A small grid of plain text, whose labels are reused from one showing to the next."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from engine.display.direction import Direction, direction_of
from gui.widgets import plain

LONGEST_SURE_TO_FIT = 16


class FactGrid(QWidget):
    """The last column holds the values, and wraps. The one before it holds their names."""

    def __init__(self, columns: int = 2) -> None:
        super().__init__()
        self.facts: Sequence[Sequence[str]] = ()
        self._columns = columns
        self._labels: list[list[QLabel]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(12)
        self._grid.setColumnStretch(columns - 1, 1)

    def show_facts(self, facts: Sequence[Sequence[str]]) -> None:
        self.facts = facts
        while len(self._labels) < len(facts):
            self._add_row()
        for number, labels in enumerate(self._labels):
            for column, label in enumerate(labels):
                label.setVisible(number < len(facts))
                if number < len(facts):
                    _show(label, facts[number][column])

    def _add_row(self) -> None:
        leading = (plain.label() for _ in range(self._columns - 2))
        labels = [*leading, plain.label(muted=True), plain.label(wrap=True, selectable=True)]
        labels[-1].setMinimumWidth(1)
        for column, label in enumerate(labels):
            label.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
            self._grid.addWidget(label, len(self._labels), column)
        self._labels.append(labels)


def _show(label: QLabel, text: str) -> None:
    # The mark keeps a right-to-left value from turning the whole line around.
    label.setText(f"\u200e{text}" if direction_of(text) is Direction.RIGHT_TO_LEFT else text)
    label.setToolTip(plain.tooltip(text) if len(text) > LONGEST_SURE_TO_FIT else "")
