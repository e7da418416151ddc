"""The log, and the report for a bug. Neither holds the user's text, paths or Hub token.

An exception's message can quote any of those, so only its type and its frames are kept.
"""

import sys
import threading
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from engine.folders import app_folder
from engine.version import VERSION
from gui.state import State
from gui.widgets import plain

MAX_LOG_BYTES = 200_000
REPORTED_LOG_LINES = 80
LIBRARIES = (
    "PySide6-Essentials numpy transformers tokenizers sentencepiece tiktoken fastokens huggingface_hub torch"
)


def log_path() -> Path:
    return app_folder("log") / "window.log"


def log(entry: str) -> None:
    """A log that cannot be written is no reason to stop."""
    path = log_path()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {entry}\n")


def log_error(error: BaseException) -> None:
    from traceback import walk_tb

    lines: list[str] = []
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause and cause not in seen:
        lines.append(f"{'caused by ' if seen else ''}{type(cause).__name__}")
        for frame, line_number in walk_tb(cause.__traceback__):
            lines.append(f"    {frame.f_globals.get('__name__')}:{line_number} in {frame.f_code.co_name}")
        seen.append(cause)
        cause = cause.__cause__ or cause.__context__
    log("\n".join(lines))


def report(state: State) -> str:
    import platform
    from importlib import metadata

    lines = [
        f"Tokenizer Inspector {VERSION}{' (packaged)' if getattr(sys, 'frozen', False) else ''}",
        f"{platform.platform()}, Python {platform.python_version()}",
        f"Qt {qVersion()} on {QApplication.platformName()}",
    ]
    for library in LIBRARIES.split():
        with suppress(metadata.PackageNotFoundError):
            lines.append(f"{library} {metadata.version(library)}")
    if tokenizer := state.tokenizer:
        blueprint = tokenizer.blueprint
        lines.append(f"Tokenizer: {blueprint.family}, {blueprint.algorithm}, read by {blueprint.library}")
        # Any other option can hold what the user typed.
        lines += [
            f"    {option.name} = {option.value}"
            for option in tokenizer.options
            if isinstance(option.value, int) or option.value in option.choices
        ]
    lines.append(f"Text: {len(state.text.source):,} bytes, {state.text.charset}")
    with suppress(OSError):
        lines += ["", *log_path().read_text("utf-8", "replace").splitlines()[-REPORTED_LOG_LINES:]]
    return "\n".join(lines)


def copy_report(state: State) -> None:
    QApplication.clipboard().setText(report(state))


def survive_exceptions(window: QWidget, state: State) -> None:
    """From now on a bug shows a dialog, and the app carries on."""

    def show(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        log_error(error)
        sys.__excepthook__(kind, error, frames)
        # A bug in painting comes again with every repaint.
        if not window.findChild(QMessageBox, "unexpected"):
            text = (
                f"Something went wrong that should not have ({kind.__name__}). Your text is still here, and "
                "you can carry on.\n\nTo report it, copy the diagnostics. They hold none of your text."
            )
            box = plain.message_box(window, text, icon=QMessageBox.Icon.Warning)
            box.setObjectName("unexpected")
            button = box.addButton("Copy Diagnostics", QMessageBox.ButtonRole.ActionRole)
            button.clicked.connect(lambda: copy_report(state))
            box.open()

    sys.excepthook = show
    threading.excepthook = lambda failure: log_error(failure.exc_value or failure.exc_type())
