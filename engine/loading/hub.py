"""From a Hub id to a tokenizer's files in the user's Hub cache. Weights are never fetched.

Files arrive one by one, so each fetch leaves two records in our own cache: before it, the files that
will make the snapshot whole, and after it, where the id leads.
"""

import json
import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from engine import cache
from engine.errors import InspectorError, LoginNeeded
from engine.files import Files
from engine.loading import custom_code, layout, local, readings
from engine.loading.hub_address import Address

if TYPE_CHECKING:
    from engine.loading.hub_client import Repository

SHELF = "hub"


def log_in(token: str) -> None:
    """Check a token with the Hub and store it, as `hf auth login` does."""
    from engine.loading import hub_client

    hub_client.log_in(token)


def fetch(address: Address, *, refresh: bool = False) -> Files:
    """Uses no network for an id that was fetched before, unless `refresh` asks for its newest files."""
    known = _recorded(address)
    if known and not refresh:
        return known
    from engine.loading import hub_client

    try:
        return _download(address, hub_client.Repository(address))
    except (hub_client.Unavailable, LoginNeeded):
        if files := known or _cached_by_others(address):
            return files
        raise


def fetch_code(entry: custom_code.EntryPoint) -> Files:
    """The scripts of a class that lives in another repository."""
    from engine.loading import hub_client

    assert entry.repository
    address = Address(entry.repository, entry.script)
    if not (files := _recorded(address)):
        paths = _download_scripts(hub_client.Repository(address), "", entry)
        if not paths:
            raise InspectorError(
                f"{entry.repository} has no {entry.script}, which auto_map names as the class."
            )
        files = _record(address, Files(str(address), entry.repository, paths[0].parent), paths)
    return files


def _download(address: Address, repository: "Repository") -> Files:
    subfolder, chosen, names = _choose(address, repository)
    wanted = [posixpath.join(subfolder, name) for name in names]
    snapshot = _cache_folder(address) / "snapshots" / str(repository.commit)
    cache.keep(SHELF, cache.digest(str(snapshot / subfolder)), json.dumps(names).encode())
    paths = repository.download(wanted)
    if not all(path.is_relative_to(snapshot) for path in paths):
        raise InspectorError(f"The files of {address} came from different commits. Open it again.")

    files = _files(address, snapshot, subfolder, chosen)
    folder = replace(files, chosen=None)
    if not readings.claimants(folder) and (entry := custom_code.entry_point(folder)):
        scripts = [] if entry.repository else _download_scripts(repository, subfolder, entry)
        home = fetch_code(entry) if entry.repository else folder
        data = [
            posixpath.join(subfolder, name)
            for name in custom_code.data_files(custom_code.scripts_in(home, entry))
        ]
        paths += scripts + repository.download(repository.existing(data))
    return _record(address, files, paths)


def _choose(address: Address, repository: "Repository") -> tuple[str, str | None, list[str]]:
    """The tokenizer's subfolder, the one file that the address names if any, and the files to fetch."""
    from engine.loading.hub_client import not_found

    subfolder, chosen = address.path, None
    if "." in posixpath.basename(address.path) and repository.existing([address.path]):
        subfolder, chosen = posixpath.split(address.path)
        if chosen.endswith(layout.WEIGHTS):
            chosen = None
    if repository.listing is None:
        paths = repository.existing([posixpath.join(subfolder, name) for name in layout.usual_names()])
        below = list(map(posixpath.basename, paths))
    else:
        below = _below(subfolder, repository.listing)
        if not chosen and (inner := layout.tokenizer_subfolder(below, str(address))):
            subfolder, below = posixpath.join(subfolder, inner), _below(inner, below)
    names = sorted({*filter(layout.is_usual, below), *filter(None, [chosen])})
    if not any(map(layout.is_vocabulary, names)) and any(name.endswith(".gguf") for name in below):
        raise InspectorError(
            f"The tokenizer of {address} is inside a GGUF, with the weights. Download that and open it."
        )
    if not names:
        raise (
            InspectorError(f"{address} holds no tokenizer files.")
            if repository.commit
            else not_found(address)
        )
    return subfolder, chosen, names


def _download_scripts(repository: "Repository", subfolder: str, entry: custom_code.EntryPoint) -> list[Path]:
    paths: list[Path] = []

    def read(name: str) -> bytes | None:
        paths.extend(found := repository.download(repository.existing([posixpath.join(subfolder, name)])))
        return found[0].read_bytes() if found else None

    custom_code.scripts(entry, read)
    return paths


def _below(subfolder: str, paths: Iterable[str]) -> list[str]:
    prefix = posixpath.join(subfolder, "")
    return [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]


def _files(address: Address, snapshot: Path, subfolder: str, chosen: str | None) -> Files:
    place = replace(address, path=posixpath.join(subfolder, chosen or "").rstrip("/"))
    return Files(str(place), place.name, snapshot / subfolder, chosen)


def _record(address: Address, files: Files, paths: list[Path]) -> Files:
    record = json.dumps([files.source, files.name, str(files.folder), files.chosen, list(map(str, paths))])
    for source in {str(address), files.source}:
        cache.keep(SHELF, _key(source), record.encode())
    return files


def _recorded(address: Address) -> Files | None:
    if not (record := cache.recall(SHELF, _key(str(address)))):
        return None
    source, name, folder, chosen, paths = json.loads(record)
    return Files(source, name, Path(folder), chosen) if all(map(os.path.exists, paths)) else None


def _cached_by_others(address: Address) -> Files | None:
    """What transformers or `hf download` left in the cache, but never a fetch of ours that broke off."""
    commit = address.revision or "main"
    with suppress(OSError, ValueError):
        commit = (_cache_folder(address) / "refs" / commit).read_text(encoding="ascii").strip()
    snapshot = _cache_folder(address) / "snapshots" / commit
    if not (snapshot / address.path).exists():
        return None
    files = local.locate(snapshot / address.path)
    needed = json.loads(cache.recall(SHELF, cache.digest(str(files.folder))) or "[]")
    if not all(map(files.has, needed)) or not any(map(layout.is_vocabulary, local.usual_files(files.folder))):
        return None
    return _files(address, snapshot, "/".join(files.folder.relative_to(snapshot).parts), files.chosen)


def _cache_folder(address: Address) -> Path:
    from huggingface_hub import constants

    return (
        Path(constants.HF_HUB_CACHE).expanduser().resolve()
        / f"models--{address.repository.replace('/', '--')}"
    )


def _key(source: str) -> str:
    from huggingface_hub import constants

    return cache.digest(constants.ENDPOINT, str(constants.HF_HUB_CACHE), source)
