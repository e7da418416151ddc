"""From a source to its files, and from those to the family that reads them."""

import os
from dataclasses import replace
from pathlib import Path
from threading import Event

from engine import families, jobs
from engine.encoding import Note
from engine.errors import Cancelled, ConsentNeeded, InspectorError
from engine.files import Files
from engine.loading import (
    diagnosis,
    environments,
    hub,
    hub_address,
    layout,
    local,
    prefixes,
    published,
    readings,
)
from engine.loading.builtins import BUILT_INS, DEFAULT, built_in_files
from engine.loading.readings import Reading
from engine.options import Settings
from engine.pipeline import Blueprint, Pipeline
from engine.tokenizer import Tokenizer


def load(
    source: str | os.PathLike[str] = DEFAULT,
    *,
    reading: str | None = None,
    trust_remote_code: bool | str = False,
    refresh: bool = False,
    progress: jobs.Progress | None = None,
    cancel: Event | None = None,
) -> Tokenizer:
    """Open a built-in's name, a file, a folder, a Hub id or URL, or one of tiktoken's names.

    `reading` is one of the result's `readings`, or "python:PATH" for the libraries of that interpreter.
    `trust_remote_code` lets a folder's own Python run: any if True, or just the code of the digest that
    `ConsentNeeded` gave, which is then remembered.
    `refresh` asks the Hub for newer files than the cached ones.
    """
    with jobs.job(progress, cancel):
        files = replace(_locate(source, refresh), consent=trust_remote_code)
        if not (possible := readings.of(files)):
            raise diagnosis.not_a_tokenizer(files)
        if reading and reading.startswith(environments.PREFIX):
            chosen, blueprint = environments.open(possible, reading)
        elif reading:
            blueprint = _open(chosen := readings.pick(possible, files, reading))
        else:
            chosen, blueprint = _open_or_fall_back(readings.pick(possible, files, None), possible)
        jobs.checkpoint()
        names = tuple(dict.fromkeys(each.name for each in (*possible, chosen)))
        return Tokenizer(chosen.files, blueprint, blueprint.options, chosen.name, names)


def _locate(source: str | os.PathLike[str], refresh: bool) -> Files:
    text = os.fspath(source)
    if not text.strip() or "\0" in text:
        raise InspectorError("Name a tokenizer: a built-in, a file, a folder or a Hub id.")
    if isinstance(source, str) and not os.path.lexists(text):
        # Pasting brings spaces along, and Windows' "Copy as path" brings quotes.
        text = text.strip().strip('"')
    if isinstance(source, str) and text in BUILT_INS:
        return built_in_files(text)
    path = Path(os.path.expanduser(text))  # noqa: PTH111
    if isinstance(source, str) and not os.path.lexists(path):
        if text in published.names():
            return published.fetch(text)
        if (address := hub_address.parse(text)) and not layout.is_usual(address.repository.split("/")[-1]):
            return hub.fetch(address, refresh=refresh)
    return prefixes.without_prefix(local.locate(path))


def _open(reading: Reading) -> Blueprint:
    files = reading.files
    try:
        return families.module(reading.family).open(files)
    except (Cancelled, ConsentNeeded):
        raise
    except InspectorError:
        # A library says where its parser stumbled, not what the file is.
        diagnosis.refuse_damaged(files, local.own_names(files))
        raise


def _open_or_fall_back(reading: Reading, possible: list[Reading]) -> tuple[Reading, Blueprint]:
    """A folder whose only vocabulary is one bare model opens as that file if AutoTokenizer refuses it."""
    try:
        return reading, _open(reading)
    except readings.Refused as error:
        others = [other for other in possible if other is not reading]
        if len(others) != 1 or others[0].family == "tokenizer_json":
            hint = f"\nOther readings: {', '.join(other.name for other in others)}." if others else ""
            raise InspectorError(f"{error}{hint}") from None
        note = Note(f"{others[0].name} is read by itself, without its configuration. {error}")
    blueprint = _open(others[0])

    def build(settings: Settings) -> Pipeline:
        pipeline = blueprint.build(settings)
        return replace(pipeline, notes=(*pipeline.notes, note))

    return others[0], replace(blueprint, build=build)
