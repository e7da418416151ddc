"""Controls for a tokenizer's options, built from nothing but their data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QCompleter,
    QLineEdit,
    QSpinBox,
    QToolButton,
    QWidget,
)

from engine import Option, Tokenizer
from engine.options import COMMON_OPTIONS, Value
from gui.widgets import layouts, plain
from gui.widgets.flow import FlowLayout

MAX_FIELD_CHARACTERS = 20
READING_HELP = "These files can be read in several ways, and the ways can give different ids."
SEGMENT_STYLE = """
    QToolButton { padding: 3px 10px; border: 1px solid palette(mid); background: palette(button); }
    QToolButton:checked { background: palette(highlight); color: palette(highlighted-text); }
    QToolButton:focus { border-color: palette(text); }
"""
Choose = Callable[[Value], None]


@dataclass(frozen=True)
class Control:
    widget: QWidget
    show_value: Callable[[Value], object]


class OptionControls(QWidget):
    chosen = Signal(object)
    """The user changed an option: a mapping for `with_options`. The owner answers with `show_options`."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Options")
        self._flow = FlowLayout(self)
        self._options: dict[str, Option] = {}
        self._rows: list[QWidget] = []
        self.controls: dict[str, Control] = {}

    @property
    def mode(self) -> Option | None:
        return next((each for each in self._options.values() if each.is_mode and each.enabled), None)

    def show_options(self, options: Sequence[Option]) -> None:
        if list(map(_shape, options)) != list(map(_shape, self._options.values())):
            self._rebuild(options)
        self._options = {option.name: option for option in options}
        for option, row in zip(options, self._rows, strict=True):
            row.setEnabled(option.enabled)
            row.setVisible(option.enabled or option.name in COMMON_OPTIONS)
            row.setToolTip(plain.tooltip(option.help))
            control = self.controls[option.name]
            control.widget.setAccessibleDescription(option.help)
            with QSignalBlocker(control.widget):
                control.show_value(option.value)

    def switch_mode(self) -> None:
        if mode := self.mode:
            values: list[Value] = list(mode.choices) or [False, True]
            self._choose(mode.name, values[(values.index(mode.value) + 1) % len(values)])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            # A style sheet keeps the colours of the palette that it was set under.
            for control in self.controls.values():
                control.widget.setStyleSheet(control.widget.styleSheet())

    def _choose(self, name: str, value: Value) -> None:
        if value != self._options[name].value:
            self._options[name] = replace(self._options[name], chosen=value)
            self.chosen.emit({name: value})

    def _rebuild(self, options: Sequence[Option]) -> None:
        focused = [name for name, control in self.controls.items() if control.widget.hasFocus()]
        # A field that loses the focus would offer its half-typed text to the next tokenizer.
        with QSignalBlocker(self):
            for row in self._rows:
                row.hide()
                self._flow.removeWidget(row)
                row.deleteLater()
        self.controls = {each.name: _control(each, partial(self._choose, each.name)) for each in options}
        self._rows = [_labelled(option, self.controls[option.name].widget) for option in options]
        for row in self._rows:
            self._flow.addWidget(row)
        for name in self.controls.keys() & focused:
            self.controls[name].widget.setFocus()


def with_reading(tokenizer: Tokenizer) -> list[Option]:
    """Its options, after one called "reading" if there is a choice of those."""
    reading = Option("reading", "Read as", READING_HELP, tokenizer.reading, tokenizer.readings)
    return [reading, *tokenizer.options] if len(tokenizer.readings) > 1 else list(tokenizer.options)


def _shape(option: Option) -> Option:
    """What a control cannot change once it is built."""
    return replace(option, chosen=None, enabled=True, help="", default=type(option.default)())


def _labelled(option: Option, widget: QWidget) -> QWidget:
    widget.setAccessibleName(option.label)
    names_itself = isinstance(option.default, bool) or option.is_mode
    parts = [widget] if names_itself else [plain.label(option.label), widget]
    layouts.row(*parts, on=(row := QWidget()))
    return row


def _control(option: Option, choose: Choose) -> Control:
    match option.default:
        case bool():
            return _check_box(option, choose)
        case int():
            return _spin_box(option, choose)
        case str() if option.is_mode:
            return _segments(option, choose)
        case str() if option.choices:
            return _combo_box(option, choose)
    return _field(option, choose)


def _check_box(option: Option, choose: Choose) -> Control:
    box = QCheckBox(plain.caption(option.label))
    box.toggled.connect(choose)
    return Control(box, lambda value: box.setChecked(bool(value)))


def _spin_box(option: Option, choose: Choose) -> Control:
    numbers = option.choices if isinstance(option.choices, range) else range(2**31)
    box = QSpinBox(minimum=numbers[0], maximum=numbers[-1], singleStep=numbers.step)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(choose)
    return Control(box, lambda value: box.setValue(int(str(value))))


def _segments(option: Option, choose: Choose) -> Control:
    switch = QWidget(styleSheet=SEGMENT_STYLE)
    layout, group = layouts.row(on=switch, spacing=0), QButtonGroup(switch)
    choices = list(map(str, option.choices))
    for index, choice in enumerate(choices):
        label = option.choice_labels.get(choice, choice.capitalize())
        button = plain.named(QToolButton(), f"{option.label}: {label}")
        button.setText(plain.caption(label))
        button.setCheckable(True)
        group.addButton(button, index)
        layout.addWidget(button)
    group.idClicked.connect(lambda index: choose(choices[index]))

    def show_value(value: Value) -> None:
        button = group.button(choices.index(str(value)))
        button.setChecked(True)
        switch.setFocusProxy(button)

    return Control(switch, show_value)


def _combo_box(option: Option, choose: Choose) -> Control:
    captions = {str(choice): _choice_caption(option, str(choice)) for choice in option.choices}
    values = {caption: choice for choice, caption in captions.items()}
    box = QComboBox(editable=option.open_ended, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    box.addItems(list(values))
    box.setMaxVisibleItems(20)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(min(max(map(len, values)), MAX_FIELD_CHARACTERS) * 3 // 4 + 1)
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)

    def commit() -> None:
        choose(values.get(box.currentText(), box.currentText()))

    def show_value(value: Value) -> None:
        caption = captions.get(str(value), str(value))
        box.setCurrentIndex(box.findText(caption))
        if field := box.lineEdit():
            field.setText(caption)
            field.setCursorPosition(0)

    box.activated.connect(commit)
    if (field := box.lineEdit()) and (completer := box.completer()):
        field.editingFinished.connect(commit)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
    return Control(box, show_value)


def _choice_caption(option: Option, choice: str) -> str:
    label = option.choice_labels.get(choice, choice)
    return label if choice.casefold() in label.casefold() else f"{label} ({choice})"


def _field(option: Option, choose: Choose) -> Control:
    """For any text, or a list of words."""
    field = QLineEdit(placeholderText="none")
    field.setFixedWidth(field.fontMetrics().averageCharWidth() * MAX_FIELD_CHARACTERS)
    field.editingFinished.connect(lambda: choose(option.choose(field.text()).value))
    return Control(
        field, lambda value: field.setText(" ".join(value) if isinstance(value, tuple) else str(value))
    )
