"""The text's lines on the left, and the tensors that they make on the right."""

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import QComboBox, QPlainTextEdit, QSplitter

from engine.batch import Padded
from engine.encoding import Layer
from engine.wording import counted
from gui.batch.controls import BatchControls
from gui.batch.grid import MAX_COLUMNS, PIECES, BatchGrid
from gui.parts import InputPanel
from gui.state import State
from gui.widgets import layouts, plain
from gui.widgets.editor import TrueTextEdit

LINES = 13
INVITATION = "Each line is a row of the batch."


class BatchPanel(InputPanel):
    shows_text = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.controls, self.grid = BatchControls(), BatchGrid()
        self.editor = TrueTextEdit(
            "Lines of the batch", "Type a sentence on each line, or drop a file of them."
        )
        self.editor.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.editor.set_source(state.text.source)
        self.summary = plain.ElidedLabel(INVITATION)
        self.tensor = plain.named(QComboBox(), "What the grid shows")
        self.tensor.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)

        sides = QSplitter(childrenCollapsible=False)
        sides.addWidget(self.editor)
        sides.addWidget(self.grid)
        sides.setSizes([350, 650])
        footer = layouts.row(self.summary, self.tensor, stretched=[self.summary])
        layouts.column(
            self.controls, sides, footer, on=self, stretched=[sides], spacing=4, margins=(0, 4, 0, 0)
        )
        self.setFocusProxy(self.editor)

        self.controls.changed.connect(self.activate)
        self.editor.edited.connect(self._send_text)
        self.editor.refused.connect(state.failed)
        self.tensor.currentIndexChanged.connect(self._show_grid)
        self.grid.selected.connect(lambda tokens: state.select(tokens, self))
        state.encoding_changed.connect(self._show_batch)
        state.selection_changed.connect(self._show_selection)
        self._show_batch()

    def sizeHint(self) -> QSize:
        return QSize(400, LINES * self.fontMetrics().lineSpacing())

    def activate(self) -> None:
        text = self.state.text
        if text is not self.editor.history.text and text.source != self.editor.source:
            self.editor.open_text(text)
        if (batch := self.controls.batch_of(text.source)) != self.state.input:
            self.state.set_input(batch)

    @property
    def _batch(self) -> Padded | None:
        return self.state.encoding if isinstance(self.state.encoding, Padded) else None

    def _send_text(self) -> None:
        self.state.set_text(self.editor.history.text)
        self.activate()

    def _show_batch(self) -> None:
        batch, chosen = self._batch, self.tensor.currentText()
        if batch is not None:
            with QSignalBlocker(self.tensor):
                self.tensor.clear()
                self.tensor.addItems([*batch.tensors, PIECES])
                self.tensor.setCurrentText(chosen)
        self.tensor.setEnabled(bool(batch))
        self.summary.setText(_summary(batch) if batch else INVITATION)
        self._show_grid()

    def _show_grid(self) -> None:
        self.grid.cells.show_batch(self._batch, self.tensor.currentText())
        self._show_selection(None)

    def _show_selection(self, origin: object) -> None:
        if origin is not self:
            self.grid.follow(self.state.selection)
        marked = self.state.selected_bytes if self._batch and not self.state.is_encoding else range(0)
        self.editor.set_marks(marked)
        if marked:
            self.editor.reveal(marked.start)


def _summary(batch: Padded) -> str:
    rows, width = batch.shape
    parts = [f"{counted(rows, 'row')} × {width:,}"]
    if padding := len(batch) - int(batch.layers[Layer.ATTENTION].sum()):
        parts.append(f"{padding:,} padding ({padding / len(batch):.0%}), on the {batch.pad_side}")
    if len(batch.cut_ids):
        parts.append(f"{len(batch.cut_ids):,} cut off, on the {batch.cut_side}")
    if width > MAX_COLUMNS:
        parts.append(f"the grid shows the first {MAX_COLUMNS:,} columns")
    return "  ·  ".join(parts)
