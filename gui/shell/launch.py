"""From the command's arguments to a running window, and back to an exit status."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QTemporaryDir, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

import resources
from engine.folders import APP
from engine.version import VERSION
from engine.waiting import insist_on_exit
from gui.main_window import TITLE, MainWindow
from gui.settings import open_settings
from gui.shell import diagnostics
from gui.shell.appearance import restore_appearance
from gui.state import State


class Application(QApplication):
    asked_to_open = Signal(object)
    """A list of paths. macOS delivers what is opened from Finder or the Dock this way."""

    def __init__(self) -> None:
        # macOS also delivers the command's arguments as files to open, unless Qt knows them for such.
        super().__init__(sys.argv if sys.platform == "darwin" else sys.argv[:1])
        self._arrived: list[Path] = []
        self.setApplicationName(TITLE)
        self.setApplicationVersion(VERSION)
        self.setDesktopFileName(APP)
        self.setWindowIcon(QIcon(str(resources.FOLDER / "icon.svg")))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            # Files that are dropped together arrive one by one, and each would supersede the last.
            if not self._arrived:
                QTimer.singleShot(0, self, self._hand_over)
            self._arrived.append(Path(event.file()))
            return True
        return super().event(event)

    def _hand_over(self) -> None:
        paths, self._arrived = self._arrived, []
        self.asked_to_open.emit(paths)


def run(paths: Sequence[Path], source: str) -> int:
    app = Application()
    diagnostics.log(f"Started version {VERSION} on {app.platformName()}")
    try:
        window = _make_window(app, open_settings())
        diagnostics.survive_exceptions(window, window.state)
        return _run(app, window, paths, source)
    except Exception as error:
        # After a double-click there is no terminal, so only the log can say why no window came.
        diagnostics.log_error(error)
        raise


def run_self_test(paths: Sequence[Path], source: str) -> int:
    from gui.shell.self_test import SelfTest

    app, scratch = Application(), QTemporaryDir()
    window = _make_window(app, open_settings(Path(scratch.path())))
    SelfTest(window)
    try:
        return _run(app, window, paths, source)
    finally:
        scratch.remove()


def _make_window(app: Application, settings: QSettings) -> MainWindow:
    restore_appearance(settings)
    window = MainWindow(State(), settings)
    app.asked_to_open.connect(window.open_paths)
    return window


def _run(app: Application, window: MainWindow, paths: Sequence[Path], source: str) -> int:
    status = 1
    try:
        window.start(paths, source)
        window.show()
        # What exists by now lives as long as the app, so no collection need ever look at it.
        gc.freeze()
        gc.enable()
        status = app.exec()
    finally:
        window.close()
        insist_on_exit(status)
        window.state.workers.shut_down()
    return status
