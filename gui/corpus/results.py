"""A report, a page at a time."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QTabWidget

from engine.corpus import remarks
from engine.corpus.export import export_report, export_table
from engine.export.formats import Format
from engine.export.tables import TABLE_FORMATS
from gui.corpus.pages import CostPage, Counted, LengthsPage, ListPage, Page
from gui.offers import Choice, Offer, png_chunks
from gui.widgets import plain

LISTS = {
    "tokens": ("Tokens", "There are no tokens.", remarks.on_tokens),
    "words": ("Worst words", "No word takes more than one token.", remarks.on_words),
    "characters": ("Lost characters", "No character becomes unknown or is dropped.", remarks.on_characters),
    "special": ("Special tokens", "No record spells a special token.", remarks.on_special_tokens),
    "problems": ("Problems", "Every file and record was read.", remarks.on_problems),
}
"""For each table, its page's title, what to say if it is empty, and what sums it up."""


class Results(QTabWidget):
    opened = Signal(object)
    """Carries the `Row` whose example the user wants to see."""

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self.tabBar().setAccessibleName("Parts of the report")
        self.counted: Counted | None = None
        self.cost, self.lengths = CostPage(), LengthsPage()
        self.lists = {key: ListPage(key, *description) for key, description in LISTS.items()}
        self.addTab(self.cost, "Cost")
        self.addTab(self.lengths, "Lengths")
        for key, page in self.lists.items():
            self.addTab(page, LISTS[key][0])
        for each in self.cost, self.lengths, *self.lists.values():
            each.opened.connect(self.opened)
        self.tokenizer = plain.named(QComboBox(), "Tokenizer to show details for")
        self.tokenizer.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.tokenizer.setMaximumWidth(320)
        self.setCornerWidget(self.tokenizer)
        self.tokenizer.activated.connect(self._show_page)
        self.currentChanged.connect(self._show_page)

    @property
    def page(self) -> Page:
        page = self.currentWidget()
        assert isinstance(page, Page)
        return page

    def show_report(self, counted: Counted) -> None:
        self.counted, report, chosen = counted, counted.report, self.tokenizer.currentText()
        self.tokenizer.clear()
        self.tokenizer.addItems([tally.label for tally in report.tallies])
        self.tokenizer.setCurrentText(chosen)
        problems, count = self.lists["problems"], report.problems.count
        self.setTabText(self.indexOf(problems), f"Problems ({count:,})" if count else "Problems")
        if count and report.is_empty:
            self.setCurrentWidget(problems)
        elif not count and self.page is problems:
            self.setCurrentWidget(self.cost)
        self._show_page()

    def offer(self) -> Offer | None:
        """The tables and the chart of the page in front, or the whole report."""
        if not self.counted:
            return None
        report = self.counted.report
        shown = [view.rows.table for view in self.page.views]
        choices = [
            Choice(format, partial(export_table, table), table.title.lower())
            for table in shown
            for format in TABLE_FORMATS
        ]
        if chart := self.page.chart:
            choices.append(Choice(Format.PNG, partial(png_chunks, chart.picture()), "the chart"))
        context = self.lengths.context_for(report)
        choices.append(Choice(Format.JSON, lambda _: export_report(report, context), "all the tables"))
        return Offer(shown[0].title.lower().replace(" ", "-"), choices)

    def _show_page(self) -> None:
        if self.counted:
            tallies = self.counted.report.tallies
            self.tokenizer.setVisible(self.page.is_for_one_tokenizer and len(tallies) > 1)
            self.page.show_report(self.counted, tallies[self.tokenizer.currentIndex()])
