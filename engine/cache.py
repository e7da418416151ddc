"""Results kept on disk. A missing, damaged or unwritable cache only costs time."""

import hashlib
import os
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from engine.folders import app_folder

CHECKSUM_BYTES = 4
MAX_SHELF_BYTES = 512 << 20


def digest(*parts: str | bytes) -> str:
    whole = hashlib.sha256()
    for part in parts:
        data = os.fsencode(part)
        whole.update(b"%d:" % len(data))
        whole.update(data)
    return whole.hexdigest()


def digest_of_files(contents: Mapping[str, bytes]) -> str:
    return digest(*(part for name in sorted(contents) for part in (name, contents[name])))


def recall(shelf: str, key: str) -> bytes | None:
    try:
        with (app_folder("cache") / shelf / key).open("rb", buffering=0) as file:
            checksum, data = file.read(CHECKSUM_BYTES), file.readall()
    except OSError:
        return None
    return data if checksum == _checksum(data) else None


def keep(shelf: str, key: str, data: bytes) -> None:
    folder = app_folder("cache") / shelf
    with suppress(OSError):
        write_atomically(folder / key, _checksum(data) + data)
        _drop_oldest(folder)


def write_atomically(path: Path, data: bytes) -> None:
    """Another copy of the app sees the whole file or none."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, 1).to_bytes(CHECKSUM_BYTES)


def _drop_oldest(folder: Path) -> None:
    total = 0
    for path in sorted(folder.iterdir(), key=lambda path: -path.stat().st_mtime):
        total += path.stat().st_size
        if total > MAX_SHELF_BYTES:
            path.unlink()
