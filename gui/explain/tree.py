"""Each token of a word, with the steps that made it beneath."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QSize
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTreeView

from engine.explain import Account, Step
from gui.theme import text_font, theme_of
from gui.widgets import plain
from gui.widgets.tables import RIGHT

MOST_ROWS = 22
"""Past so many, the tree scrolls by itself."""
UNFOLDED_TOKENS = 3


class StepTree(QTreeView):
    def __init__(self) -> None:
        super().__init__(indentation=14, uniformRowHeights=True, headerHidden=True)
        plain.named(self, "Steps that made each token")
        self._accounts: Sequence[Account] = ()
        self.steps = QStandardItemModel(0, 2, self)
        self.setModel(self.steps)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.expanded.connect(self.updateGeometry)
        self.collapsed.connect(self.updateGeometry)

    def show_accounts(self, accounts: Sequence[Account], selection: range) -> None:
        self.selectionModel().clear()
        self.steps.setRowCount(0)
        self._accounts = accounts
        for account in accounts:
            self.steps.appendRow(self._row(account.step))
        selected = [self.steps.index(row, 0) for row, each in enumerate(accounts) if each.index in selection]
        for index in selected[:UNFOLDED_TOKENS]:
            self._unfold(index)
        self.setCurrentIndex(selected[0] if selected else QModelIndex())
        self.updateGeometry()

    @property
    def reason(self) -> str:
        """For the token that the current row belongs to."""
        index = self.currentIndex()
        while index.parent().isValid():
            index = index.parent()
        return self._accounts[index.row()].reason if index.isValid() else ""

    def sizeHint(self) -> QSize:
        rows, index = 0, self.steps.index(0, 0)
        while index.isValid() and rows < MOST_ROWS:
            rows, index = rows + 1, self.indexBelow(index)
        return QSize(0, rows * self.sizeHintForRow(0) + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _unfold(self, index: QModelIndex) -> None:
        """A merge of two letters says all by itself, and stays folded."""
        self.expand(index)
        for row in range(self.steps.rowCount(index)):
            part = self.steps.index(row, 0, index)
            if any(self.steps.hasChildren(self.steps.index(half, 0, part)) for half in (0, 1)):
                self._unfold(part)

    def _row(self, step: Step) -> list[QStandardItem]:
        # The mark keeps a right-to-left piece from turning its row around.
        piece = QStandardItem(step.label if step.label.isascii() else f"\u200e{step.label}")
        piece.setFont(text_font(0.9))
        piece.setToolTip(plain.tooltip(step.label))
        for part in step.parts:
            piece.appendRow(self._row(part))
        outcome = QStandardItem(step.outcome)
        outcome.setTextAlignment(RIGHT)
        outcome.setForeground(theme_of(self.palette()).faint)
        return [piece, outcome]
