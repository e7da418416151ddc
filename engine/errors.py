"""Errors that a user can cause. Each message says what was wrong, where, and what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InspectorError(Exception):
    """The base of every error that a user can cause."""


class Cancelled(InspectorError):
    def __init__(self) -> None:
        super().__init__("Cancelled.")


class LoginNeeded(InspectorError):
    """A Hub repository is gated or private. `url` is the page that grants access."""

    def __init__(self, message: str, url: str) -> None:
        super().__init__(message)
        self.url = url


class ConsentNeeded(InspectorError):
    """A tokenizer is Python code. Passing `digest` to `load` agrees to exactly these files."""

    def __init__(self, message: str, scripts: tuple[Path, ...], digest: str) -> None:
        super().__init__(message)
        self.scripts = scripts
        self.digest = digest


@contextmanager
def library_errors(context: str) -> Iterator[None]:
    """Report whatever a library raises on the user's input, with `context` in front."""
    try:
        yield
    except (InspectorError, KeyboardInterrupt, SystemExit):
        raise
    # A Rust panic is a BaseException, and tokenizers raises bare Exceptions.
    except BaseException as error:
        raise InspectorError(f"{context}: {str(error) or type(error).__name__}") from error


@contextmanager
def read_errors(path: Path) -> Iterator[None]:
    """Report why the system does not let `path` be read."""
    try:
        yield
    except OSError as error:
        raise InspectorError(f"{path} cannot be read: {error.strerror}.") from None
