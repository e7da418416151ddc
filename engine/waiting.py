"""Blocking calls that a job can walk away from."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from threading import Thread, Timer
from typing import Self, TypeVar

from engine import jobs

T = TypeVar("T")
Item = TypeVar("Item")
TICK_SECONDS = 0.03
PARTING_SECONDS = 2.0
CORES = min(os.cpu_count() or 1, 8)


def begin(call: Callable[[], T]) -> Future[T]:
    """Start `call` in a daemon thread. An executor's thread would hold up the exit of the app."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # noqa: BLE001
            future.set_exception(error)

    Thread(target=run, name="blocking call", daemon=True).start()
    return future


class Cores:
    """A thread for each core. Leaving the `with` drops the work that has not begun, and waits for none."""

    def __enter__(self) -> Self:
        self._pool = ThreadPoolExecutor(CORES, "engine")
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def begin(self, work: Callable[[Item], T], item: Item) -> Future[T]:
        """`work` runs within the current job."""
        return self._pool.submit(copy_context().run, work, item)


def finish(future: Future[T], tick: Callable[[], object] = jobs.checkpoint) -> T:
    """The result, with `tick` called until it is there. `tick` ends the wait by raising."""
    while not wait([future], TICK_SECONDS).done:
        tick()
    return future.result()


def insist_on_exit(status: int) -> None:
    """For a program that is on its way out. Python would wait for as long as a library's call takes."""
    timer = Timer(PARTING_SECONDS, os._exit, [status])
    timer.daemon = True
    timer.start()
