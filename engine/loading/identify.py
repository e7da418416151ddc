"""Which of the paths that a user hands over are tokenizers, and which are texts."""

from collections.abc import Iterable
from dataclasses import dataclass
from os.path import isdir, lexists
from pathlib import Path

from engine.errors import InspectorError
from engine.loading import layout, local, prefixes, readings


@dataclass(frozen=True)
class Identified:
    tokenizers: tuple[Path, ...]
    texts: tuple[Path, ...]
    """Everything else. Reading one says what it is, if it is not text either."""


def identify(paths: Iterable[Path]) -> Identified:
    """Sort by content. Several files from one tokenizer's folder stand for that folder."""
    by_folder: dict[Path, list[Path]] = {}
    texts = []
    for path in dict.fromkeys(path.absolute() for path in paths):
        # Unlike Path's own, these tests never raise.
        if isdir(path):  # noqa: PTH112
            by_folder.setdefault(path, []).append(path)
        elif lexists(path) and is_tokenizer(path):
            by_folder.setdefault(path.parent, []).append(path)
        else:
            texts.append(path)
    tokenizers = (found[0] if len(found) == 1 else folder for folder, found in by_folder.items())
    return Identified(tuple(tokenizers), tuple(texts))


def is_tokenizer(path: Path) -> bool:
    """Whether a path is for `load` rather than a text. A damaged tokenizer is, so that `load` explains."""
    try:
        files = prefixes.without_prefix(local.locate(path))
    except InspectorError:
        return isdir(path)  # noqa: PTH112
    if not files.chosen:
        return bool(readings.of(files))
    if layout.is_vocabulary(files.chosen) and not files.chosen.endswith(".txt"):
        return True
    return bool(readings.of(files))
