"""The search field and the filters above the table."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from engine import Kind
from engine.lexicon import Query, SearchBy, Summary
from gui.widgets import layouts, plain

PROMPTS = {
    SearchBy.TEXT_OR_ID: "Search for text, a piece, an id or a range such as 100-200",
    SearchBy.TEXT: "Search for text or a piece, in any letter case",
    SearchBy.REGEX: r"A pattern for the text or the piece, such as ^\d{3}$",
    SearchBy.ID: "Ids and ranges, such as 7, 100-200",
}


class Filters(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.search = plain.named(QLineEdit(clearButtonEnabled=True), "Search the vocabulary")
        self.by = plain.named(QComboBox(), "Search by")
        self.by.addItems([by.value for by in SearchBy])
        self.kind = plain.named(QComboBox(), "Kind")
        self.script = plain.named(QComboBox(maxVisibleItems=20), "Script")
        layouts.row(self.search, self.by, self.kind, self.script, on=self, stretched=[self.search])
        for box in self.by, self.kind, self.script:
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.currentIndexChanged.connect(self.changed)
        self.search.textChanged.connect(self.changed)
        self.by.currentIndexChanged.connect(self._prompt)
        self._prompt()
        _fill(self.kind, "All kinds", {})
        _fill(self.script, "All scripts", {})

    @property
    def query(self) -> Query:
        kind = self.kind.currentData()
        by = SearchBy(self.by.currentText())
        return Query(self.search.text(), by, Kind(kind) if kind else None, self.script.currentData())

    def offer(self, summary: Summary) -> None:
        """List what this vocabulary has. A filter that it still has stays."""
        _fill(self.kind, "All kinds", summary.kinds)
        _fill(self.script, "All scripts", summary.scripts)

    def show_only(self, *, kind: str | None = None, script: str | None = None) -> None:
        with QSignalBlocker(self):
            self.search.clear()
            _choose(self.kind, kind)
            _choose(self.script, script)
        self.changed.emit()

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _prompt(self) -> None:
        self.search.setPlaceholderText(PROMPTS[self.query.by])


def _fill(box: QComboBox, everything: str, counts: Mapping[str, int]) -> None:
    chosen = box.currentData()
    with QSignalBlocker(box):
        box.clear()
        box.addItem(everything)
        for name in sorted(counts):
            box.addItem(name, name)
        _choose(box, chosen)


def _choose(box: QComboBox, name: str | None) -> None:
    box.setCurrentIndex(max(0, box.findData(name)) if name else 0)
