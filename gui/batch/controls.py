"""How a batch is padded and truncated."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from engine.batch import Batch, Side
from gui.widgets import plain
from gui.widgets.flow import FlowLayout

LONGEST_ROW = 1 << 21
PAD_LENGTHS = {"Pad to the longest": False, "Pad to the maximum": True}
PAD_SIDES = {"Pad on its own side": None, "Pad on the left": Side.LEFT, "Pad on the right": Side.RIGHT}
CUT_SIDES = {"Cut on its own side": None, "Cut on the left": Side.LEFT, "Cut on the right": Side.RIGHT}


class BatchControls(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.max_length = plain.named(QSpinBox(maximum=LONGEST_ROW, prefix="At most "), "Maximum length")
        self.max_length.setSpecialValueText("No maximum length")
        self.max_length.setToolTip(
            "Type a number of tokens. Longer rows are cut, and keep their BOS and EOS."
        )
        self.max_length.setKeyboardTracking(False)
        self.pad_length = self._box("Length to pad to", PAD_LENGTHS)
        self.pad_side = self._box("Side to pad on", PAD_SIDES)
        self.cut_side = self._box("Side to cut on", CUT_SIDES)
        self.pairs = QCheckBox("&Pairs")
        self.pairs.setToolTip("A tab divides each line into two texts.")
        row = FlowLayout(self)
        for control in self.max_length, self.pad_length, self.pad_side, self.cut_side, self.pairs:
            row.addWidget(control)
        self.max_length.valueChanged.connect(self._follow_max_length)
        self.pairs.toggled.connect(self.changed)
        self._follow_max_length()

    def batch_of(self, source: bytes) -> Batch:
        return Batch(
            source,
            self.max_length.value() or None,
            PAD_LENGTHS[self.pad_length.currentText()],
            PAD_SIDES[self.pad_side.currentText()],
            CUT_SIDES[self.cut_side.currentText()],
            self.pairs.isChecked(),
        )

    def _box(self, name: str, choices: Mapping[str, object]) -> QComboBox:
        box = plain.named(QComboBox(), name)
        box.addItems(list(choices))
        box.currentIndexChanged.connect(self.changed)
        return box

    def _follow_max_length(self) -> None:
        for box in self.pad_length, self.cut_side:
            box.setEnabled(self.max_length.value() > 0)
        self.changed.emit()
