"""What the charts show, as numbers."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from engine.corpus.columns import Row, Style, Table
from engine.corpus.report import Report
from engine.corpus.tables import LOSSY_SHARE, PERCENTILES, TOKENIZER
from engine.corpus.tally import Tally

Floats = NDArray[np.float64]
MAX_GROUPS = 48
BINS = 48
ROUND_NUMBERS = [digit * 10**power for power in range(13) for digit in (1, 2, 5)]
LOGARITHMIC_FROM = 8
"""If the longest record is this many times the median, a linear scale would crowd the others together."""
LEAST_GAP = 0.04
"""Between two marks, as a share of the width."""


@dataclass(frozen=True, eq=False)
class Bars:
    title: str
    labels: Sequence[str]
    """Of the tokenizers."""
    names: Sequence[str]
    values: Floats
    """A row for each tokenizer, and a column for each name. So too the next two."""
    spelled: Sequence[Sequence[str]]
    is_lossy: NDArray[np.bool_]
    """Where so many tokens are unknown that a low cost misleads."""

    def describe(self, place: float) -> str:
        if not 0 <= (group := round(place)) < len(self.names):
            return ""
        lines = (f"{row[group]}  {label}" for row, label in zip(self.spelled, self.labels, strict=True))
        return "\n".join((self.names[group], *lines))


@dataclass(frozen=True, eq=False)
class Histogram:
    """Places are along the horizontal axis, whichever its scale."""

    title: str
    labels: Sequence[str]
    edges: NDArray[np.int64]
    """A bin holds the lengths above one edge, up to and with the next."""
    places: Floats
    records: NDArray[np.int64]
    """A row for each tokenizer."""
    marked: int
    """The row that the percentiles are of."""
    ticks: Sequence[tuple[float, str]]
    percentiles: Sequence[tuple[str, float]]
    context: float | None
    """None if no record is longer."""

    def describe(self, place: float) -> str:
        if not 0 <= (index := int(self.places.searchsorted(place)) - 1) < len(self.edges) - 1:
            return ""
        lines = (f"{row[index]:,}  {label}" for row, label in zip(self.records, self.labels, strict=True))
        return "\n".join(
            (f"Records of {self.edges[index] + 1:,} to {self.edges[index + 1]:,} tokens", *lines)
        )


def bars(report: Report, table: Table, rows: Iterable[Row], key: str) -> Bars:
    """One column of a table of costs, grouped by the table's first column. The highest group comes first."""
    index = table.index_of(key)
    is_totals = table.columns[0] is TOKENIZER
    unknown = table.index_of("unknown_share")
    groups: dict[str, dict[Tally | None, float]] = {}
    lossy = set()
    for row in rows:
        name = "All files" if is_totals else str(row.cells[0])
        if isinstance(value := row.cells[index], int | float):
            groups.setdefault(name, {})[row.tally] = value
        if float(row.cells[unknown] or 0) > LOSSY_SHARE:
            lossy.add((name, row.tally))
    names = sorted(groups, key=lambda name: -max(groups[name].values()))[:MAX_GROUPS]
    cells = [[groups[name].get(tally) for name in names] for tally in report.tallies]
    is_share = table.columns[index].style is Style.SHARE
    title = f"{table.columns[index].title}{' tokens in %' * is_share} by {table.columns[0].title.lower()}"
    return Bars(
        title if len(names) == len(groups) else f"{title}: the highest {len(names)} of {len(groups):,}",
        [tally.label for tally in report.tallies],
        [table.columns[0].spell(name) for name in names],
        np.nan_to_num(np.array(cells, np.float64)) * (100 if is_share else 1),
        [list(map(table.columns[index].spell, row)) for row in cells],
        np.array([[(name, tally) in lossy for name in names] for tally in report.tallies], np.bool_),
    )


def histogram(report: Report, marked: Tally, context: int) -> Histogram:
    """The lengths for every tokenizer, with the percentiles of one."""
    distributions = [tally.lengths.distribution for tally in report.tallies]
    every = np.concatenate([lengths for lengths, _ in distributions])
    longest = int(every.max(initial=1))
    scale = _Scale(int(every.min(initial=longest)), marked.lengths.percentile(50) or 0, longest)
    edges = scale.edges()
    places = np.array([scale.place_of(edge + 0.5) for edge in edges.tolist()])
    binned = [
        np.bincount(edges.searchsorted(lengths) - 1, records, len(edges) - 1)
        for lengths, records in distributions
    ]
    gap = LEAST_GAP * (places[-1] - places[0])
    ticks = [(f"{length:,}", scale.place_of(length)) for length in scale.round_lengths()]
    ticks = _apart([(name, place) for name, place in ticks if places[0] <= place <= places[-1]], 1.8 * gap)
    found = ((f"p{percent}", marked.lengths.percentile(percent)) for percent in PERCENTILES)
    return Histogram(
        "Records by length in tokens" + (", on a logarithmic scale" if scale.is_logarithmic else ""),
        [tally.label for tally in report.tallies],
        edges,
        places,
        np.array(binned, np.int64),
        report.tallies.index(marked),
        [(place, name) for name, place in ticks],
        _apart([(name, scale.place_of(length)) for name, length in found if length is not None], gap),
        scale.place_of(context + 0.5) if context < longest else None,
    )


@dataclass(frozen=True)
class _Scale:
    """A histogram's horizontal axis, for records of these lengths."""

    shortest: int
    median: int
    longest: int

    @property
    def is_logarithmic(self) -> bool:
        return self.longest > max(BINS, LOGARITHMIC_FROM * self.median)

    @property
    def _shift(self) -> float:
        """Without it, the few shortest lengths would take up half of a logarithmic axis."""
        return 2 + self.median / 4

    def place_of(self, length: float) -> float:
        return float(np.log(length + self._shift)) if self.is_logarithmic else length

    def edges(self) -> NDArray[np.int64]:
        if self.is_logarithmic:
            shifted = np.geomspace(self.shortest - 1 + self._shift, self.longest + self._shift, BINS)
            return np.unique((shifted - self._shift).round().astype(np.int64))
        width = math.ceil(self.longest / BINS)
        return np.arange(0 if self.shortest else -width, self.longest + width, width)

    def round_lengths(self) -> Sequence[int]:
        if self.is_logarithmic:
            return ROUND_NUMBERS
        return range(0, self.longest + 1, next(step for step in ROUND_NUMBERS if 10 * step > self.longest))


def _apart(marks: Sequence[tuple[str, float]], gap: float) -> list[tuple[str, float]]:
    kept: list[tuple[str, float]] = []
    for mark in marks:
        if not kept or mark[1] - kept[-1][1] >= gap:
            kept.append(mark)
    return kept
