"""What is being compared, and the work that keeps the result in step with the state."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, QTimer, Signal

from engine import Cancelled, Encoding, InspectorError, Tokenizer
from engine.chat import Chat
from engine.compare import Differences, find_differences, sides
from engine.compare.sides import LETTERS, Counts, PastedIds, RoundTrip, Side
from engine.inputs import Input
from engine.options import Value
from gui.settings import Recipe
from gui.state import State

COMPARING_LANE, ROUND_TRIPS_LANE = "compare", "compare round trips"
LINGER_MS = 200
"""How long a result stays on screen while its successor is on the way, so that typing does not flicker."""


@dataclass(eq=False)
class Slot:
    """One side. The first has the state's tokenizer."""

    lane: str
    recipe: Recipe | None = None
    tokenizer: Tokenizer | None = None
    pasted: PastedIds | None = None
    error: InspectorError | None = None
    """Why `recipe` did not load."""
    encoded: tuple[object, Side] | None = None
    """Its last result, after the input that led to it."""


@dataclass(frozen=True, eq=False)
class Result:
    subject: Input
    letters: str
    """Of those slots that have a side."""
    sides: Mapping[Slot, Side]
    counts: Mapping[Slot, Counts]
    failures: Mapping[Slot, InspectorError]
    found: Differences | None
    """None without the first side and at least one more."""


