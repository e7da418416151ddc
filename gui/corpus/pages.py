"""The pages of a report. Each shows its part when it comes to the front."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from engine.corpus import Report, plots, remarks, tables
from engine.corpus.columns import Row, Table
from engine.corpus.tally import Tally
from gui.corpus.table import ReportView
from gui.widgets import plain

if TYPE_CHECKING:
    from gui.corpus.charts import Chart

GROUPINGS = {"File": "files", "Language": "languages", "Tokenizer": "totals"}
MEASURES = {
    "Tokens": "tokens",
    "Tokens a word": "tokens_per_word",
    "Bytes a token": "bytes_per_token",
    "Unknown tokens": "unknown_share",
    "Byte tokens": "byte_share",
}
MAX_CONTEXT = 100_000_000


@dataclass(frozen=True, eq=False)
class Counted:
    """A report, with those of its tables that do not depend on a context length."""

    report: Report
    tables: Mapping[str, Table]


class Page(QWidget):
    opened = Signal(object)
    """Carries the `Row` whose example the user wants to see."""

    is_for_one_tokenizer = True

    def __init__(self, views: Sequence[ReportView]) -> None:
        super().__init__()
        self.views = views
        self.chart: Chart | None = None
        self._shown: tuple[Counted, Tally] | None = None
        self.column = QVBoxLayout(self)
        for view in views:
            view.opened.connect(self.opened)

    def show_report(self, counted: Counted, tally: Tally) -> None:
        if self._shown != (counted, tally):
            self._shown = counted, tally
            self.refresh()

    def refresh(self) -> None:
        if self._shown:
            self._fill(*self._shown)

    def _fill(self, counted: Counted, tally: Tally) -> None:
        raise NotImplementedError

    def _chart_in(self, splitter: QSplitter, name: str, parts: tuple[int, int]) -> "Chart":
        from gui.corpus.charts import Chart

        self.chart = Chart(name)
        splitter.insertWidget(0, self.chart)
        splitter.setSizes([shares * 100 for shares in parts])
        return self.chart


class CostPage(Page):
    narrowed = Signal(object)
    """Carries the paths of the files that fit the filter, to count those alone."""

    is_for_one_tokenizer = False

    def __init__(self) -> None:
        self.view = ReportView("Cost")
        super().__init__([self.view])
        self.grouping, self.measure = _choice("Group by", GROUPINGS), _choice("Measure to chart", MEASURES)
        self.search = QLineEdit(placeholderText="Filter by file or language: Tamil", clearButtonEnabled=True)
        self.search.setAccessibleName("Filter")
        self.verdict = plain.ElidedLabel()
        self.narrow_button = QPushButton("Count Onl&y These")
        self.narrow_button.clicked.connect(self._narrow)
        self.narrow_button.setToolTip("Leave out the other files, so that every page is about these.")
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.addWidget(self.view)
        self.column.addLayout(row := _row({"&Show": self.measure, "&by": self.grouping}))
        self.search.setMinimumWidth(240)
        row.addWidget(self.search)
        row.addWidget(self.verdict, 1)
        row.addWidget(self.narrow_button)
        self.column.addWidget(self._splitter, 1)
        self.setTabOrder(self.search, self.narrow_button)
        self.setTabOrder(self.narrow_button, self.view)
        for signal in (
            self.grouping.currentIndexChanged,
            self.measure.currentIndexChanged,
            self.search.textChanged,
        ):
            signal.connect(self.refresh)

    def _fill(self, counted: Counted, tally: Tally) -> None:
        table, wanted = counted.tables[self.grouping.currentData()], self.search.text().strip().casefold()
        names = table.index_of(tables.TOKENIZER.key) or 1

        def fits(row: Row) -> bool:
            return not wanted or any(wanted in str(cell).casefold() for cell in row.cells[:names])

        self.view.placeholder = "Nothing fits the filter." if table.rows else "Nothing could be counted."
        self.view.show_table(table, fits)
        is_narrower = 0 < len(self.view.rows.rows) < len(table.rows)
        self.narrow_button.setVisible(is_narrower and table.rows[0].lead is not None)
        if not (chart := self.chart):
            chart = self._chart_in(self._splitter, "Chart of the cost", (11, 9))
            chart.picked.connect(self._select)
        chart.show_plot(plots.bars(counted.report, table, self.view.rows.rows, self.measure.currentData()))
        self.verdict.setText(remarks.cheapest(table, self.view.rows.rows))

    def _narrow(self) -> None:
        assert self._shown
        files = self._shown[0].report.files
        self.narrowed.emit([files[row.lead.place.file].path for row in self.view.rows.rows if row.lead])
        self.search.clear()

    def _select(self, name: str) -> None:
        spell = self.view.rows.table.columns[0].spell
        rows = [index for index, row in enumerate(self.view.rows.rows) if spell(row.cells[0]) == name]
        self.view.selectRow(rows[0])
        self.view.scrollTo(self.view.currentIndex(), ReportView.ScrollHint.PositionAtTop)


class LengthsPage(Page):
    def __init__(self) -> None:
        self.percentiles = ReportView("Percentiles", fits_rows=True)
        self.cut = ReportView("Records that are cut", opens_on_click=True)
        super().__init__([self.percentiles, self.cut])
        self.context = plain.named(
            QSpinBox(minimum=1, maximum=MAX_CONTEXT, suffix=" tokens"), "Context length"
        )
        self.context.setGroupSeparatorShown(True)
        self.context.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        self._context_is_chosen = False
        self.remark = plain.ElidedLabel()
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(self.cut)
        self.column.addLayout(row := _row({"&Context length": self.context}))
        row.addWidget(self.remark, 1)
        self.column.addWidget(self._splitter, 1)
        self.column.addWidget(self.percentiles)
        self.context.valueChanged.connect(self._choose_context)

    def context_for(self, report: Report) -> int:
        return (
            self.context.value() if self._context_is_chosen else min(MAX_CONTEXT, tables.context_of(report))
        )

    def _choose_context(self) -> None:
        self._context_is_chosen = True
        self.refresh()

    def _fill(self, counted: Counted, tally: Tally) -> None:
        report = counted.report
        if (context := self.context_for(report)) != self.context.value():
            with QSignalBlocker(self.context):
                self.context.setValue(context)
        self.percentiles.show_table(tables.lengths(report, context), hidden=[tables.CONTEXT])
        self.cut.placeholder = f"Every record fits in {context:,} tokens."
        self.cut.show_table(tables.cut_records(report, context), _of(tally), [tables.TOKENIZER])
        chart = self.chart or self._chart_in(self._splitter, "Histogram of the record lengths", (14, 7))
        chart.show_plot(plots.histogram(report, tally, context))
        records, listed = tally.lengths.cut_by(context)[0], len(self.cut.rows.rows)
        more = f" The longest {listed:,} are listed." if listed < records else ""
        self.remark.setText(
            f"With {tally.label}, that cuts {records:,} of {tally.total.records:,} records.{more}"
        )


class ListPage(Page):
    """One table, under a line that sums it up."""

    def __init__(self, key: str, title: str, empty: str, sum_up: Callable[[Report, Tally], str]) -> None:
        self.is_for_one_tokenizer = key != "problems"
        self.view = ReportView(title, opens_on_click=self.is_for_one_tokenizer)
        super().__init__([self.view])
        self._key, self._sum_up, self.view.placeholder = key, sum_up, empty
        self.remark = plain.label(wrap=True)
        self.column.addWidget(self.remark)
        self.column.addWidget(self.view, 1)

    def _fill(self, counted: Counted, tally: Tally) -> None:
        self.view.show_table(counted.tables[self._key], _of(tally), [tables.TOKENIZER])
        can_open = self.is_for_one_tokenizer and self.view.rows.rows
        hint = " Click a row to see an example in Inspect." if can_open else ""
        self.remark.setText(self._sum_up(counted.report, tally) + hint)


def _of(tally: Tally) -> Callable[[Row], bool]:
    return lambda row: row.tally in (tally, None)


def _choice(name: str, choices: Mapping[str, str]) -> QComboBox:
    box = plain.named(QComboBox(), name)
    for caption, key in choices.items():
        box.addItem(caption, key)
    return box


def _row(controls: Mapping[str, QWidget]) -> QHBoxLayout:
    row = QHBoxLayout()
    for caption, control in controls.items():
        row.addWidget(plain.buddy(caption, control))
        row.addWidget(control)
    row.addSpacing(6)
    return row
