"""The tokenizers that a corpus is counted with: the toolbar's, and any that the user adds."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from engine import InspectorError, Tokenizer
from engine.corpus.labels import labels_of
from gui.settings import Recipe
from gui.state import State
from gui.theme import theme_of
from gui.widgets import layouts, plain
from gui.widgets.banner import Message, Severity
from gui.widgets.flow import FlowLayout
from gui.widgets.permissions import remedies
from gui.widgets.picker import Picker

MAX_TOKENIZERS = 6
LONGEST_LABEL_PIXELS = 260


class Roster(QWidget):
    changed = Signal()
    reported = Signal(object)
    """A `Message` about a tokenizer that was not added."""

    def __init__(self, state: State) -> None:
        super().__init__(accessibleName="Tokenizers to count with")
        self._state = state
        self.tokenizers: list[Tokenizer] = []
        self._following: Tokenizer | None = None
        """The one that the toolbar's next tokenizer replaces."""
        self._loading: list[Recipe] = []
        self._totals: Sequence[int] = ()
        self.chips: list[Chip] = []
        self.add_button = QPushButton("+ T&okenizer…")
        self.add_button.clicked.connect(self.pick)
        self.keep_button = QPushButton("&Keep This One")
        self.keep_button.clicked.connect(self._keep)
        self.keep_button.setToolTip("Keep the toolbar's tokenizer here as it is, to compare another with it.")
        self._flow = FlowLayout(strip := QWidget())
        row = layouts.row(strip, on=self, stretched=[strip])
        for button in self.keep_button, self.add_button:
            row.addWidget(button, alignment=Qt.AlignmentFlag.AlignTop)
        state.tokenizer_changed.connect(self._follow_toolbar)
        self._follow_toolbar()

    @property
    def added(self) -> list[Recipe]:
        """What to add at the next launch, when the toolbar brings its own."""
        own = self._state.tokenizer and Recipe.of(self._state.tokenizer)
        return [recipe for recipe in (*map(Recipe.of, self.tokenizers), *self._loading) if recipe != own]

    def pick(self) -> None:
        picker = Picker(self, self._state.workers)
        picker.picked.connect(self.add)
        picker.open()

    def add(self, recipe: Recipe) -> None:
        workers = self._state.workers
        self._loading.append(recipe)
        workers.run(
            workers.free_lane("corpus load"),
            lambda: recipe.load().prepared(),
            partial(self._adopt, recipe),
            failed=partial(self._refuse, recipe),
            cancelled=partial(self._loading.remove, recipe),
            label=f"Loading {recipe.title}",
        )

    def show_totals(self, totals: Sequence[int]) -> None:
        self._totals = totals
        self._rebuild()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._rebuild()

    def _follow_toolbar(self) -> None:
        if not (tokenizer := self._state.tokenizer):
            self._rebuild()
        elif tokenizer in self.tokenizers:
            # An example was opened with it. The one before stays, so nothing has to be counted again.
            self._following = tokenizer
            self._rebuild()
        else:
            others = [other for other in self.tokenizers if other is not self._following]
            place = self.tokenizers.index(self._following) if self._following else 0
            self._following = tokenizer
            self._set([*others[:place], tokenizer, *others[place:]])

    def _keep(self) -> None:
        self._following = None
        self._rebuild()

    def _adopt(self, recipe: Recipe, tokenizer: Tokenizer) -> None:
        self._loading.remove(recipe)
        if len(self.tokenizers) < MAX_TOKENIZERS:
            self._set([*self.tokenizers, tokenizer])
        else:
            full = (
                f"{tokenizer.name} was not added: at most {MAX_TOKENIZERS} are counted at once. Remove one."
            )
            self.reported.emit(Message(full, Severity.WARNING))

    def _refuse(self, recipe: Recipe, error: InspectorError) -> None:
        self._loading.remove(recipe)
        buttons = remedies(error, recipe, self.add, self.window(), self._state.workers)
        self.reported.emit(Message(str(error), Severity.ERROR, buttons))

    def _remove(self, tokenizer: Tokenizer) -> None:
        if tokenizer is self._following:
            self._following = None
        self._set([other for other in self.tokenizers if other is not tokenizer])
        self.add_button.setFocus()

    def _set(self, tokenizers: list[Tokenizer]) -> None:
        self.tokenizers = tokenizers
        self.show_totals(())
        self.changed.emit()

    def _rebuild(self) -> None:
        for chip in self.chips:
            self._flow.removeWidget(chip)
            chip.hide()
            chip.deleteLater()
        self.chips = []
        for index, label in enumerate(labels_of(self.tokenizers)):
            total = self._totals[index] if self._totals else None
            self.chips.append(chip := Chip(label, theme_of(self.palette()).band(index), total))
            chip.remove_button.setVisible(len(self.tokenizers) > 1)
            chip.remove_button.clicked.connect(partial(self._remove, self.tokenizers[index]))
            self._flow.addWidget(chip)
            chip.show()
        self._flow.invalidate()
        for pair in pairwise(
            (self.keep_button, self.add_button, *(chip.remove_button for chip in self.chips))
        ):
            self.setTabOrder(*pair)
        has_room = len(self.tokenizers) < MAX_TOKENIZERS
        self.add_button.setEnabled(has_room)
        self.keep_button.setEnabled(has_room and self._following is not None)


class Chip(QFrame):
    def __init__(self, label: str, colour: QColor, total: int | None) -> None:
        super().__init__()
        self.setAccessibleName(label)
        self.setAutoFillBackground(True)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setToolTip(plain.tooltip(label))
        swatch, name = plain.label("■"), plain.ElidedLabel(label)
        swatch.setStyleSheet(f"color: {colour.name()}")
        name.setMaximumWidth(LONGEST_LABEL_PIXELS)
        self.total = plain.emphasised(plain.label("" if total is None else f"{total:,} tokens"))
        self.remove_button = plain.flat_button("✕", f"Remove {label}")
        layouts.row(swatch, name, self.total, self.remove_button, on=self, margins=(8, 0, 4, 0))
