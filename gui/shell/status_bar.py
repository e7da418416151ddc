"""The status bar: the library behind the ids, work in progress, and the text's encoding."""

from time import monotonic

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar, QWidget

from gui.state import State
from gui.widgets import layouts, plain
from gui.widgets.progress import ProgressBar
from gui.workers import Request

SHOWN_AFTER_SECONDS = 0.15
"""Quicker work is never shown, or the bar would flicker with every keystroke."""


class StatusBar(QStatusBar):
    def __init__(self, state: State) -> None:
        super().__init__(sizeGripEnabled=False)
        self._state = state
        self.library = plain.ElidedLabel()
        self.progress = Progress(state)
        self.charset = plain.flat_button("", "Encoding of the text")
        self.charset.setToolTip("Click to read the file in another encoding.")
        self._tab_status: QWidget | None = None
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.library, 1)
        self.addPermanentWidget(self.progress)
        self.addPermanentWidget(self.charset)
        self.progress.hide()
        state.tokenizer_changed.connect(self._show_library)
        state.text_changed.connect(self._show_charset)
        self._show_charset()

    def show_tab_status(self, widget: QWidget | None) -> None:
        if self._tab_status:
            self.removeWidget(self._tab_status)
        self._tab_status = widget
        if widget:
            self.addPermanentWidget(widget)
            widget.show()

    def _show_library(self) -> None:
        if tokenizer := self._state.tokenizer:
            self.library.setText(f"Read by {tokenizer.blueprint.library}")

    def _show_charset(self) -> None:
        text = self._state.text
        self.charset.setText(plain.caption(text.charset.upper()))
        # Only a file has an encoding.
        self.charset.setVisible(text.path is not None)


class Progress(QWidget):
    """The newest labelled work that has run for a while, with a button that cancels it."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._workers = state.workers
        self.label = plain.ElidedLabel()
        self.label.setMaximumWidth(360)
        self.bar = ProgressBar("Progress")
        self.bar.setFixedSize(140, 12)
        self.cancel_button = plain.flat_button("Cancel", "Cancel this work")
        self.cancel_button.clicked.connect(self.cancel)
        layouts.row(self.label, self.bar, self.cancel_button, on=self)
        self._timer = QTimer(self, singleShot=True, interval=round(SHOWN_AFTER_SECONDS * 1000 / 3))
        self._timer.timeout.connect(self._refresh)
        self._workers.changed.connect(self._refresh)

    @property
    def request(self) -> Request | None:
        due = (each for each in self._labelled() if monotonic() - each.began >= SHOWN_AFTER_SECONDS)
        return max(due, key=lambda request: request.began, default=None)

    def cancel(self) -> None:
        if request := self.request:
            self._workers.cancel(request.lane)

    def _labelled(self) -> list[Request]:
        return [request for request in self._workers.running if request.label]

    def _refresh(self) -> None:
        if request := self.request:
            self.label.setText(f"{request.label}…")
            self.bar.show_progress(*request.progress)
        self.setVisible(request is not None)
        if self._labelled():
            self._timer.start()
