"""Progress and cancellation, which reach any depth of the engine without being passed down."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event

from engine.errors import Cancelled, InspectorError

Progress = Callable[[int, int], object]
"""Called with the work done and the work in all, in any one unit. A total of 0 is unknown."""

_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)
_cancel: ContextVar[Event | None] = ContextVar("cancel", default=None)


@contextmanager
def job(progress: Progress | None = None, cancel: Event | None = None) -> Iterator[None]:
    """Within this block, engine calls report to `progress`, and raise `Cancelled` once `cancel` is set.

    What is left out is inherited from the enclosing job.
    """
    outer_progress = _progress.set(progress or _progress.get())
    outer_cancel = _cancel.set(cancel or _cancel.get())
    try:
        checkpoint()
        yield
    except MemoryError:
        raise InspectorError(
            "There is not enough memory for this input. Take a part of it, or count it as a corpus."
        ) from None
    finally:
        _cancel.reset(outer_cancel)
        _progress.reset(outer_progress)


def checkpoint() -> None:
    """Stop here if the current job is cancelled."""
    if (cancel := _cancel.get()) and cancel.is_set():
        raise Cancelled


def report(done: int, total: int) -> None:
    """A checkpoint that also reports progress."""
    checkpoint()
    if progress := _progress.get():
        progress(done, total)


def unreported(_done: int, _total: int) -> None:
    """The `progress` for a step whose caller reports the whole."""


def slices(count: int, at_once: int) -> Iterator[slice]:
    """Walks through `count` items, reporting progress."""
    for first in range(0, count, at_once):
        report(first, count)
        yield slice(first, min(first + at_once, count))
