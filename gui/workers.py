"""All engine work runs here, off the window's thread.

Work is sorted into named lanes, each with a thread of its own, so that typing never queues behind a
download. In a lane the newest request wins: it cancels the one before, whose result is never delivered.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from queue import SimpleQueue
from threading import Event
from time import monotonic
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from engine import Cancelled, InspectorError, jobs

Result = TypeVar("Result")
PROGRESS_INTERVAL_SECONDS = 0.05


@dataclass(eq=False)
class Request:
    lane: str
    label: str
    """What to show beside its progress. Work without a label is not shown."""
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[InspectorError], object]
    cancelled: Callable[[], object] | None
    cancel: Event = field(default_factory=Event)
    progress: tuple[int, int] = (0, 0)
    began: float = field(default_factory=monotonic)


class Workers(QObject):
    changed = Signal()
    """A request began, ended or made progress. See `running`."""
    failed = Signal(object)
    """An `InspectorError` from a request that has no handler of its own."""
    _posted = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._lanes: dict[str, _Lane] = {}
        self._current: dict[str, Request] = {}
        self._closed = False
        self._posted.connect(self._deliver)

    @property
    def running(self) -> list[Request]:
        return list(self._current.values())

    def busy(self, lane: str) -> bool:
        return lane in self._current

    def free_lane(self, prefix: str) -> str:
        """For work that must not cancel the last of its kind."""
        lanes = (f"{prefix} {number}" for number in count())
        return next(lane for lane in lanes if not self.busy(lane))

    def run(
        self,
        lane: str,
        work: Callable[[], Result],
        done: Callable[[Result], object],
        *,
        failed: Callable[[InspectorError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
        label: str = "",
    ) -> None:
        """Run `work` as an engine job. The other functions are called in the window's thread."""
        if self._closed:
            return
        if superseded := self._current.get(lane):
            superseded.cancel.set()
        if lane not in self._lanes:
            self._lanes[lane] = _Lane(self)
            self._lanes[lane].start()
        self._current[lane] = Request(lane, label, work, done, failed or self.failed.emit, cancelled)
        self._lanes[lane].queue.put(self._current[lane])
        self.changed.emit()

    def post(self, call: Callable[[], object]) -> None:
        """From inside `work`: have the window's thread make this call, unless the work is stale by then."""
        lane = QThread.currentThread()
        assert isinstance(lane, _Lane)
        self._posted.emit(lane.request, call)

    def cancel(self, lane: str) -> None:
        if request := self._current.pop(lane, None):
            request.cancel.set()
            self.changed.emit()
            if request.cancelled:
                request.cancelled()

    def close(self) -> None:
        """Cancel everything, and take no more work."""
        self._closed = True
        for request in self._current.values():
            request.cancel.set()
        self._current.clear()
        for lane in self._lanes.values():
            lane.queue.put(None)

    def shut_down(self) -> None:
        """Close, and wait for the threads. One may be in a library's call, which cannot be interrupted."""
        self.close()
        while self._lanes:
            self._lanes.popitem()[1].wait()

    def _finish(self, request: Request, call: Callable[[], object]) -> None:
        del self._current[request.lane]
        try:
            call()
        finally:
            self.changed.emit()

    def _advance(self, request: Request, done: int, total: int) -> None:
        request.progress = done, total
        self.changed.emit()

    def _deliver(self, request: Request, call: Callable[[], object]) -> None:
        if self._current.get(request.lane) is request:
            call()


class _Lane(QThread):
    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self.queue: SimpleQueue[Request | None] = SimpleQueue()
        self.request: Request | None = None
        self._workers = workers
        self._reported_at = 0.0

    def run(self) -> None:
        while self._serve(self.queue.get()):
            # An idle lane must not keep a large text alive.
            self.request = None

    def _serve(self, request: Request | None) -> bool:
        self.request = request
        if request:
            self._workers.post(partial(self._workers._finish, request, self._outcome(request)))
        return request is not None

    def _outcome(self, request: Request) -> Callable[[], object]:
        try:
            with jobs.job(partial(self._report, request), request.cancel):
                return partial(request.done, request.work())
        except Cancelled:
            return request.cancelled or (lambda: None)
        except InspectorError as error:
            return partial(request.failed, error)
        except BaseException as error:  # noqa: BLE001
            return partial(_raise, error)

    def _report(self, request: Request, done: int, total: int) -> None:
        # Libraries report from threads of their own, so this cannot go through `post`.
        if monotonic() - self._reported_at >= PROGRESS_INTERVAL_SECONDS:
            self._reported_at = monotonic()
            self._workers._posted.emit(request, partial(self._workers._advance, request, done, total))


def _raise(error: BaseException) -> None:
    """A bug in a worker surfaces in the window's thread, like any other."""
    raise error
