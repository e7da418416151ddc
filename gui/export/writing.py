"""Every write from the window: in a worker, with progress and cancel, and asking before it overwrites."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMainWindow, QMessageBox, QWidget

from engine import InspectorError
from engine.export.atomic import AlreadyExists
from gui.state import State
from gui.widgets import plain

CONFIRMATION_MS = 6000


def write(state: State, window: QWidget, path: Path, work: Callable[[bool], object]) -> None:
    """`work` writes to `path`, and is told whether it may overwrite."""

    def start(overwrite: bool) -> None:
        lane = state.workers.free_lane("write")
        state.workers.run(lane, partial(work, overwrite), confirm, failed=fail, label=f"Writing {path.name}")

    def confirm(_: object) -> None:
        if isinstance(window, QMainWindow):
            window.statusBar().showMessage(f"Wrote {path}", CONFIRMATION_MS)

    def fail(error: InspectorError) -> None:
        if isinstance(error, AlreadyExists):
            _ask_to_replace(window, error, partial(start, True))
        else:
            state.failed.emit(error)

    start(False)


def _ask_to_replace(window: QWidget, error: AlreadyExists, replace: Callable[[], object]) -> None:
    cancel = QMessageBox.StandardButton.Cancel
    box = plain.message_box(window, str(error), icon=QMessageBox.Icon.Warning, buttons=cancel)
    box.addButton("&Replace", QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: replace())
    box.setDefaultButton(cancel)
    box.open()
