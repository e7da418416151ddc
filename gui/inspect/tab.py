"""Puts the parts of the Inspect tab together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QPoint, QSettings, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QSplitter, QWidget

from engine import Tokenizer
from engine.inputs import Text
from gui import registry
from gui.actions import Action, Menu
from gui.inspect.details import Details
from gui.inspect.edit_menu import copy_actions, token_edit_actions
from gui.inspect.round_trip import RoundTrip
from gui.inspect.table import TokenTable
from gui.inspect.text_panel import TextPanel
from gui.inspect.tokens_pane import TokensPane
from gui.parts import Example, InputPanel
from gui.settings import stored_bytes
from gui.state import State
from gui.tab import Tab
from gui.widgets import layouts
from gui.widgets.context_menu import pop_up
from gui.widgets.tabs import Tabs

if TYPE_CHECKING:
    from gui.offers import Offer

TITLE, TEXT, BATCH = "Inspect", "Text", "Batch"
PANE_HEIGHT, TABLE_HEIGHT, DETAILS_WIDTH = 220, 146, 340
WHEEL_NOTCH = 120


class InspectTab(Tab):
    painted = Signal(object)
    """Carries an `Encoding`, once, when its tokens are first on screen."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        # This comes before the panels' own answer, so that a panel is on screen when it is activated.
        state.asked.connect(self._come_forward)
        self.panels = Tabs(state, registry.INPUT_PANELS, name="Inputs")
        self.pane, self.table, self.details = TokensPane(state), TokenTable(), Details(state)
        self.view = self.pane.view
        self.status = self.round_trip = RoundTrip(state)
        self.round_trip.setParent(self)
        self.round_trip.hide()
        self._text_panel = cast(TextPanel, self.panels.front)
        self.editor = self._text_panel.editor
        self._awaited: Example | None = None
        self._path: Path | None = None
        self._may_be_batch = False
        """A file was just opened, and the tokenizer that decides this may still be loading."""
        self._heights: dict[int, list[int]] = {}
        self._panel_index = self._wheel_turn = 0
        self._rows, self._columns = QSplitter(Qt.Orientation.Vertical), QSplitter()
        self._lay_out()
        self._connect()

    def declared_actions(self) -> Sequence[Action]:
        state = self.state
        return [
            Action(Menu.FILE, 0, "&New Text", self._start_text, "Ctrl+N"),
            *token_edit_actions(state, self.editor),
            *self._token_actions(),
            *self.pane.declared_actions(),
            Action(Menu.VIEW, 30, "Where the &Round Trip Differs", self.round_trip.show_where),
            Action(Menu.VIEW, 30, "Ne&xt Pane", self._focus_next_pane, "F6"),
            *self._panel.declared_actions(),
        ]

    def reveal(self, subject: object) -> None:
        """`subject` is an `Example`, a range of tokens, or an id whose places to step through."""
        match subject:
            case Example():
                self.panels.bring_forward(TEXT)
                self.state.set_text(Text(subject.source))
                self._awaited = subject
            case range():
                self.state.select(subject)
            case int():
                self.pane.find_bar.find_id(subject)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        return self._panel.take_drop(paths)

    def offer(self) -> "Offer | None":
        # The exporters stay out of the launch.
        from gui.inspect.offer import tokens_offer

        return tokens_offer(self.state, self.view)

    def save_layout(self, settings: QSettings) -> None:
        self._fit_panel(0)
        settings.setValue("rows", self._rows.saveState())
        settings.setValue("columns", self._columns.saveState())
        for part in self.pane, self.details:
            part.save_layout(settings)
        self.panels.save_layouts(settings)

    def restore_layout(self, settings: QSettings) -> None:
        self._rows.restoreState(stored_bytes(settings, "rows"))
        self._columns.restoreState(stored_bytes(settings, "columns"))
        for part in self.pane, self.details:
            part.restore_layout(settings)
        self.panels.restore_layouts(settings)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            # A touchpad turns by much less than a notch at a time.
            self._wheel_turn += event.angleDelta().y()
            notches = int(self._wheel_turn / WHEEL_NOTCH)
            self._wheel_turn -= notches * WHEEL_NOTCH
            self.pane.zoom_by(notches)

    @property
    def _panel(self) -> InputPanel:
        return cast(InputPanel, self.panels.front)

    def _lay_out(self) -> None:
        self.panels.tabBar().setDrawBase(False)
        for widget in self.panels, self.pane, self.table:
            self._rows.addWidget(widget)
        self._rows.setStretchFactor(1, 1)
        self._rows.setCollapsible(1, False)
        self._rows.setSizes([self._natural_height(), 1, TABLE_HEIGHT])
        self._columns.addWidget(self._rows)
        self._columns.addWidget(self.details)
        self._columns.setCollapsible(0, False)
        self._columns.setSizes([3 * DETAILS_WIDTH, DETAILS_WIDTH])
        layouts.column(self._columns, on=self, margins=(10, 6, 8, 2))
        self.setFocusProxy(self.editor)

    def _connect(self) -> None:
        state, table = self.state, self.table
        self.view.painted.connect(self.painted)
        self.pane.zoomed.connect(self.editor.set_zoom)
        self.round_trip.explained.connect(self.pane.explain)
        self.details.vocabulary_button.clicked.connect(self._show_in_vocabulary)
        self.panels.front_changed.connect(self._activate_panel)
        self.panels.actions_changed.connect(self.actions_changed)
        table.selected.connect(lambda tokens: state.select(tokens, table))
        table.hovered.connect(state.set_hover)
        state.hover_changed.connect(lambda: table.set_hover(state.hover))
        state.selection_changed.connect(self._after_selection)
        state.encoding_changed.connect(self._after_encoding)
        state.text_changed.connect(self._after_text)
        for widget in self.view, table:
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(partial(self._show_menu, widget.viewport()))

    def _token_actions(self) -> list[Action]:
        def has_row() -> bool:
            return self.state.selected_id is not None

        jump = Action(
            Menu.VIEW, 30, "Show in the &Vocabulary", self._show_in_vocabulary, "Ctrl+J", enabled=has_row
        )
        return [*copy_actions(self.state), jump]

    def _show_menu(self, area: QWidget, point: QPoint) -> None:
        items = [(action.text, action.trigger, action.is_enabled) for action in self._token_actions()]
        pop_up(self, area.mapToGlobal(point), items)

    def _show_in_vocabulary(self) -> None:
        self.state.asked.emit("Vocabulary", self.state.selected_id)

    def _start_text(self) -> None:
        self.panels.bring_forward(TEXT)
        self.state.set_text(Text(b""))
        self.editor.setFocus()

    def _focus_next_pane(self) -> None:
        """Tab is a character in the editor, so it cannot be the key that leaves it."""
        panes: list[QWidget] = [self.panels, self.view, self.table, self.details]
        focus = self.focusWidget()
        here = next((n for n, pane in enumerate(panes) if focus and pane.isAncestorOf(focus)), 0)
        following = panes[(here + 1) % len(panes)]
        (self._panel if following is self.panels else following).setFocus()

    def _come_forward(self, title: str) -> None:
        if title in self.panels.titles:
            self.state.asked.emit(TITLE, None)

    def _activate_panel(self) -> None:
        self._fit_panel(self.panels.currentIndex())
        self.view.scroll_to_byte(0)
        self.setFocusProxy(self._panel)
        self._panel.activate()
        self.actions_changed.emit()

    def _natural_height(self) -> int:
        return self._panel.sizeHint().height() + self.panels.tabBar().sizeHint().height()

    def _fit_panel(self, index: int) -> None:
        """Each panel keeps the heights that the user gave it. At first, the table gives way to the view."""
        if self.isVisible() and index != self._panel_index:
            self._heights[self._panel_index] = heights = self._rows.sizes()
            above = min(self._natural_height(), sum(heights) // 2)
            below = max(0, min(TABLE_HEIGHT, sum(heights) - above - PANE_HEIGHT))
            self._rows.setSizes(self._heights.get(index, [above, sum(heights) - above - below, below]))
        self._panel_index = index

    def _after_selection(self, origin: object) -> None:
        if origin is not self.table:
            self.table.set_selection(self.state.selection)

    def _after_text(self) -> None:
        if self._panel.shows_text:
            self._panel.activate()
        else:
            self.panels.bring_forward(TEXT)
        path, self._awaited = self.state.text.path, None
        if path != self._path or (self._panel is self._text_panel and not self._text_panel.was_typed):
            self._path, self._may_be_batch = path, path is not None
            self.view.scroll_to_byte(0)

    def _after_encoding(self) -> None:
        state, encoding = self.state, self.state.encoding
        self.table.set_encoding(encoding)
        if encoding is None or encoding.provisional or not state.tokenizer:
            return
        if self._panel is self._text_panel:
            self._follow_editor()
        # An example may be encoded twice, if its tokenizer is still loading.
        if self._awaited and (marked := self._awaited.marked_bytes) and state.input is state.text:
            state.select(encoding.tokens_in(marked.start, marked.stop), source_bytes=marked)
        if not (state.workers.busy("load") or state.workers.busy("options")):
            was_opened, self._may_be_batch, self._awaited = self._may_be_batch, False, None
            if was_opened and BATCH in self.panels.titles and _is_batch(state.tokenizer, state.text):
                self.panels.bring_forward(BATCH)

    def _follow_editor(self) -> None:
        """Show the tokens of what was just typed, or of what is selected there."""
        if self.editor.selected_bytes:
            self._text_panel.send_selection()
        elif self._text_panel.was_typed and (encoding := self.state.encoding) and encoding.aligned:
            self.view.reveal_byte(self.editor.caret)
            self.table.reveal(min(encoding.tokens_in(self.editor.caret, 0).start, len(encoding) - 1))


def _is_batch(tokenizer: Tokenizer, text: Text) -> bool:
    from engine.batch import is_batch_by_default

    return not text.truncated and is_batch_by_default(tokenizer, text.source)
