"""Results go to standard output or a file. Notes, progress and errors go to standard error."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TextIO

from engine import jobs
from engine.errors import InspectorError
from engine.export.atomic import write_file
from engine.export.escapes import without_controls
from engine.wording import progress_text

STANDARD_STREAM = Path("-")
QUIET_SECONDS = 0.5
REDRAW_SECONDS = 0.1
PROGRESS_COLUMNS = 28


class ReaderGone(Exception):
    """Whatever was reading standard output, such as `head`, has had enough."""


def tolerate_any_terminal() -> None:
    """A character that the terminal's encoding lacks is printed as an escape. A closed stream is empty."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def silence(stream: TextIO) -> None:
    """For a stream that cannot be written. Python flushes once more as it exits, and would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def goes_to_terminal(output: Path | None) -> bool:
    return output in (None, STANDARD_STREAM) and sys.stdout.isatty()


def deliver(chunks: Iterable[bytes], output: Path | None, force: bool) -> None:
    """A file or a pipe gets these very bytes. A terminal gets them as text, in its own encoding."""
    if output and output != STANDARD_STREAM:
        write_file(output, chunks, overwrite=force)
        return
    try:
        if sys.stdout.isatty():
            _erase_progress()
            with jobs.job(jobs.unreported):
                sys.stdout.writelines(chunk.decode("utf-8-sig") for chunk in chunks)
        else:
            sys.stdout.buffer.writelines(chunks)
        sys.stdout.flush()
    except BrokenPipeError:
        raise ReaderGone from None
    except OSError as error:
        raise InspectorError(f"Standard output cannot be written: {error.strerror}.") from None


def tell(message: str) -> None:
    """Messages quote tokens and file names, so they are escaped too."""
    _erase_progress()
    try:
        print(without_controls(message, keep="\n"), file=sys.stderr)
    except OSError:
        silence(sys.stderr)


@contextmanager
def progress_line() -> Iterator[None]:
    """Shows how far slow work has come, if someone is watching."""
    next_drawing = monotonic() + QUIET_SECONDS
    began, done_before = monotonic(), 0

    def draw(done: int, total: int) -> None:
        nonlocal next_drawing, began, done_before
        # A command has several steps, and each has a pace of its own.
        if done < done_before or not done_before:
            began = monotonic()
        done_before = done
        if total and monotonic() >= next_drawing:
            next_drawing = monotonic() + REDRAW_SECONDS
            text = progress_text(done, total, monotonic() - began)
            print(text.ljust(PROGRESS_COLUMNS), end="\r", file=sys.stderr, flush=True)

    try:
        with jobs.job(draw if sys.stderr.isatty() else None):
            yield
    finally:
        _erase_progress()


def _erase_progress() -> None:
    if sys.stderr.isatty():
        print(" " * PROGRESS_COLUMNS, end="\r", file=sys.stderr, flush=True)
