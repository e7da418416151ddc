"""Tells whether a tokenizer's files have changed, without reading them."""

from contextlib import suppress
from pathlib import Path

from engine.files import Files
from engine.loading.local import own_names

Stamps = dict[Path, tuple[int, int]]
"""Each file's time of last change and its size."""


def stamps_of(files: Files) -> Stamps:
    stamps = {}
    for path in (files.folder / name for name in own_names(files)):
        with suppress(OSError):
            status = path.stat()
            stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


def changed_names(before: Stamps, after: Stamps) -> list[str]:
    """The files that were changed, added or removed."""
    return sorted({path.name for path, _ in before.items() ^ after.items()})
