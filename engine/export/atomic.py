"""Writes that happen in full or not at all, and that overwrite nothing unasked."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from engine import jobs
from engine.errors import InspectorError


class AlreadyExists(InspectorError):
    """The caller may ask the user, and try again with `overwrite`."""

    def __init__(self, paths: Sequence[Path]) -> None:
        names = ", ".join(path.name for path in paths)
        super().__init__(f"{paths[0].parent} already holds {names}.")


def write_file(path: Path, chunks: Iterable[bytes], *, overwrite: bool = False) -> None:
    """A failure or a cancel leaves what was there before."""
    with _explained(path):
        if path.is_char_device() or path.is_fifo():
            with path.open("wb") as device:
                device.writelines(chunks)
        else:
            _write_all({Path(os.path.realpath(path)): chunks}, overwrite)


def write_folder(folder: Path, contents: Mapping[str, bytes], *, overwrite: bool = False) -> None:
    """Add all of these files to `folder`, which need not exist, or none of them.

    A link is replaced, not followed: in the Hugging Face cache, several models may share its target.
    """
    files = {folder / name: [data] for name, data in contents.items()}
    with _explained(folder), ExitStack() as undo:
        for parent in sorted({parent for path in files for parent in path.parents}):
            if not parent.is_dir():
                parent.mkdir()
                undo.callback(parent.rmdir)
        _write_all(files, overwrite)
        undo.pop_all()


def refuse_to_replace(path: Path | None, opened: Iterable[Path | None]) -> None:
    """Keeps a result from taking the place of a file that it was made from."""
    with suppress(OSError):
        if (
            path
            and path.is_file()
            and any(other and other.exists() and path.samefile(other) for other in opened)
        ):
            raise InspectorError(f"{path} is open here, so it is left as it is. Choose another name.")


def _write_all(files: Mapping[Path, Iterable[bytes]], overwrite: bool) -> None:
    _check_targets(files, overwrite)
    with ExitStack() as cleanup:
        drafts = {path: _spare_name(path, cleanup) for path in files}
        for path, chunks in files.items():
            _write_draft(drafts[path], chunks)
        jobs.checkpoint()
        # A long write leaves time for someone else to take the name.
        _check_targets(files, overwrite)
        with ExitStack() as undo:
            for path, draft in drafts.items():
                if path.is_file():
                    shutil.copymode(path, draft)
                # The last rename cannot be followed by a failure, so it needs no way back.
                if path != next(reversed(drafts)):
                    _set_aside(path, _spare_name(path, cleanup), undo)
                draft.replace(path)
            undo.pop_all()


def _check_targets(paths: Iterable[Path], overwrite: bool) -> None:
    taken = [path for path in paths if os.path.lexists(path)]
    if folder := next(filter(Path.is_dir, taken), None):
        raise InspectorError(f"{folder} is a folder, so a file cannot have that name.")
    if taken and not overwrite:
        raise AlreadyExists(taken)


def _spare_name(path: Path, cleanup: ExitStack) -> Path:
    """Beside `path`, because only a rename within one file system is atomic."""
    spare = path.with_name(f".tokinspect-{os.urandom(6).hex()}.tmp")
    cleanup.callback(spare.unlink, missing_ok=True)
    return spare


def _write_draft(draft: Path, chunks: Iterable[bytes]) -> None:
    with draft.open("xb") as file:
        for chunk in chunks:
            jobs.checkpoint()
            file.write(chunk)
        file.flush()
        os.fsync(file.fileno())


def _set_aside(path: Path, backup: Path, undo: ExitStack) -> None:
    if os.path.lexists(path):
        path.replace(backup)
        undo.callback(backup.replace, path)
    else:
        undo.callback(path.unlink, missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = {FileNotFoundError: "its folder does not exist", FileExistsError: "a file is in the way"}
        raise InspectorError(
            f"{path} cannot be written: {reason.get(type(error), error.strerror)}. Nothing was changed."
        ) from None
