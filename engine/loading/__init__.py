"""From a source to its files, and from those to the family that reads them."""

import os
from pathlib import Path
from threading import Event

from engine import families, jobs
from engine.errors import InspectorError
from engine.files import Files
from engine.loading.builtins import BUILT_INS, DEFAULT, built_in_files
from engine.tokenizer import Tokenizer


def load(
    source: str | os.PathLike[str] = DEFAULT,
    *,
    progress: jobs.Progress | None = None,
    cancel: Event | None = None,
) -> Tokenizer:
    """Open a built-in's name, a file or a folder."""
    with jobs.job(progress, cancel):
        files = _locate(os.fspath(source))
        family = next(families.matching(families.FOLDER_FAMILIES + families.FILE_FAMILIES, files), None)
        if not family:
            raise InspectorError(f"{source} is not a tokenizer.")
        blueprint = family.open(files)
        return Tokenizer(files, blueprint, blueprint.options)


def _locate(source: str) -> Files:
    if source in BUILT_INS:
        return built_in_files(source)
    path = Path(source).absolute()
    if path.is_dir():
        return Files(str(path), path.name, path)
    return Files(str(path), path.name, path.parent, path.name)
