"""Blocking calls that a job can walk away from."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

from engine import jobs

T = TypeVar("T")
TICK_SECONDS = 0.03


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


def finish(future: Future[T], tick: Callable[[], object] = jobs.checkpoint) -> T:
    """The result, with `tick` called until it is there. `tick` ends the wait by raising."""
    while not wait([future], TICK_SECONDS).done:
        tick()
    return future.result()
