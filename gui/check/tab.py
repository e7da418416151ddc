"""What is wrong with the tokenizer, and what to change."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QSplitter

from engine import InspectorError, Tokenizer, utf8
from engine.check import Example, Report, Result, judged_settings, run_checks
from engine.check.export import REPORT_FORMATS, export_report
from gui import parts
from gui.actions import Action, Menu
from gui.check.details import Details
from gui.check.model import CheckList, CheckModel
from gui.offers import Choice, Offer
from gui.settings import Recipe, stored_bytes
from gui.state import State
from gui.tab import Tab
from gui.widgets import layouts, plain

LANE = "check"
TEXT_BYTES = 1_000_000
"""How much of the user's text is tried. The command line takes all of it."""


class CheckTab(Tab):
    """It starts checking when it is shown, so nothing is spent on it while the user works elsewhere."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.report: Report | None = None
        self._checked: object = None
        """What the results on screen are of."""
        self._text = state.text.source
        self._example: bytes | None = None
        self._user_chose = False
        self.verdict, self.scope = plain.emphasised(plain.label(), 1.4), plain.ElidedLabel()
        self.again = QPushButton("Check Again")
        self.again.hide()
        self.model = CheckModel()
        self.list, self.details = CheckList(self.model), Details()
        self._splitter = QSplitter(childrenCollapsible=False)
        self._lay_out()

        self.again.clicked.connect(self._run)
        self.list.selectionModel().currentRowChanged.connect(self._choose)
        self.list.activated.connect(self._open_first_example)
        self.details.inspected.connect(self._inspect)
        self.details.compared.connect(self._compare)
        state.tokenizer_changed.connect(self._refresh)
        state.text_changed.connect(self._take_text)
        self._show_current()

    def declared_actions(self) -> Sequence[Action]:
        def has_example() -> bool:
            return self._first_example is not None

        return [
            Action(
                Menu.VIEW, 30, "Open the &Example in Inspect", self._open_first_example, enabled=has_example
            )
        ]

    def offer(self) -> Offer | None:
        if not self.report:
            return None
        return Offer("check", [Choice(each, partial(export_report, self.report)) for each in REPORT_FORMATS])

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue("splitter", self._splitter.saveState())

    def restore_layout(self, settings: QSettings) -> None:
        self._splitter.restoreState(stored_bytes(settings, "splitter"))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def _current(self) -> Result | None:
        return self.model.results.get(self.model.checks[self.list.currentIndex().row()])

    @property
    def _first_example(self) -> Example | None:
        findings = self._current.findings if self._current else ()
        return next((finding.example for finding in findings if finding.example), None)

    def _lay_out(self) -> None:
        self._splitter.addWidget(self.list)
        self._splitter.addWidget(self.details)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([400, 600])
        heading = layouts.row(self.verdict, self.scope, self.again, stretched=[self.scope], spacing=14)
        layouts.column(
            heading, self._splitter, on=self, stretched=[self._splitter], margins=layouts.USUAL_MARGINS
        )

    def _take_text(self) -> None:
        """Looking at an example leaves the report as it is, to come back to."""
        if self.state.text.source != self._example:
            self._text = self.state.text.source
            self._refresh()

    def _refresh(self) -> None:
        tokenizer = self.state.tokenizer
        if tokenizer and self._checked != self._subject(tokenizer):
            self._forget("Checking…")
            if self.isVisible():
                self._run()

    def _subject(self, tokenizer: Tokenizer) -> object:
        return tokenizer.blueprint, judged_settings(tokenizer), self._text

    def _forget(self, verdict: str) -> None:
        self.state.workers.cancel(LANE)
        self.report, self._checked, self._user_chose = None, None, False
        self.model.clear()
        self.again.hide()
        self.scope.clear()
        self.verdict.setText(verdict)
        self._show_current()

    def _run(self) -> None:
        tokenizer, workers = self.state.tokenizer, self.state.workers
        assert tokenizer
        self._forget("Checking…")
        self._checked = self._subject(tokenizer)
        text = self._text[: utf8.character_start(self._text, TEXT_BYTES)]
        own = " and yours" if text == self._text else " and the first megabyte of yours"
        self.scope.setText(f"{tokenizer.name}, on built-in texts{own if text else ''}")
        work = partial(
            run_checks, tokenizer, text, each=lambda result: workers.post(partial(self._add, result))
        )
        workers.run(LANE, work, self._finish, failed=self._fail, cancelled=self._stop, label="Checking")

    def _add(self, result: Result) -> None:
        self.model.add(result)
        self._show_current()

    def _finish(self, report: Report) -> None:
        self.report = report
        self.verdict.setText(report.verdict)
        if not self._user_chose:
            self.list.selectRow([result.status for result in report.results].index(report.status))

    def _fail(self, error: InspectorError) -> None:
        self._stop()
        self.state.failed.emit(error)

    def _stop(self) -> None:
        self.verdict.setText("Stopped")
        self.again.show()
        self._show_current()

    def _choose(self) -> None:
        self._user_chose = True
        self._show_current()

    def _show_current(self) -> None:
        if not self.state.tokenizer:
            self.details.show_message(
                "No tokenizer yet", "Choose one in the toolbar, or drop a model's folder."
            )
        elif self._current:
            self.details.show_result(self._current)
        else:
            title = self.model.checks[self.list.currentIndex().row()].title
            self.details.show_message(
                title, "Checking…" if self.again.isHidden() else "This was not checked."
            )

    def _open_first_example(self) -> None:
        if example := self._first_example:
            self._inspect(example)

    def _inspect(self, example: Example) -> None:
        assert self.state.tokenizer
        self._example = example.source
        if not example.options.items() <= self.state.tokenizer.settings.items():
            self.state.set_options(example.options)
        self.state.asked.emit("Inspect", parts.Example(example.source, example.marked_bytes))

    def _compare(self, example: Example) -> None:
        assert self.state.tokenizer
        self._inspect(example)
        self.state.asked.emit(
            "Compare", (Recipe(self.state.tokenizer.source, example.other_reading, example.options),)
        )
