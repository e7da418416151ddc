"""Tokenizers saved with a prefix, as in `my-tokenizer.json` and `my-tokenizer_config.json`."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from engine import cache
from engine.errors import InspectorError
from engine.files import Files
from engine.folders import app_folder
from engine.loading import layout, local


def without_prefix(files: Files) -> Files:
    """The same tokenizer under the plain names, which are the only ones that libraries look for."""
    if files.chosen and not _split(files.chosen):
        return files
    if not files.chosen and any(map(layout.is_vocabulary, local.usual_files(files.folder))):
        return files
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for entry in local.entries(files.folder):
        if parts := _split(entry.name):
            groups[parts[0]][parts[1]] = entry.name
    prefixes = [prefix for prefix, names in groups.items() if _needs_plain_names(names)]
    prefix, chosen = _split(files.chosen or "") or (next(iter(prefixes), None), None)
    if prefix not in prefixes:
        return files
    if not chosen and len(prefixes) > 1:
        raise layout.several(files.source, [f"{prefix}-*" for prefix in prefixes])

    contents = {plain: files.read(name) for plain, name in sorted(groups[prefix].items())}
    folder = app_folder("cache") / "unprefixed" / cache.digest_of_files(contents)
    try:
        for name, data in contents.items():
            cache.write_atomically(folder / name, data)
    except OSError as error:
        raise InspectorError(f"{folder} cannot be written: {error.strerror}.") from None
    return replace(files, folder=folder, chosen=chosen)


def _needs_plain_names(names: Collection[str]) -> bool:
    """Alone, a whole tokenizer is known by its content whatever it is called, and a part is of no use."""
    is_left_as_it_is = len(names) == 1 and all(
        name in layout.PARTS or layout.is_whole(name) for name in names
    )
    return any(map(layout.is_vocabulary, names)) and not is_left_as_it_is


def _split(name: str) -> tuple[str, str] | None:
    """The prefix and the plain name."""
    endings = (plain for plain in layout.usual_names() if name.endswith(f"-{plain}"))
    return next(((name.removesuffix(f"-{plain}"), plain) for plain in endings), None)
