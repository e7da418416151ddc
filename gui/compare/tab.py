"""The Compare tab: the sides, the input, and the two ways to look at them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QTabWidget

from engine import InspectorError
from engine.compare.report import REPORT_FORMATS, Report
from engine.compare.sides import PastedIds
from engine.loading.environments import Environment, reading_in
from engine.loading.identify import Identified, identify
from gui.actions import Action, Menu
from gui.compare.actions import WantedSide
from gui.compare.changes_page import ChangesPage
from gui.compare.dialogs import EnvironmentDialog, IdsDialog
from gui.compare.notice import reread
from gui.compare.session import Session, Slot
from gui.compare.side_rows import FIRST_NUMBER, SideRows
from gui.compare.tokens_page import TokensPage
from gui.offers import Choice, Offer
from gui.settings import Recipe, recipes_from, recipes_text, stored_bytes
from gui.shell.opener import Opener
from gui.state import State
from gui.tab import Tab
from gui.widgets import layouts, plain
from gui.widgets.banner import Banner, Message, Severity
from gui.widgets.edit_actions import edit_actions
from gui.widgets.permissions import remedies
from gui.widgets.picker import Picker

EXPORTED_DIFFERENCES = 1000


class CompareTab(Tab):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.session = session = Session(self, state)
        self.sides = SideRows(state, session)
        self.banner = Banner("Sides with a problem")
        self.tokens, self.changes = TokensPage(state, session), ChangesPage(state, session)
        self.pages = QTabWidget(documentMode=True)
        self.pages.tabBar().setAccessibleName("What to compare")
        self.pages.addTab(self.tokens, "On this input")
        self.pages.addTab(self.changes, "The tokenizers themselves")
        self.add_tokenizer, self.add_reading = QPushButton("+ Tokenizer…"), QPushButton("+ Reading")
        self.add_ids, self.add_python = QPushButton("+ Ids…"), QPushButton("+ My Environment…")
        self.add_reading.setMenu(QMenu(self.add_reading))
        self._last_python = ""
        self._lay_out()
        self.add_tokenizer.clicked.connect(lambda: self._pick(session.add))
        self.add_ids.clicked.connect(lambda: self._ask_for_ids(session.add))
        self.add_python.clicked.connect(self._ask_for_python)
        self.sides.replacement_wanted.connect(self._replace)
        self.sides.recipe_chosen.connect(self._put)
        session.slots_changed.connect(self._show_slots)
        session.result_changed.connect(self._show_problems)
        self._show_slots()

    def declared_actions(self) -> Sequence[Action]:
        tokens = self.tokens

        def step(text: str, direction: int, keys: str) -> Action:
            return Action(
                Menu.VIEW, 35, text, partial(tokens.step, direction), keys, enabled=lambda: bool(tokens.found)
            )

        return [
            *edit_actions(self.state, tokens.subject.editor, copy=tokens.view.copy),
            step("&Next Difference", 1, "F3; Ctrl+G"),
            step("&Previous Difference", -1, "Shift+F3; Ctrl+Shift+G"),
        ]

    def reveal(self, subject: object) -> None:
        """A tuple of tokenizers or recipes replaces the sides after the first. A `WantedSide` adds one."""
        if isinstance(subject, tuple):
            for slot in self.session.slots[1:]:
                self.session.remove(slot)
            for what in subject:
                self.session.add(what)
            self.pages.setCurrentWidget(self.tokens)
        elif isinstance(subject, WantedSide):
            buttons = {
                WantedSide.TOKENIZER: self.add_tokenizer,
                WantedSide.IDS: self.add_ids,
                WantedSide.PYTHON: self.add_python,
            }
            buttons[subject].click()

    def take_drop(self, paths: Sequence[Path]) -> bool:
        """One tokenizer joins the sides. Several become the sides, even if they are from one folder."""
        self.state.workers.run(
            "identify", lambda: [identify([path]) for path in paths], self._take_identified, label="Opening"
        )
        return True

    def offer(self) -> Offer | None:
        if not (result := self.session.result) or result.found is None:
            return None
        report = Report(list(result.sides.values()), result.found, EXPORTED_DIFFERENCES, result.letters)
        return Offer("comparison", [Choice(format, report.export) for format in REPORT_FORMATS])

    def save_layout(self, settings: QSettings) -> None:
        recipes = [slot.recipe for slot in self.session.slots[1:] if slot.recipe and not slot.error]
        settings.setValue("sides", recipes_text(recipes))
        settings.setValue("python", self._last_python)
        settings.setValue("rows", self.tokens.splitter.saveState())
        settings.setValue("mode", self.tokens.mode.currentText())

    def restore_layout(self, settings: QSettings) -> None:
        self._last_python = str(settings.value("python", ""))
        self.tokens.splitter.restoreState(stored_bytes(settings, "rows"))
        self.tokens.mode.setCurrentText(str(settings.value("mode")))
        self.reveal(tuple(recipes_from(settings.value("sides"))))

    def showEvent(self, event: QShowEvent) -> None:
        self.session.set_watched(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.set_watched(False)

    def _lay_out(self) -> None:
        adders = QHBoxLayout()
        adders.setSpacing(6)
        for button, hint in (
            (self.add_tokenizer, "Compare with another tokenizer"),
            (self.add_reading, "Compare with another way to read the first tokenizer's files"),
            (self.add_ids, "Compare with ids that a server or a program gave"),
            (self.add_python, "Compare with the libraries in a Python of yours"),
        ):
            button.setToolTip(plain.tooltip(hint))
            adders.addWidget(plain.named(button, hint))
        adders.addStretch()
        self.sides.grid.addLayout(adders, 0, 0, 1, FIRST_NUMBER)
        layouts.column(
            self.sides,
            self.banner,
            self.pages,
            on=self,
            stretched=[self.pages],
            margins=layouts.USUAL_MARGINS,
        )
        buttons = self.add_tokenizer, self.add_reading, self.add_ids, self.add_python
        rows = (widget for row in self.sides.rows for widget in (row.picker, row.unfold, row.remove))
        for earlier, later in pairwise((*buttons, *rows)):
            self.setTabOrder(earlier, later)
        self.setFocusProxy(self.tokens)

    def _show_slots(self) -> None:
        lead, menu = self.state.tokenizer, self.add_reading.menu()
        menu.clear()
        for reading in lead.readings if lead else ():
            if lead and reading != lead.reading:
                menu.addAction(plain.caption(reading), partial(self._add_reading, reading))
        for button in self.add_tokenizer, self.add_ids, self.add_python:
            button.setEnabled(bool(lead) and not self.session.is_full)
        self.add_reading.setEnabled(not menu.isEmpty() and not self.session.is_full)
        self._show_problems()

    def _show_problems(self) -> None:
        session, messages = self.session, []
        for slot in session.slots:
            if error := slot.error or (session.result and session.result.failures.get(slot)):
                messages.append(
                    Message(f"{session.letter(slot)}: {error}", Severity.ERROR, self._remedies(slot, error))
                )
        self.banner.show_messages(messages)

    def _remedies(self, slot: Slot, error: InspectorError) -> dict[str, Callable[[], object]]:
        if not slot.error or not slot.recipe:
            return {}
        retry = partial(self._put, slot)
        return remedies(error, slot.recipe, retry, self, self.state.workers) or {
            "Try Again": partial(retry, slot.recipe)
        }

    def _add_reading(self, reading: str) -> None:
        if lead := self.state.tokenizer:
            self.session.add(reread(lead, reading))

    def _pick(self, take: Callable[[Recipe], object]) -> None:
        picker = Picker(self, self.state.workers)
        picker.picked.connect(take)
        picker.open()

    def _ask_for_ids(self, take: Callable[[PastedIds], object]) -> None:
        dialog = IdsDialog(self, self.state.workers)
        dialog.answered.connect(take)
        dialog.open()

    def _ask_for_python(self) -> None:
        dialog = EnvironmentDialog(self, self.state.workers, self._last_python)
        dialog.answered.connect(self._add_environment)
        dialog.open()

    def _add_environment(self, environment: Environment) -> None:
        self._last_python = str(environment.python)
        self._add_reading(reading_in(environment.python))

    def _replace(self, slot: Slot) -> None:
        (self._ask_for_ids if slot.pasted else self._pick)(partial(self._put, slot))

    def _put(self, slot: Slot, what: Recipe | PastedIds) -> None:
        if slot is not self.session.slots[0]:
            self.session.put(slot, what)
        elif isinstance(what, Recipe):
            self._opener.open_tokenizer(what)

    def _take_identified(self, found: list[Identified]) -> None:
        recipes = [Recipe(str(path)) for each in found for path in each.tokenizers]
        if len(recipes) > 1:
            self._opener.open_tokenizer(recipes[0])
            self.reveal(tuple(recipes[1:]))
        elif recipes:
            self.session.add(recipes[0])
        if others := [path for each in found for path in each.texts]:
            self._opener.open_paths(others)

    @property
    def _opener(self) -> Opener:
        """The window's, which opens the first side and the input as it does in any tab."""
        opener = self.window().findChild(Opener)
        assert opener
        return opener
