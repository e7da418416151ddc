"""Counts files and folders with several tokenizers, and leads from each finding to an example."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from engine import InspectorError, Tokenizer
from engine.corpus import Method, count, tables
from engine.corpus.columns import Row
from engine.corpus.dropped import identify_dropped
from engine.corpus.examples import Example, find_example
from engine.loading.identify import Identified
from gui import parts
from gui.actions import Action, Menu
from gui.corpus.pages import Counted
from gui.corpus.placard import Placard
from gui.corpus.results import Results
from gui.corpus.roster import Roster
from gui.corpus.setup import Setup
from gui.corpus.table import ReportView
from gui.offers import Offer
from gui.settings import Recipe, recipes_from, recipes_text
from gui.state import State
from gui.tab import Tab
from gui.widgets import layouts
from gui.widgets.banner import Banner, Message, Severity

COUNT_LANE, EXAMPLE_LANE = "corpus", "corpus example"
MAX_NOTES = 20


class CorpusTab(Tab):
    """A count goes on behind other tabs, but a new one waits until this tab is in front."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._is_due = False
        self._awaited: tuple[Tokenizer, Example] | None = None
        """An example that opens once its tokenizer is the toolbar's."""
        self.setup, self.roster = Setup(), Roster(state)
        self.banner, self.placard, self.results = Banner("About the corpus"), Placard(), Results()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placard)
        self._stack.addWidget(self.results)
        widgets = self.setup, self.roster, self.banner, self._stack
        layouts.column(*widgets, on=self, stretched=[self._stack], margins=layouts.USUAL_MARGINS)

        self.setup.changed.connect(self.count)
        self.roster.changed.connect(self.count)
        self.roster.reported.connect(lambda message: self.banner.show_messages([message]))
        self.placard.files_button.clicked.connect(self.setup.ask_for_files)
        self.placard.folder_button.clicked.connect(self.setup.ask_for_folder)
        self.placard.again_button.clicked.connect(self.count)
        self.placard.cancel_button.clicked.connect(lambda: state.workers.cancel(COUNT_LANE))
        self.results.cost.narrowed.connect(self.setup.set_paths)
        self.results.opened.connect(self._find_example)
        state.tokenizer_changed.connect(self._inspect_awaited)
        state.workers.changed.connect(self._show_progress)

    def declared_actions(self) -> Sequence[Action]:
        def sort() -> None:
            if isinstance(view := self.focusWidget(), ReportView):
                view.sort_by_current()

        return [
            Action(Menu.FILE, 10, "Add Files to the &Corpus…", self.setup.ask_for_files),
            Action(Menu.FILE, 10, "Add a Fol&der to the Corpus…", self.setup.ask_for_folder),
            Action(Menu.EDIT, 30, "&Filter the Files", self._focus_filter, QKeySequence.StandardKey.Find),
            Action(Menu.VIEW, 30, "&Sort by the Current Column", sort, "Ctrl+T"),
            Action(
                Menu.TOKENIZER, 30, "&Add One to the Count…", self.roster.add_button.click, "Ctrl+Shift+K"
            ),
            Action(
                Menu.TOKENIZER,
                30,
                "C&ount Again",
                self.count,
                "Ctrl+Return",
                enabled=lambda: bool(self.setup.paths),
            ),
        ]

    def take_drop(self, paths: Sequence[Path]) -> bool:
        """Tokenizers join the count, and the rest becomes the corpus."""
        self.state.workers.run("identify", partial(identify_dropped, paths), self._take, label="Opening")
        return True

    def offer(self) -> Offer | None:
        return self.results.offer() if self._stack.currentWidget() is self.results else None

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue("tokenizers", recipes_text(self.roster.added))

    def restore_layout(self, settings: QSettings) -> None:
        for recipe in recipes_from(settings.value("tokenizers")):
            self.roster.add(recipe)

    def count(self) -> None:
        workers = self.state.workers
        workers.cancel(COUNT_LANE)
        workers.cancel(EXAMPLE_LANE)
        self._stack.setCurrentWidget(self.placard)
        self.banner.show_messages([])
        self.roster.show_totals(())
        self._is_due = not self.isVisible()
        if not self.setup.paths:
            self.placard.invite()
        elif not self.roster.tokenizers:
            self.placard.explain("Waiting for a tokenizer")
        elif not self._is_due:
            workers.run(
                COUNT_LANE,
                partial(_count, self.setup.paths, self.roster.tokenizers, self.setup.method),
                self._show_report,
                failed=self._refuse,
                cancelled=partial(self.placard.explain, "The count was cancelled"),
                label="Counting the corpus",
            )

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_due:
            self.count()

    def _take(self, found: Identified) -> None:
        for path in found.tokenizers:
            self.roster.add(Recipe(str(path)))
        if found.texts:
            self.setup.replace_paths(found.texts)

    def _show_progress(self) -> None:
        for request in self.state.workers.running:
            if request.lane == COUNT_LANE:
                self.placard.show_progress(request)

    def _refuse(self, error: InspectorError) -> None:
        self.placard.explain("Nothing was counted", str(error))

    def _show_report(self, counted: Counted) -> None:
        report = counted.report
        self.setup.show_report(report)
        self.roster.show_totals([tally.total.tokens for tally in report.tallies])
        self._stack.setCurrentWidget(self.results)
        self.results.show_report(counted)
        messages = [Message(note) for note in report.notes[:MAX_NOTES]]
        if report.problems.count and not report.is_empty:
            show = partial(self.results.setCurrentWidget, self.results.lists["problems"])
            text = f"Something was left out, and the rest is counted. {report.problems.listed[0]}"
            messages.insert(0, Message(text, Severity.WARNING, {"List the Problems": show}))
        self.banner.show_messages(messages)

    def _focus_filter(self) -> None:
        self.results.setCurrentWidget(self.results.cost)
        self.results.cost.search.setFocus()
        self.results.cost.search.selectAll()

    def _find_example(self, row: Row) -> None:
        assert self.results.counted and row.tally and row.lead
        work = partial(find_example, self.results.counted.report, row.tally, row.lead)
        done = partial(self._inspect, row.tally.tokenizer)
        self.state.workers.run(EXAMPLE_LANE, work, done, label="Finding the example")

    def _inspect(self, tokenizer: Tokenizer, example: Example) -> None:
        if tokenizer is not self.state.tokenizer:
            self._awaited = tokenizer, example
            self.state.open_tokenizer(lambda: tokenizer, f"Loading {tokenizer.name}")
        elif example.chat:
            self.state.asked.emit("Chat", example.chat)
        else:
            self.state.asked.emit("Inspect", parts.Example(example.text, example.marked_bytes))

    def _inspect_awaited(self) -> None:
        awaited, self._awaited = self._awaited, None
        if awaited and awaited[0] is self.state.tokenizer:
            self._inspect(*awaited)


def _count(paths: Sequence[Path], tokenizers: Sequence[Tokenizer], method: Method) -> Counted:
    report = count(paths, tokenizers, method)
    # A chart is about to be shown, and here its library loads without stalling the window.
    import_module("gui.corpus.charts")
    makers = tables.all_tables(report, tables.context_of(report))
    return Counted(report, {name: make() for name, make in makers.items()})
