"""A million pasted ids, from the key press to the finished paint."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt

from benchmarks import corpus
from benchmarks.display import in_window
from benchmarks.figures import Figure
from benchmarks.window import WITH_GOALS
from benchmarks.window_probe import CONTROL, STALL_GOAL_MS, Probe, Stalls

COUNT = 1_000_000


def measure() -> Iterator[Figure]:
    for name, source in WITH_GOALS.items():
        yield from in_window(name, "benchmarks.pasted:pasting", source)


def pasting(probe: Probe) -> Iterator[Figure]:
    ids = probe.state.tokenizer.encode(corpus.text(6 * COUNT)).ids[:COUNT]
    probe.app.clipboard().setText(str(ids.tolist()))
    probe.tab.panels.bring_forward("Ids").setFocus()
    probe.settle()
    stalls = Stalls()
    paste = partial(probe.press, Qt.Key.Key_V, CONTROL)
    painted = probe.milliseconds(paste, lambda: len(probe.painted or ()) == COUNT)
    yield Figure("a million pasted ids painted", painted, "ms", at_most=1000)
    yield Figure("and their text and drift", painted + probe.milliseconds(tuple, probe.is_painted), "ms")
    yield Figure("longest stall meanwhile", stalls.longest_ms, "ms", at_most=STALL_GOAL_MS)
