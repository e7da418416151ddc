"""The row above the tabs: the tokenizer, its reading and options, and the actions that have a button."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QWidget

from engine.options import Value
from gui.actions import Action, Menu
from gui.state import State
from gui.widgets import plain
from gui.widgets.option_controls import OptionControls, with_reading
from gui.widgets.picker_button import PickerButton

MARGIN = 8


class Toolbar(QWidget):
    reading_chosen = Signal(str)

    def __init__(self, state: State) -> None:
        super().__init__(accessibleName="Toolbar")
        self._state = state
        self.picker = PickerButton()
        self.options = OptionControls()
        self.buttons: dict[Action, QPushButton] = {}
        self._left, self._right = QHBoxLayout(), QHBoxLayout()
        self._left.setSpacing(MARGIN)
        self._left.addWidget(self.picker)
        self._options_wrap = False
        self._grid = QGridLayout(self)
        self._grid.setHorizontalSpacing(12)
        self._grid.setContentsMargins(MARGIN, 6, MARGIN, 6)
        self._grid.addLayout(self._left, 0, 0)
        self._grid.addWidget(self.options, 0, 1)
        self._grid.addLayout(self._right, 0, 2)
        self._grid.setColumnStretch(1, 1)
        self.options.chosen.connect(self._choose)
        state.tokenizer_changed.connect(self._show_tokenizer)
        for signal in state.encoding_changed, state.selection_changed:
            signal.connect(self._enable_buttons)

    def show_actions(self, actions: Sequence[Action]) -> None:
        """What leaves the app, such as an export, stands at the right."""
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.buttons = {action: _button(action) for action in actions if action.toolbar_text}
        for action, button in self.buttons.items():
            (self._right if action.menu is Menu.FILE and action.section else self._left).addWidget(button)
            button.show()
        self._enable_buttons()
        self._arrange()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _show_tokenizer(self) -> None:
        if tokenizer := self._state.tokenizer:
            self.picker.show_tokenizer(tokenizer)
            self.options.show_options(with_reading(tokenizer))
            self._enable_buttons()
            self._arrange()

    def _choose(self, values: Mapping[str, Value]) -> None:
        if "reading" in values:
            self.reading_chosen.emit(values["reading"])
        else:
            self._state.set_options(values)

    def _enable_buttons(self) -> None:
        for action, button in self.buttons.items():
            button.setEnabled(action.is_enabled)

    def _arrange(self) -> None:
        """Options that do not fit between the buttons get the whole width beneath them."""
        row = [self.picker, *self.buttons.values(), self.options]
        wrap = sum(widget.sizeHint().width() + MARGIN for widget in row) + 2 * MARGIN > self.width()
        if wrap != self._options_wrap:
            self._options_wrap = wrap
            self._grid.removeWidget(self.options)
            self._grid.addWidget(self.options, *((1, 0, 1, 3) if wrap else (0, 1, 1, 1)))


def _button(action: Action) -> QPushButton:
    button = QPushButton(action.toolbar_text)
    keys = QKeySequence(action.shortcut).toString(QKeySequence.SequenceFormat.NativeText)
    button.setToolTip(plain.tooltip(action.text.replace("&", "") + (f"  ({keys})" if keys else "")))
    button.clicked.connect(lambda: action.trigger())
    return button
