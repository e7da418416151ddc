"""Drives the real window with input events, and times each to its finished paint.

`benchmarks.display` runs one scenario of this in a process, and reads a figure from each line.
"""

import json
import sys
import warnings
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from threading import Event, Thread
from time import perf_counter

import psutil
from PySide6.QtCore import QEventLoop, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from gui.app import SWITCH_INTERVAL_SECONDS
from gui.main_window import MainWindow
from gui.settings import open_settings
from gui.shell.launch import Application
from gui.state import State

TYPED = "The quick brown fox jumps over 13 lazy dogs, and types on. "
KEY_PAUSE_SECONDS = 0.05
FRAMES = 60
FRAME_GOAL_MS, STALL_GOAL_MS = 16, 50
CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class Probe:
    def __init__(self, source: str) -> None:
        sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
        self.app = Application()
        self.window = MainWindow(State(), open_settings())
        self.state, self.tab = self.window.state, self.window.tabs.front
        self.painted = None
        self.tab.painted.connect(partial(setattr, self, "painted"))
        self.state.failed.connect(self._give_up)
        self.window.opener.reported.connect(self._give_up)
        self.window.start(source=source)
        self.window.show()
        self.window.activateWindow()
        self.until(lambda: self.painted is not None)
        self.settle()

    def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self.app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def pause(self, seconds: float) -> None:
        QTimer.singleShot(round(seconds * 1000), (loop := QEventLoop()).quit)
        loop.exec()

    def settle(self) -> None:
        self.pause(0.3)
        self.until(lambda: not self.state.workers.running)

    def is_painted(self) -> bool:
        return self.painted is self.state.encoding and not self.state.is_encoding

    def press(self, key: object, modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> None:
        QTest.keyClick(self.window.windowHandle(), key, modifiers)

    def drop(self, path: Path) -> None:
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        with warnings.catch_warnings(action="ignore"):
            event = QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, CONTROL)
        self.app.sendEvent(self.window.windowHandle(), event)

    def milliseconds(self, act: Callable[[], object], done: Callable[[], object] = lambda: True) -> float:
        began = perf_counter()
        act()
        self.until(done)
        self.app.processEvents()
        return (perf_counter() - began) * 1000

    def keystrokes(self) -> list[float]:
        """Types a sentence. Returns the milliseconds from each key until its tokens are painted."""
        times = []
        for character in TYPED:
            times.append(self.milliseconds(partial(self.press, character), self.is_painted))
            self.pause(KEY_PAUSE_SECONDS)
        assert TYPED.encode() in self.state.encoding.source
        return times

    def _give_up(self, problem: object) -> None:
        sys.exit(str(problem))


class Stalls(QTimer):
    """The longest time for which the event loop did not come round."""

    def __init__(self) -> None:
        super().__init__(interval=4, timerType=Qt.TimerType.PreciseTimer)
        self.longest_ms, self._last = 0.0, perf_counter()
        self.timeout.connect(self._tick)
        self.start()

    def _tick(self) -> None:
        self.longest_ms = max(self.longest_ms, (perf_counter() - self._last) * 1000)
        self._last = perf_counter()


class PeakMemory(Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._process, self._done = psutil.Process(), Event()
        self._idle = self._peak = self._process.memory_info().rss
        self.start()

    def run(self) -> None:
        while not self._done.wait(0.01):
            self._peak = max(self._peak, self._process.memory_info().rss)

    def megabytes_above_idle(self) -> float:
        self._done.set()
        return (self._peak - self._idle) / 1e6


def main(scenario: str, source: str, *paths: str) -> None:
    probe = Probe(source)
    try:
        for figure in resolve_name(scenario)(probe, *map(Path, paths)):
            print(json.dumps(asdict(figure)), flush=True)
    finally:
        probe.state.workers.shut_down()


if __name__ == "__main__":
    main(*sys.argv[1:])
