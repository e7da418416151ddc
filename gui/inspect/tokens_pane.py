"""The token view under its counts, tied to the state, and the commands for how it shows the tokens."""

from functools import partial

from PySide6.QtCore import QSettings, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from gui.actions import Action, Menu
from gui.inspect.counts import Counts
from gui.inspect.find_bar import FindBar
from gui.state import NO_TOKENS, State
from gui.widgets import layouts
from gui.widgets.banner import Banner, Message, Severity
from gui.widgets.tokens import Mode, TokenView

Keys = QKeySequence.StandardKey
ZOOMS = (0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0)
NOTHING_YET = "The tokens of the input appear here."
REFUSED = "The tokens appear here once that problem is solved."
CANCELLED = "The input was not tokenized. Change it, or try again with Tokenizer > Reload."
MODES = tuple(Mode)


class TokensPane(QWidget):
    zoomed = Signal(float)

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.counts, self.find_bar, self.view = Counts(state), FindBar(state), TokenView()
        self.banner = Banner("About the input")
        parts = self.counts, self.find_bar, self.banner, self.view
        layouts.column(*parts, on=self, stretched=[self.view], spacing=4)
        self.view.set_placeholder("Loading the tokenizer…")
        self.counts.stepped.connect(self.find_bar.step_through)
        self.counts.mode.currentIndexChanged.connect(lambda index: self.view.set_mode(MODES[index]))
        self.counts.loss.toggled.connect(self.view.set_loss_shown)
        self.find_bar.closed.connect(self.view.setFocus)
        self.view.selected.connect(lambda tokens: state.select(tokens, self.view))
        self.view.dropped_selected.connect(lambda stretch: state.select(NO_TOKENS, self.view, stretch))
        self.view.hovered.connect(state.set_hover)
        state.encoding_changed.connect(self._show_encoding)
        state.selection_changed.connect(self._show_selection)
        state.hover_changed.connect(lambda: self.view.set_hover(state.hover))
        state.notes_changed.connect(self._underline_notes)

    def declared_actions(self) -> list[Action]:
        loss, find_bar = self.counts.loss, self.find_bar
        return [
            Action(Menu.EDIT, 30, "&Find…", find_bar.open, Keys.Find),
            Action(Menu.EDIT, 30, "Find &Next", partial(find_bar.step, 1), "F3; Ctrl+G"),
            Action(Menu.EDIT, 30, "Find Pre&vious", partial(find_bar.step, -1), "Shift+F3; Ctrl+Shift+G"),
            *(
                Action(
                    Menu.VIEW,
                    20,
                    mode.value,
                    partial(self.counts.mode.setCurrentIndex, index),
                    f"Alt+{index + 1}",
                    checked=partial(self._is_in, mode),
                )
                for index, mode in enumerate(MODES)
            ),
            Action(
                Menu.VIEW,
                25,
                "Loss &Mask",
                loss.toggle,
                "Ctrl+L",
                checked=loss.isChecked,
                enabled=loss.isVisible,
            ),
            Action(Menu.VIEW, 80, "Zoom &In", partial(self.zoom_by, 1), "Ctrl++; Ctrl+="),
            Action(Menu.VIEW, 80, "Zoom &Out", partial(self.zoom_by, -1), "Ctrl+-"),
            Action(Menu.VIEW, 80, "&Actual Size", partial(self._zoom_to, 1.0), "Ctrl+0"),
        ]

    def explain(self, text: str) -> None:
        """Say something about the present encoding, for as long as it is shown."""
        self.banner.show_messages([Message(text)])

    def zoom_by(self, steps: int) -> None:
        self._zoom_to(ZOOMS[max(0, min(ZOOMS.index(self.view.zoom) + steps, len(ZOOMS) - 1))])

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue("mode", self.view.mode.value)
        settings.setValue("zoom", str(self.view.zoom))

    def restore_layout(self, settings: QSettings) -> None:
        self.counts.mode.setCurrentText(str(settings.value("mode")))
        self._zoom_to(next((zoom for zoom in ZOOMS if str(zoom) == settings.value("zoom")), 1.0))

    def _is_in(self, mode: Mode) -> bool:
        return self.view.mode is mode

    def _zoom_to(self, zoom: float) -> None:
        if zoom != self.view.zoom:
            self.view.set_zoom(zoom)
            self.zoomed.emit(zoom)

    def _show_encoding(self) -> None:
        encoding, error = self._state.encoding, self._state.input_error
        self.view.set_placeholder(REFUSED if error else CANCELLED if encoding is None else NOTHING_YET)
        self.view.set_encoding(encoding)
        # Down here, an error that comes and goes with typing does not move the editor.
        self.banner.show_messages([Message(str(error), Severity.ERROR)] if error else [])

    def _show_selection(self, origin: object) -> None:
        tokens, stretch = self._state.selection, self._state.selected_bytes
        self.view.set_selection(tokens, stretch)
        if origin is not self.view:
            self.view.reveal_selection()

    def _underline_notes(self) -> None:
        self.view.set_underlined(
            [tokens for note in self._state.notes for tokens in (note.tokens, *note.further) if tokens]
        )
