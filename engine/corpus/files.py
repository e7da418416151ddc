"""Which files make up a corpus, and what their names say about them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from engine import jobs
from engine.errors import InspectorError

MAX_FILES = 200_000
COMPRESSED_SUFFIXES = (".gz", ".gzip", ".bz2", ".xz")


class Layout(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    PARQUET = "parquet"


LAYOUTS = {
    ".json": Layout.JSON,
    ".jsonl": Layout.JSON,
    ".ndjson": Layout.JSON,
    ".csv": Layout.CSV,
    ".tsv": Layout.CSV,
    ".parquet": Layout.PARQUET,
    ".pq": Layout.PARQUET,
}


@dataclass(frozen=True)
class CorpusFile:
    path: Path
    name: str
    """Its path below the folder that holds the whole corpus."""
    size: int

    @property
    def layout(self) -> Layout:
        suffixes = [
            suffix for suffix in Path(self.name.lower()).suffixes if suffix not in COMPRESSED_SUFFIXES
        ]
        return LAYOUTS.get(suffixes[-1] if suffixes else "", Layout.TEXT)


def find_files(paths: Sequence[Path]) -> list[CorpusFile]:
    """The named files and all below the named folders, but for hidden ones.

    What cannot be looked at is among them, so that the attempt to read it says why.
    """
    found: dict[Path, None] = {}
    visited: set[str] = set()
    for path in paths:
        for file in _files_at(Path(os.path.normpath(path.absolute())), visited):
            found[file] = None
            if len(found) > MAX_FILES:
                raise InspectorError(f"A corpus has at most {MAX_FILES:,} files. Count it in parts.")
    if not found:
        raise InspectorError(f"There are no files in {', '.join(map(str, paths))}.")
    shared = len(os.path.commonprefix([path.parent.parts for path in found]))  # noqa: RUF071
    return [CorpusFile(path, Path(*path.parts[shared:]).as_posix(), _size_of(path)) for path in found]


def _files_at(path: Path, visited: set[str]) -> Iterator[Path]:
    jobs.checkpoint()
    try:
        names = sorted(os.listdir(path))  # noqa: PTH208
    except OSError:
        yield path
        return
    # A link may lead back to a folder above.
    if (real_path := os.path.realpath(path)) not in visited:
        visited.add(real_path)
        for name in names:
            if not name.startswith("."):
                yield from _files_at(path / name, visited)


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
