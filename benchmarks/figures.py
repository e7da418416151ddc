"""What a benchmark reports. Each area's module has a `measure()` that yields figures."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median, quantiles
from time import perf_counter


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return not too_low and (self.at_most is None or self.value <= self.at_most)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best time of several runs."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def percentile(what: str, times_ms: list[float], goal_ms: int) -> Figure:
    detail = f"median {median(times_ms):.1f} ms"
    return Figure(
        f"{what}, 95th percentile", quantiles(times_ms, n=20)[-1], "ms", at_most=goal_ms, detail=detail
    )
