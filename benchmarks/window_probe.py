"""Drives the real window with input events, and times each to its finished paint.

`benchmarks.window` runs one scenario of this in a process, and reads a figure from each line.
"""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from statistics import quantiles
from threading import Event, Thread
from time import perf_counter

import psutil
from PySide6.QtCore import QEventLoop, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest

from benchmarks.figures import Figure
from engine.inputs import Text
from gui.app import SWITCH_INTERVAL_SECONDS
from gui.main_window import MainWindow
from gui.settings import open_settings
from gui.shell.launch import Application
from gui.state import State

KEYSTROKE_GOALS_MS = {"1 KB": (1_000, 16), "100 KB": (100_000, 30), "1 MB": (1_000_000, 50)}
TYPED = "The quick brown fox jumps over 13 lazy dogs, and types on. "
KEY_PAUSE_SECONDS = 0.05
FRAMES = 60
FRAME_GOAL_MS, STALL_GOAL_MS, CANCEL_GOAL_MS = 16, 50, 200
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


def typing(probe: Probe, path: Path) -> Iterator[Figure]:
    editor = probe.tab.editor
    for name, (size, goal) in KEYSTROKE_GOALS_MS.items():
        with path.open("rb") as file:
            source = file.read(size).decode(errors="ignore").encode()
        probe.state.set_text(Text(source))
        probe.settle()
        middle = source.find(b" ", size // 2)
        editor.select_bytes(middle, middle)
        editor.reveal(middle)
        editor.setFocus()
        probe.settle()
        times = []
        for character in TYPED:
            times.append(probe.milliseconds(partial(probe.press, character), probe.is_painted))
            probe.pause(KEY_PAUSE_SECONDS)
        assert TYPED.encode() in probe.state.encoding.source
        yield _percentile(f"a keystroke in {name}", times, goal)


def dropping(probe: Probe, path: Path) -> Iterator[Figure]:
    state, sample, size = probe.state, probe.painted, path.stat().st_size
    memory = PeakMemory()
    first_ms = probe.milliseconds(partial(probe.drop, path), lambda: probe.painted is not sample)
    rest_ms = probe.milliseconds(lambda: None, lambda: probe.is_painted() and not state.workers.busy("tally"))
    probe.settle()
    yield Figure("first screen", first_ms / 1000, "s", at_most=0.5)
    yield Figure("all counted", (first_ms + rest_ms) / 1000, "s", at_most=4)
    allowed = (3 * size + 16 * len(state.encoding)) / 1e6
    yield Figure("peak memory above idle", memory.megabytes_above_idle(), "MB", at_most=round(allowed))
    yield _stall_while_opening(probe, path)
    yield from _frames(probe)
    yield from _commands(probe)
    yield _cancelling(probe)


def _stall_while_opening(probe: Probe, path: Path) -> Figure:
    """The file is opened a second time, so that the libraries' own loads are behind us."""
    probe.state.set_text(Text(b""))
    probe.settle()
    stalls = Stalls()
    probe.drop(path)
    probe.settle()
    stalls.stop()
    return Figure("longest stall while opening", stalls.longest_ms, "ms", at_most=STALL_GOAL_MS)


def _frames(probe: Probe) -> Iterator[Figure]:
    view, window, bar = probe.tab.view, probe.window, probe.tab.view.verticalScrollBar()
    width, height = window.width(), window.height()
    frames = {
        "scrolling": lambda _: view.scroll_by(120),
        "scrolling back": lambda _: view.scroll_by(-120),
        "dragging the scroll bar": lambda number: bar.setValue(bar.maximum() * number // FRAMES),
        "jumping to the end and back": lambda number: bar.setValue(bar.maximum() * (number % 2)),
        "resizing": lambda number: window.resize(width - 4 * number, height - 2 * number),
    }
    for name, act in frames.items():
        bar.setValue(bar.maximum() // 2)
        probe.settle()
        times = [probe.milliseconds(partial(act, number)) for number in range(1, FRAMES + 1)]
        yield _percentile(f"a frame while {name}", times, FRAME_GOAL_MS)


def _commands(probe: Probe) -> Iterator[Figure]:
    workers, find_bar = probe.state.workers, probe.tab.pane.find_bar
    find_bar.field.setText("the end")
    probe.tab.view.setFocus()
    stalls = Stalls()
    for name, key, modifiers in (
        ("find", Qt.Key.Key_G, CONTROL),
        ("select all", Qt.Key.Key_A, CONTROL),
        ("copy as text", Qt.Key.Key_C, CONTROL),
        ("copy as ids", Qt.Key.Key_C, CONTROL | SHIFT),
        ("copy as pieces", Qt.Key.Key_P, CONTROL | SHIFT),
    ):
        yield Figure(
            name, probe.milliseconds(partial(probe.press, key, modifiers), lambda: not workers.running), "ms"
        )
    assert probe.app.clipboard().ownsClipboard() and len(probe.state.selection) == len(probe.state.encoding)
    yield Figure("longest stall in those", stalls.longest_ms, "ms", at_most=STALL_GOAL_MS)
    stalls.stop()
    probe.app.clipboard().clear()


def _cancelling(probe: Probe) -> Figure:
    """From the key until the same thread has tokenized another text, so the work has really stopped."""
    state, large = probe.state, probe.state.text
    state.set_text(Text(b""))
    probe.settle()
    state.set_text(large)
    probe.until(lambda: probe.window.status_bar.progress.request or not state.is_encoding)

    def cancel() -> None:
        probe.press(Qt.Key.Key_Period, CONTROL)
        state.set_text(Text(b"Cancelled."))

    return Figure("cancel", probe.milliseconds(cancel, probe.is_painted), "ms", at_most=CANCEL_GOAL_MS)


def _percentile(what: str, times_ms: list[float], goal_ms: int) -> Figure:
    cuts = quantiles(times_ms, n=20)
    return Figure(
        f"{what}, 95th percentile", cuts[-1], "ms", at_most=goal_ms, detail=f"median {cuts[9]:.1f} ms"
    )


def main(scenario: str, source: str, path: str) -> None:
    probe = Probe(source)
    try:
        for figure in resolve_name(scenario)(probe, Path(path)):
            print(json.dumps(asdict(figure)), flush=True)
    finally:
        probe.state.workers.shut_down()


if __name__ == "__main__":
    main(*sys.argv[1:])