class Session(QObject):
    slots_changed = Signal()
    result_changed = Signal()
    round_trips_changed = Signal()

    def __init__(self, parent: QObject, state: State) -> None:
        super().__init__(parent)
        self._state, self._workers = state, state.workers
        self.slots = [Slot("", tokenizer=state.tokenizer)]
        self.result: Result | None = None
        self.round_trips: Mapping[Slot, RoundTrip | None] = {}
        self._is_watched = False
        self._expiry = QTimer(self, singleShot=True, interval=LINGER_MS)
        self._expiry.timeout.connect(lambda: self._show(None))
        state.tokenizer_changed.connect(self._follow_tokenizer)
        state.input_changed.connect(self._refresh)
        state.encoding_changed.connect(self._refresh)

    @property
    def is_full(self) -> bool:
        return len(self.slots) == len(LETTERS)

    @property
    def is_working(self) -> bool:
        lanes = (COMPARING_LANE, *(slot.lane for slot in self.slots))
        return self._state.is_encoding or any(map(self._workers.busy, lanes))

    @property
    def subject(self) -> Input:
        """Pasted ids and batches are not for other tokenizers to encode, so there the text stands in."""
        return self._state.input if isinstance(self._state.input, Chat) else self._state.text

    def letter(self, slot: Slot) -> str:
        return LETTERS[self.slots.index(slot)]

    def set_watched(self, watched: bool) -> None:
        """Nothing is compared while nobody looks."""
        self._is_watched = watched
        if not watched or not self.result:
            self._compare()

    def add(self, what: Recipe | Tokenizer | PastedIds) -> None:
        if self.is_full:
            self._state.failed.emit(InspectorError(f"{len(LETTERS)} sides is the most. Remove one first."))
            return
        used = {slot.lane for slot in self.slots}
        lanes = (f"side {number}" for number in count())
        slot = Slot(next(lane for lane in lanes if lane not in used))
        self.slots.append(slot)
        self.put(slot, what)

    def put(self, slot: Slot, what: Recipe | Tokenizer | PastedIds) -> None:
        slot.recipe = slot.tokenizer = slot.pasted = slot.error = slot.encoded = None
        match what:
            case PastedIds():
                slot.pasted = what
            case Recipe():
                slot.recipe = what
                self._load(slot, what.load)
            case Tokenizer():
                slot.recipe = Recipe.of(what)
                self._load(slot, lambda: what)
        self._rearranged()

    def set_options(self, slot: Slot, values: Mapping[str, Value]) -> None:
        assert slot.recipe
        if tokenizer := slot.tokenizer:
            slot.recipe = recipe = replace(slot.recipe, options={**slot.recipe.options, **values})
            self._load(slot, lambda: tokenizer.with_options(**recipe.options))

    def remove(self, slot: Slot) -> None:
        self.slots.remove(slot)
        self._workers.cancel(slot.lane)
        self._rearranged()

    def _load(self, slot: Slot, make: Callable[[], Tokenizer]) -> None:
        assert slot.recipe
        self._workers.run(
            slot.lane,
            lambda: make().prepared(),
            partial(self._adopt, slot),
            failed=partial(self._refuse, slot),
            cancelled=partial(self._refuse, slot, Cancelled()),
            label=f"Loading {slot.recipe.title}",
        )

    def _adopt(self, slot: Slot, tokenizer: Tokenizer) -> None:
        slot.tokenizer, slot.recipe = tokenizer, Recipe.of(tokenizer)
        self.slots_changed.emit()
        self._refresh()

    def _refuse(self, slot: Slot, error: InspectorError) -> None:
        """A tokenizer whose new options are refused stays as it was."""
        if slot.tokenizer:
            slot.recipe = Recipe.of(slot.tokenizer)
            if not isinstance(error, Cancelled):
                self._state.failed.emit(error)
        else:
            slot.error = error
        self.slots_changed.emit()

    def _follow_tokenizer(self) -> None:
        self.slots[0].tokenizer = self._state.tokenizer
        self.slots_changed.emit()
        self._refresh()

    def _rearranged(self) -> None:
        self._show(None)
        self.slots_changed.emit()
        self._compare()

    def _refresh(self) -> None:
        if not self._is_watched:
            self._show(None)
            for slot in self.slots:
                slot.encoded = None
        elif not self._expiry.isActive():
            self._expiry.start()
        self._compare()

    def _compare(self) -> None:
        state, subject, lead = self._state, self.subject, self._state.tokenizer
        if self._workers.busy(COMPARING_LANE) and not self._is_watched:
            self._show(None)
        self._workers.cancel(COMPARING_LANE)
        if not self._is_watched or not lead or state.is_encoding:
            return
        if state.input is subject:
            # The first side failed, or the user cancelled it and would not thank us for another try.
            if state.encoding is None:
                return
            self.slots[0].encoded = subject, Side(lead, state.encoding)
        steps = {
            slot: (self.letter(slot), partial(_side, replace(slot), lead, subject))
            for slot in self.slots
            if slot.tokenizer or slot.pasted
        }
        self._workers.run(COMPARING_LANE, partial(_result, subject, steps), self._show, label="Comparing")

    def _show(self, result: Result | None) -> None:
        self._expiry.stop()
        self._workers.cancel(ROUND_TRIPS_LANE)
        if result is self.result:
            return
        self.result, self.round_trips = result, {}
        if result:
            for slot, side in result.sides.items():
                slot.encoded = result.subject, side
            self._workers.run(
                ROUND_TRIPS_LANE,
                lambda: {slot: sides.round_trip(side) for slot, side in result.sides.items()},
                self._show_round_trips,
            )
        self.result_changed.emit()

    def _show_round_trips(self, round_trips: Mapping[Slot, RoundTrip | None]) -> None:
        self.round_trips = round_trips
        self.round_trips_changed.emit()


def _side(slot: Slot, lead: Tokenizer, subject: Input) -> Side:
    tokenizer, previous = slot.tokenizer or lead, None
    if slot.encoded:
        last_subject, side = slot.encoded
        if side.tokenizer is tokenizer and (last_subject is subject or slot.pasted):
            return side
        previous = side.encoding
    if slot.pasted:
        return slot.pasted.beside(lead)
    return Side(tokenizer, subject.encode(tokenizer, previous))


def _result(subject: Input, steps: Mapping[Slot, tuple[str, Callable[[], Side]]]) -> Result:
    made: dict[Slot, Side] = {}
    failures: dict[Slot, InspectorError] = {}
    for slot, (_, make) in steps.items():
        try:
            made[slot] = make()
        except Cancelled:
            raise
        except InspectorError as error:
            failures[slot] = error
    letters = "".join(steps[slot][0] for slot in made)
    encodings: list[Encoding] = [side.encoding for side in made.values()]
    found = find_differences(encodings) if len(made) > 1 and letters.startswith(LETTERS[0]) else None
    return Result(
        subject, letters, made, {slot: sides.count(side) for slot, side in made.items()}, failures, found
    )
