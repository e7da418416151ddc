"""`--self-test`: proof that this installation gets from a text to painted tokens."""

import sys
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from engine import Encoding
from gui.inspect.tab import InspectTab
from gui.main_window import MainWindow
from gui.widgets.banner import Message, Severity

TIME_LIMIT_SECONDS = 300
OPENING_LANES = "identify", "read", "load", "options", "encode"
PASSED, FAILED, BAD_INPUT = 0, 1, 2


class SelfTest(QObject):
    """Ends the event loop at the first success or failure."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._state = window.state
        self._painted: Encoding | None = None
        self._ended = False
        assert isinstance(window.tabs.front, InspectTab)
        window.tabs.front.painted.connect(self._after_paint)
        # Queued, because all lanes can be idle for a moment while one piece of work starts the next.
        window.state.workers.changed.connect(self._check, Qt.ConnectionType.QueuedConnection)
        window.state.failed.connect(lambda error: self._end(BAD_INPUT, str(error)))
        window.opener.reported.connect(self._after_report)
        sys.excepthook = self._after_bug
        QTimer.singleShot(TIME_LIMIT_SECONDS * 1000, self, self._give_up)

    def _after_paint(self, encoding: Encoding) -> None:
        self._painted = encoding
        self._check()

    def _check(self) -> None:
        is_final = self._painted is self._state.encoding and not any(
            map(self._state.workers.busy, OPENING_LANES)
        )
        if self._painted is not None and is_final:
            self._end(PASSED, f"{len(self._painted)} tokens")

    def _after_report(self, message: Message) -> None:
        if message.severity is Severity.ERROR:
            self._end(BAD_INPUT, message.text)

    def _after_bug(
        self, kind: type[BaseException], error: BaseException, frames: TracebackType | None
    ) -> None:
        sys.__excepthook__(kind, error, frames)
        self._end(FAILED, f"The self-test met an unexpected {kind.__name__}.")

    def _give_up(self) -> None:
        self._end(FAILED, f"No tokens were painted in {TIME_LIMIT_SECONDS} seconds.")

    def _end(self, status: int, message: str) -> None:
        if not self._ended:
            self._ended = True
            print(message, file=sys.stderr if status else sys.stdout, flush=True)
            # This also works before the event loop has begun, which a plain `exit` does not.
            QTimer.singleShot(0, self, lambda: QApplication.exit(status))
