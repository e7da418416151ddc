"""From a path to a tokenizer's files."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from engine import jobs
from engine.errors import InspectorError, read_errors
from engine.files import Files
from engine.loading import layout

MAX_ENTRIES = 2000
"""How many of a folder's entries are looked at, besides those with the usual names."""
MAX_SUBFOLDERS = 300
SNAPSHOT = re.compile(r"models--([^/]+)/snapshots/[0-9a-f]{40}$")


def locate(path: Path) -> Files:
    """The file, or the folder in or below `path` that holds the tokenizer."""
    # Resolving would lead from a snapshot in the Hub's cache to a blob, away from its neighbours.
    path = Path(os.path.normpath(path.absolute()))
    if _is_folder(path):
        subfolder = layout.tokenizer_subfolder(_nearest_vocabularies(path), str(path))
        folder = path / (subfolder or "")
        return Files(str(folder), "/".join(filter(None, (_name_of(path), subfolder))), folder)
    if not path.is_file() and not path.is_symlink():
        fault = "is neither a file nor a folder" if path.exists() else "does not exist"
        raise InspectorError(f"{path} {fault}.")
    name = f"{_name_of(path.parent)}/{path.name}" if path.name in layout.usual_names() else path.name
    return Files(str(path), name, path.parent, path.name)


def own_names(files: Files) -> list[str]:
    """The one file that was chosen, or else the folder's usual ones."""
    return [files.chosen] if files.chosen else usual_files(files.folder)


def usual_files(folder: Path) -> list[str]:
    """The files in a folder that have the name of a tokenizer's file."""
    variants = filter(layout.VARIANTS.fullmatch, sorted(entry.name for entry in entries(folder)))
    return [name for name in (*layout.usual_names(), *variants) if os.path.lexists(f"{folder}/{name}")]


def entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return [entry for entry in islice(listing, MAX_ENTRIES) if not entry.name.startswith(".")]
    except OSError:
        return []


def _is_folder(path: Path) -> bool:
    """Raises for a path that may not be looked at, which would otherwise pass as empty or missing."""
    with read_errors(path):
        if is_folder := path.is_dir():
            os.scandir(path).close()
    return is_folder


def _nearest_vocabularies(top: Path) -> Iterator[str]:
    level = [top]
    for _ in range(layout.MAX_DEPTH + 1):
        jobs.checkpoint()
        paths = [folder / name for folder in level for name in usual_files(folder)]
        if found := [path for path in paths if layout.is_vocabulary(path.name)]:
            yield from (path.relative_to(top).as_posix() for path in found)
            return
        below = (Path(entry) for folder in level for entry in entries(folder) if os.path.isdir(entry))  # noqa: PTH112
        level = list(islice(below, MAX_SUBFOLDERS))


def _name_of(folder: Path) -> str:
    snapshot = SNAPSHOT.search(folder.as_posix())
    return snapshot[1].replace("--", "/") if snapshot else folder.name
