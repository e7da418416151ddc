"""The status bar's word on whether decoding gives the text back."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QToolButton

from engine import InspectorError
from engine.display import visible_bytes
from engine.round_trip import Departure, first_departure
from gui.state import State
from gui.widgets import plain

PAUSE_MS = 200
"""It waits for a pause in the typing, since decoding takes longer than encoding an edit."""
LARGEST_UNASKED_BYTES = 4_000_000
MEANING = "Whether decoding the ids, less the inserted ones, gives the input back."


class RoundTrip(QToolButton):
    explained = Signal(str)
    """The user asked where the round trip fails, and that place is now selected."""

    def __init__(self, state: State) -> None:
        super().__init__(autoRaise=True)
        self._state = state
        self._departure: Departure | None = None
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._check)
        self.clicked.connect(self.show_where)
        state.encoding_changed.connect(self._refresh)
        self._say("")

    def show_where(self) -> None:
        encoding, departure = self._state.encoding, self._departure
        if encoding is None or departure is None:
            self._check()
            return
        if encoding.source:
            byte_start = min(departure.byte_offset, len(encoding.source) - 1)
            stretch = range(byte_start, byte_start + 1)
            self._state.select(encoding.tokens_in(stretch.start, stretch.stop), self, stretch)
        self.explained.emit(_in_words(departure))

    @property
    def _applies(self) -> bool:
        """Pasted ids have no text to give back, and the rows of a batch are no one text."""
        encoding = self._state.encoding
        return encoding is not None and not encoding.provisional and self._state.input is self._state.text

    def _refresh(self) -> None:
        self._state.workers.cancel("round trip")
        self._pause.stop()
        self._departure, encoding = None, self._state.encoding
        if encoding is None or not self._applies:
            self._say("")
        elif len(encoding.source) > LARGEST_UNASKED_BYTES:
            self._say("check")
        else:
            self._say("…")
            self._pause.start()

    def _check(self) -> None:
        state = self._state
        if state.tokenizer and state.encoding is not None and self._applies and not state.is_encoding:
            self._say("…")
            state.workers.run(
                "round trip",
                partial(first_departure, state.tokenizer, state.encoding),
                self._show,
                failed=self._refuse,
                cancelled=partial(self._say, "check"),
                label="Decoding",
            )

    def _show(self, departure: Departure | None) -> None:
        self._departure = departure
        self._say("differs. Show where" if departure else "exact", _in_words(departure) if departure else "")

    def _refuse(self, error: InspectorError) -> None:
        self._say("cannot decode", str(error))

    def _say(self, verdict: str, reason: str = "") -> None:
        self.setText(verdict and f"Round trip: {verdict}")
        self.setEnabled(bool(verdict))
        self.setToolTip(plain.tooltip(reason or MEANING))


def _in_words(departure: Departure) -> str:
    expected, decoded = (
        f"“{visible_bytes(text)}”" if text else "nothing more"
        for text in (departure.expected, departure.decoded)
    )
    return f"From byte {departure.byte_offset:,}, the input has {expected} and decoding gives {decoded}."
