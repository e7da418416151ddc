"""A row for each side: what it is, its options, and its numbers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise, zip_longest

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine import Tokenizer
from engine.compare.sides import HEADINGS, LETTERS, maker_of
from engine.options import Value
from gui.compare.painting import side_colour
from gui.compare.session import Session, Slot
from gui.settings import Recipe
from gui.state import State
from gui.theme import theme_of
from gui.widgets import plain
from gui.widgets.option_controls import OptionControls, with_reading
from gui.widgets.picker_button import PickerButton
from gui.widgets.tables import RIGHT

FIRST_NUMBER = 4
"""The column of the first of `HEADINGS`."""
NAME_WIDTH = 220


class SideRow(QObject):
    def __init__(self, parent: QWidget, grid: QGridLayout, number: int) -> None:
        super().__init__(parent)
        letter = LETTERS[number]
        self.letter = plain.label(letter)
        self.picker = plain.named(PickerButton(), f"Side {letter}")
        self.picker.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.unfold = plain.flat_button("Options", f"Options of side {letter}")
        self.unfold.setCheckable(True)
        self.unfold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.unfold.setIconSize(QSize(8, 8))
        self.maker = plain.ElidedLabel(muted=True)
        self.maker.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.numbers = [plain.label() for _ in HEADINGS]
        self.remove = plain.flat_button("✕", f"Remove side {letter}")
        self.options = OptionControls()
        self._widgets: list[QWidget] = [self.letter, self.picker, self.unfold, self.maker, *self.numbers]
        # The first side is the open tokenizer, which cannot be removed.
        if number:
            self._widgets.append(self.remove)
        self.remove.setParent(parent)
        self.remove.hide()
        for column, widget in enumerate(self._widgets):
            grid.addWidget(widget, 2 * number + 1, column)
        grid.addWidget(self.options, 2 * number + 2, 1, 1, FIRST_NUMBER + len(HEADINGS))
        for label in self.numbers:
            label.setAlignment(RIGHT)
        self.unfold.toggled.connect(self._fold)

    def show_slot(self, slot: Slot | None) -> None:
        for widget in self._widgets:
            widget.setVisible(slot is not None)
        tokenizer = slot.tokenizer if slot else None
        self.unfold.setEnabled(tokenizer is not None)
        self.unfold.setChecked(self.unfold.isChecked() and slot is not None and not slot.pasted)
        self._fold()
        self.options.setEnabled(tokenizer is not None)
        if tokenizer:
            self._name(tokenizer.name, tokenizer.source)
            self.options.show_options(with_reading(tokenizer))
            controls = (control.widget for control in self.options.controls.values())
            for earlier, later in pairwise((self.unfold, *controls)):
                QWidget.setTabOrder(earlier, later)
            self.maker.say(_described(tokenizer), tokenizer.reading)
        elif slot and slot.pasted:
            self._name(slot.pasted.name)
            self.maker.say(f"read in the vocabulary of {LETTERS[0]}", *slot.pasted.listing.remarks)
        elif slot:
            self._name(slot.recipe.source if slot.recipe else "")
            self.maker.say("not loaded" if slot.error else "loading…")

    def show_numbers(self, texts: tuple[str, ...], round_trip_detail: str = "") -> None:
        for label, (heading, text) in zip(
            self.numbers, zip_longest(HEADINGS, texts, fillvalue=""), strict=True
        ):
            label.setText(text)
            label.setAccessibleName(f"{heading} of side {self.letter.text()}: {text}")
        self.numbers[-1].setToolTip(plain.tooltip(round_trip_detail))

    def _fold(self) -> None:
        is_open = self.unfold.isChecked()
        self.unfold.setArrowType(Qt.ArrowType.DownArrow if is_open else Qt.ArrowType.RightArrow)
        self.options.setVisible(is_open)

    def _name(self, text: str, *more: str) -> None:
        self.picker.setItemText(0, text)
        self.picker.setToolTip(plain.tooltip("\n".join(dict.fromkeys((text, *more)))))


class SideRows(QWidget):
    replacement_wanted = Signal(object)
    """Carries the `Slot` whose button was pressed."""
    recipe_chosen = Signal(object, object)
    """Carries a `Slot` and the `Recipe` that it is to have."""

    def __init__(self, state: State, session: Session) -> None:
        super().__init__(accessibleName="Sides")
        self._state, self._session = state, session
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(2)
        grid.setColumnMinimumWidth(1, NAME_WIDTH)
        grid.setColumnStretch(1, 4)
        grid.setColumnStretch(FIRST_NUMBER - 1, 5)
        for column, heading in enumerate(HEADINGS, FIRST_NUMBER):
            label = plain.label(heading, muted=True)
            grid.addWidget(label, 0, column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom)
        grid.setColumnMinimumWidth(column, self.fontMetrics().horizontalAdvance("differs at byte 000"))
        self.grid = grid
        self.rows = [SideRow(self, grid, number) for number in range(len(LETTERS))]
        for number, row in enumerate(self.rows):
            row.picker.pressed.connect(
                lambda number=number: self.replacement_wanted.emit(session.slots[number])
            )
            row.remove.clicked.connect(lambda _=False, number=number: session.remove(session.slots[number]))
            row.options.chosen.connect(partial(self._choose, number))
        session.slots_changed.connect(self._show_slots)
        session.result_changed.connect(self._show_numbers)
        session.round_trips_changed.connect(self._show_numbers)
        self._show_slots()
        self._colour_letters()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._colour_letters()

    def _colour_letters(self) -> None:
        for letter, row in zip(LETTERS, self.rows, strict=True):
            row.letter.setStyleSheet(
                f"color: {side_colour(theme_of(self.palette()), letter).name()}; font-weight: bold"
            )

    def _choose(self, number: int, values: Mapping[str, Value]) -> None:
        slot = self._session.slots[number]
        if "reading" in values and slot.tokenizer:
            self.recipe_chosen.emit(slot, replace(Recipe.of(slot.tokenizer), reading=str(values["reading"])))
        elif number:
            self._session.set_options(slot, values)
        else:
            self._state.set_options(values)

    def _show_slots(self) -> None:
        slots = self._session.slots
        for number, row in enumerate(self.rows):
            row.show_slot(slots[number] if number < len(slots) else None)

    def _show_numbers(self) -> None:
        session = self._session
        for slot, row in zip(session.slots, self.rows, strict=False):
            counts, trip = session.result and session.result.counts.get(slot), session.round_trips.get(slot)
            texts = (*counts.in_words(), "–" if slot.pasted else str(trip or "…")) if counts else ()
            row.show_numbers(texts, trip.detail if trip else "")


def _described(tokenizer: Tokenizer) -> str:
    changed = (option for option in tokenizer.options if option.enabled and option.value != option.default)
    words = (f"{option.label}: {_value(option.value)}" for option in changed)
    return "  ·  ".join((maker_of(tokenizer), *words))


def _value(value: Value) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return " ".join(value) if isinstance(value, tuple) else str(value)
