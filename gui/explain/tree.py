"""Each token of a word, with the steps that made it beneath."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTreeWidget, QTreeWidgetItem

from engine.explain import Account, Step
from gui.theme import text_font, theme_of
from gui.widgets import plain

MOST_ROWS = 22
"""Past so many, the tree scrolls by itself."""
UNFOLDED_TOKENS = 3


class StepTree(QTreeWidget):
    def __init__(self) -> None:
        super().__init__(columnCount=2, indentation=14, uniformRowHeights=True)
        plain.named(self, "Steps that made each token")
        self.setHeaderHidden(True)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.expanded.connect(self.updateGeometry)
        self.collapsed.connect(self.updateGeometry)

    def show_accounts(self, accounts: Sequence[Account], selection: range) -> None:
        self.clear()
        for account in accounts:
            self.addTopLevelItem(row := self._row(account.step))
            row.setData(0, Qt.ItemDataRole.UserRole, account.reason)
            if account.index in selection[:UNFOLDED_TOKENS]:
                self.expandRecursively(self.indexFromItem(row))
            if account.index in selection and not self.currentItem():
                self.setCurrentItem(row)
        self.updateGeometry()

    @property
    def reason(self) -> str:
        """For the token that the current row belongs to."""
        row = self.currentItem()
        while row and (parent := row.parent()):
            row = parent
        return str(row.data(0, Qt.ItemDataRole.UserRole)) if row else ""

    def sizeHint(self) -> QSize:
        rows, row = 0, self.topLevelItem(0)
        while row and rows < MOST_ROWS:
            rows, row = rows + 1, self.itemBelow(row)
        return QSize(0, rows * self.sizeHintForRow(0) + 2 * self.frameWidth())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _row(self, step: Step) -> QTreeWidgetItem:
        # The mark keeps a right-to-left piece from turning its row around.
        row = QTreeWidgetItem([step.label if step.label.isascii() else f"\u200e{step.label}", step.outcome])
        row.setFont(0, text_font(0.9))
        row.setToolTip(0, plain.tooltip(step.label))
        row.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        row.setForeground(1, theme_of(self.palette()).faint)
        row.addChildren(list(map(self._row, step.parts)))
        return row
