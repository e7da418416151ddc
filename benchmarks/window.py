"""Typing and large files in the Inspect tab, from the input event to the finished paint."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import Qt

from benchmarks import corpus
from benchmarks.display import in_window
from benchmarks.figures import Figure, percentile
from benchmarks.material import GPT2, MEGABYTE, TOKENIZERS
from benchmarks.window_probe import (
    CONTROL,
    FRAME_GOAL_MS,
    FRAMES,
    SHIFT,
    STALL_GOAL_MS,
    PeakMemory,
    Probe,
    Stalls,
)
from engine.inputs import Text

WITH_GOALS = {"GPT-2": GPT2, "Mistral v3": "mistral-v3", "Tekken": "mistral-tekken"}
REPORTED = {
    "BERT": "google-bert/bert-base-uncased",
    "T5": "google-t5/t5-small",
    "Llama 3": TOKENIZERS / "llama3",
    "Kimi": TOKENIZERS / "kimi-k2",
    "GLM": TOKENIZERS / "chatglm-6b",
    "IndicTrans2": TOKENIZERS / "indictrans2-en-indic",
}
KEYSTROKE_GOALS_MS = {"1 KB": (1_000, 16), "100 KB": (100_000, 30), "1 MB": (1_000_000, 50)}
CANCEL_GOAL_MS = 200


def measure() -> Iterator[Figure]:
    for name, source in (WITH_GOALS | REPORTED).items():
        for figure in in_window(name, "benchmarks.window:typing", source):
            yield figure if name in WITH_GOALS else replace(figure, at_most=None)
    large = corpus.text(100 * MEGABYTE)
    texts = {"4 MB": corpus.text(4 * MEGABYTE), "100 MB": large, "100 MB in one line": _one_line(large)}
    with TemporaryDirectory() as scratch:
        for name, text in texts.items():
            (path := Path(scratch, name)).write_bytes(text)
            yield from in_window(f"GPT-2, {name}", "benchmarks.window:dropping", GPT2, path)


def _one_line(text: bytes) -> bytes:
    return text.translate(bytes.maketrans(b"\r\n", b"  "))


def typing(probe: Probe) -> Iterator[Figure]:
    editor = probe.tab.editor
    for name, (size, goal) in KEYSTROKE_GOALS_MS.items():
        source = corpus.text(size)
        probe.state.set_text(Text(source))
        probe.settle()
        middle = source.find(b" ", size // 2)
        editor.select_bytes(middle, middle)
        editor.reveal(middle)
        editor.setFocus()
        probe.settle()
        yield percentile(f"a keystroke in {name}", probe.keystrokes(), goal)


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
        yield percentile(f"a frame while {name}", times, FRAME_GOAL_MS)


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
