"""The ways to read the same files. Libraries disagree, so the user may pick any of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from engine import families
from engine.errors import InspectorError
from engine.files import Files
from engine.loading import custom_code, layout, local
from engine.loading.builtins import BUILT_INS

TRANSFORMERS = "transformers"


class Refused(InspectorError):
    """AutoTokenizer cannot open these files, though another reading may."""


@dataclass(frozen=True)
class Reading:
    name: str
    """A file's name, or for a folder the family's."""
    family: str
    files: Files


def of(files: Files) -> list[Reading]:
    """Every reading, the default first. There is none if the chosen file is no part of a tokenizer."""
    if not (chosen := files.chosen):
        return _of_folder(files)
    own = of_file(files, chosen)
    if files.source in BUILT_INS or not (own or layout.is_usual(chosen)):
        return own
    folder = _whole_folder(files)
    claims = claimants(folder)
    if claims and (not own or chosen in families.module(claims[0]).FILES):
        return _of_folder(folder)
    if not own:
        return [] if layout.is_whole(chosen) else _of_folder(folder, any_name=False)
    # A file of an unusual name may be a stranger in its folder, such as one download among many.
    belongs = chosen in layout.WHOLE or any(map(files.has, layout.DESCRIPTIONS))
    others = _of_folder(folder, any_name=False) if belongs else []
    return own + [reading for reading in others if reading.name != chosen]


def claimants(folder: Files) -> list[str]:
    """The families of ours that replace this folder's own code."""
    return list(_matching(families.FOLDER_FAMILIES, folder))


def _of_folder(folder: Files, *, any_name: bool = True) -> list[Reading]:
    names = list(filter(layout.is_vocabulary, local.usual_files(folder.folder)))
    ours = claimants(folder)
    automatic = list(_matching((TRANSFORMERS,), folder)) if not ours or _has_own_code(folder) else []
    whole = [Reading(family, family, folder) for family in ours + automatic]
    if not names and not ours and any_name and not _has_own_code(folder):
        # AutoTokenizer looks for the usual names alone, so a model of another name comes before it.
        names = sorted(entry.name for entry in local.entries(folder.folder))
        return [reading for name in names for reading in of_file(folder, name)] + whole
    return whole + [reading for name in names for reading in of_file(folder, name)]


def of_file(files: Files, name: str) -> list[Reading]:
    single = files if name == files.chosen else replace(files, chosen=name)
    family = next(_matching(families.FILE_FAMILIES, single), None)
    return [Reading(name, family, single)] if family else []


def pick(readings: list[Reading], files: Files, name: str | None) -> Reading:
    if not name:
        _refuse_ambiguity(readings, files)
        return readings[0]
    named = [reading for reading in readings if reading.name == name] or of_file(_whole_folder(files), name)
    if not named:
        valid = ", ".join(reading.name for reading in readings)
        raise InspectorError(f"{files.source} has no reading {name!r}. Its readings: {valid}.")
    return named[0]


def _has_own_code(folder: Files) -> bool:
    with suppress(InspectorError):
        entry = custom_code.entry_point(folder)
        return entry is not None and folder.has(entry.script)
    return False


def _refuse_ambiguity(readings: list[Reading], files: Files) -> None:
    first = readings[0]
    singles = [reading.name for reading in readings if reading.files.chosen]
    if first.files.chosen not in (None, files.chosen, *layout.WHOLE) and len(singles) > 1:
        raise layout.several(files.source, singles)


def _whole_folder(files: Files) -> Files:
    if not files.chosen:
        return files
    # A Hub id's revision follows the file's name. A prefixed file stays the source: it names its set.
    parts = re.fullmatch(rf"(.+)[/\\]{re.escape(files.chosen)}(@.+)?", files.source)
    source = parts[1] + (parts[2] or "") if parts else files.source
    name = files.name.removesuffix(files.chosen).rstrip("/-") or files.folder.name
    return replace(files, source=source, name=name, chosen=None)


def _matching(names: tuple[str, ...], files: Files) -> Iterator[str]:
    """A file that cannot be read matches nothing. It is reported only if no other reading is left."""
    for name in names:
        with suppress(InspectorError):
            if families.module(name).matches(files):
                yield name
