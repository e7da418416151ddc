"""Says, unasked, when the other readings of the open tokenizer give other ids for the text."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from engine import Tokenizer
from engine.inputs import Text
from engine.options import COMMON_OPTIONS
from gui.settings import Recipe
from gui.state import State
from gui.widgets.banner import Message, Severity

if TYPE_CHECKING:
    from engine.compare.readings import SecondOpinion

TITLE = "Compare"
LANE = "other readings"
PAUSE_MS = 700
"""Nothing is asked until the user has stopped typing for this long."""
IDLE_MS = 120_000
"""After this long without a question, the other readings give their memory back."""


def reread(tokenizer: Tokenizer, reading: str) -> Recipe:
    """The same files in another reading. Readings differ in their defaults, which must not pass for more."""
    recipe = Recipe.of(tokenizer)
    common = {name: tokenizer.settings[name] for name in COMMON_OPTIONS}
    return replace(recipe, reading=reading, options={**recipe.options, **common})


class ReadingsNotice(QObject):
    changed = Signal(object)
    """Carries the `Message` to show, or None."""

    def __init__(self, parent: QObject, state: State, is_wanted: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._state, self._is_wanted = state, is_wanted
        self._opinion: SecondOpinion | None = None
        self._is_shown = False
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._idle = QTimer(self, singleShot=True, interval=IDLE_MS)
        self._pause.timeout.connect(self._ask)
        self._idle.timeout.connect(self._let_go)
        state.tokenizer_changed.connect(self._follow_tokenizer)
        state.input_changed.connect(self.reconsider)

    def reconsider(self) -> None:
        if self._is_shown:
            self._is_shown = False
            self.changed.emit(None)
        self._pause.start()

    def _follow_tokenizer(self) -> None:
        if self._opinion and self._state.tokenizer and self._opinion.files is not self._state.tokenizer.files:
            self._let_go()
        self.reconsider()

    def _ask(self) -> None:
        state, tokenizer, text = self._state, self._state.tokenizer, self._state.text
        if not tokenizer or len(tokenizer.readings) < 2 or state.input is not text or not self._is_wanted():
            return
        # Cancelling the question before would end the host, perhaps in the middle of loading.
        if state.is_encoding or state.workers.busy(LANE):
            self._pause.start()
            return
        self._idle.start()
        # Whatever goes wrong, the user did not ask, and is not troubled with it.
        state.workers.run(
            LANE,
            partial(self._dissenters, tokenizer, text),
            partial(self._answer, tokenizer, text),
            failed=lambda _: None,
        )

    def _dissenters(self, tokenizer: Tokenizer, text: Text) -> tuple[str, ...]:
        """For a worker, which also pays for the import."""
        from engine.compare.readings import SecondOpinion

        if not (opinion := self._opinion) or opinion.files is not tokenizer.files:
            self._opinion = opinion = SecondOpinion(tokenizer.files)
        return opinion.dissenters(tokenizer, text.source)

    def _answer(self, tokenizer: Tokenizer, text: Text, readings: tuple[str, ...]) -> None:
        state = self._state
        if readings and state.tokenizer is tokenizer and state.input is text and self._is_wanted():
            compare = partial(state.asked.emit, TITLE, tuple(reread(tokenizer, name) for name in readings))
            others = f"{' and '.join(readings)} give{'s' * (len(readings) == 1)}"
            words = f"Readings disagree on this text: {others} other ids than {tokenizer.reading}."
            self._is_shown = True
            self.changed.emit(Message(words, Severity.WARNING, {TITLE: compare}, compare))

    def _let_go(self) -> None:
        self._state.workers.cancel(LANE)
        if opinion := self._opinion:
            self._opinion = None
            opinion.close()
