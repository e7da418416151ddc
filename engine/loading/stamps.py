"""Tells whether a tokenizer's files have changed, without reading them."""

from contextlib import suppress
from pathlib import Path

from engine.files import Files
from engine.loading.local import usual_files

Stamps = dict[Path, tuple[int, int]]
"""Each file's time of last change and its size."""


def stamps_of(files: Files) -> Stamps:
    names = [files.chosen] if files.chosen else usual_files(files.folder)
    stamps = {}
    for path in (files.folder / name for name in names):
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


def changed_names(before: Stamps, after: Stamps) -> list[str]:
    """The files that were changed, added or removed."""
    return sorted({path.name for path, _ in before.items() ^ after.items()})
