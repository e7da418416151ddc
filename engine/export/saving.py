"""Saving a tokenizer in its family's own files."""

import re
from collections.abc import Iterator
from pathlib import Path

from engine.errors import InspectorError
from engine.export.atomic import write_folder
from engine.tokenizer import Tokenizer

PREFIX = re.compile(r"(\w[\w.+-]{0,99})?")


def native_files(tokenizer: Tokenizer, prefix: str = "") -> dict[str, bytes]:
    """Their contents, by name."""
    blueprint = tokenizer.blueprint
    if not blueprint.native_files:
        raise InspectorError(
            f"A {blueprint.family} tokenizer has no files of its own to save. Export its vocabulary instead."
        )
    files = blueprint.native_files(tokenizer.settings)
    return {prefixed(name, prefix): data for name, data in files.items()}


def save(tokenizer: Tokenizer, folder: Path, *, prefix: str = "", overwrite: bool = False) -> list[Path]:
    """Write all of the tokenizer's files or none, and return their paths."""
    files = native_files(tokenizer, prefix)
    paths = [folder / name for name in files]
    if _is_origin(folder, tokenizer):
        files = {name: data for name, data in files.items() if not _holds(folder / name, data)}
        # Even a new file can change how a folder is read, unless a prefix sets it apart.
        if any(not prefix or (folder / name).exists() for name in files):
            raise InspectorError(
                f"{folder} is where this tokenizer was loaded from, and saving would change it. "
                "Choose another folder, or a new prefix."
            )
    write_folder(folder, files, overwrite=overwrite)
    return paths


def own_files(tokenizer: Tokenizer) -> Iterator[Path]:
    """The files that the tokenizer was read from, as far as its family can name them."""
    yield Path(tokenizer.source)
    if tokenizer.blueprint.native_files:
        yield from (tokenizer.files.folder / name for name in native_files(tokenizer))


def prefixed(name: str, prefix: str) -> str:
    """The two are joined with a hyphen, as transformers does it."""
    if not PREFIX.fullmatch(prefix):
        raise InspectorError(
            f"{prefix!r} cannot be a prefix for file names. Use up to 100 letters, digits, dots and "
            "hyphens, beginning with a letter or a digit."
        )
    return f"{prefix.removesuffix('-')}-{name}" if prefix else name


def _is_origin(folder: Path, tokenizer: Tokenizer) -> bool:
    source = Path(tokenizer.source)
    origins = [tokenizer.files.folder]
    if source.is_absolute():
        origins.append(source if source.is_dir() else source.parent)
    return any(folder.resolve() == origin.resolve() for origin in origins)


def _holds(path: Path, data: bytes) -> bool:
    try:
        return path.read_bytes() == data
    except OSError:
        return False
