"""The Vocabulary tab with 250,000 tokens, from the input event to the finished paint."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from PySide6.QtCore import Qt

from benchmarks.display import in_window
from benchmarks.figures import Figure
from benchmarks.window_probe import CONTROL, STALL_GOAL_MS, Probe, Stalls
from engine.lexicon import Field, SearchBy

SEARCHES = {
    SearchBy.TEXT_OR_ID: ("e", "the", " inter", "ция", "क्ष", "你", "100-200"),
    SearchBy.REGEX: (r"^\d{3}$", "ing$", "[äöü]", r"^ \p{Lu}{4}", "(ab|ba).*c"),
}


def measure() -> Iterator[Figure]:
    return in_window("XLM-R's vocabulary", "benchmarks.vocabulary:browsing", "FacebookAI/xlm-roberta-base")


def browsing(probe: Probe) -> Iterator[Figure]:
    def is_shown() -> bool:
        return bool(probe.window.tabs.front.model.rowCount())

    def is_idle() -> bool:
        return not probe.state.workers.busy("search")

    opening = probe.milliseconds(partial(probe.press, Qt.Key.Key_2, CONTROL), is_shown)
    yield Figure("the tab opens", opening, "ms", at_most=500)
    probe.settle()
    tab = probe.window.tabs.front
    for by, searches in SEARCHES.items():
        tab.filters.search.clear()
        tab.filters.by.setCurrentText(by.value)
        probe.settle()
        times = [probe.milliseconds(partial(tab.filters.search.setText, text), is_idle) for text in searches]
        what, detail = f"the slowest search by {by.value.lower()}", f"median {median(times):.0f} ms"
        yield Figure(what, max(times), "ms", at_most=50, detail=detail)

    everything = probe.milliseconds(partial(tab.filters.search.setText, r"\w+"), is_idle)
    yield Figure("a regular expression that matches nearly every token", everything, "ms", at_most=50)

    tab.filters.search.clear()
    probe.settle()
    sort, stalls = tab.table.horizontalHeader().setSortIndicator, Stalls()
    order = Qt.SortOrder.DescendingOrder
    times = [probe.milliseconds(partial(sort, column, order), is_idle) for column in range(len(Field))]
    yield Figure("the slowest first sort by a column", max(times), "ms")
    yield Figure("longest stall while sorting", stalls.longest_ms, "ms", at_most=STALL_GOAL_MS)
