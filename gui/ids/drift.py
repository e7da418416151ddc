"""Says whether the decoded text encodes to the same ids, and steps through the places where it does not."""

from bisect import bisect_left, bisect_right
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.pasted import Decoded
from engine.pasted.drift import Drift
from engine.pasted.review import count_places, describe_drift, marked_tokens
from gui.state import State
from gui.widgets import layouts, plain


class DriftBar(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self._decoded: Decoded | None = None
        self.verdict = plain.ElidedLabel()
        self.previous = plain.flat_button("Previous", "Previous drift (Shift+F8)")
        self.next = plain.flat_button("Next", "Next drift (F8)")
        layouts.row(self.verdict, self.previous, self.next, on=self, stretched=[self.verdict])
        self.previous.clicked.connect(partial(self.step, -1))
        self.next.clicked.connect(partial(self.step, 1))

    def has_places(self) -> bool:
        return bool(self._decoded and self._decoded.drifts)

    def show_decoded(self, decoded: Decoded | None) -> None:
        self._decoded = decoded
        self.verdict.say(_verdict(decoded))
        for button in self.previous, self.next:
            button.setEnabled(self.has_places())

    def step(self, direction: int) -> None:
        """To the nearest place after or before the selection, around the ends."""
        if not (decoded := self._decoded) or not (drifts := decoded.drifts):
            return

        def start_of(drift: Drift) -> int:
            return marked_tokens(drift, len(decoded)).start

        here = self._state.selection.start if self._state.selection else -1
        if direction > 0:
            index = bisect_right(drifts, here, key=start_of) % len(drifts)
        else:
            index = (bisect_left(drifts, here, key=start_of) - 1) % len(drifts)
        self._state.select(marked_tokens(drifts[index], len(decoded)), self)
        change = describe_drift(drifts[index], decoded.listing, decoded.vocabulary)
        self.verdict.say(f"Drift {index + 1:,} of {len(drifts):,}: {change}")


def _verdict(decoded: Decoded | None) -> str:
    if not decoded:
        return "Drift is where the decoded text encodes to other ids than were pasted."
    if decoded.provisional:
        return "Looking for drift…"
    if decoded.drifts is None:
        return "Drift was not looked for."
    if decoded.drifts:
        return f"Drift in {count_places(decoded.drifts)}, underlined below."
    return "No drift: the decoded text encodes to the same ids."
