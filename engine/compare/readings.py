"""Whether the other readings of a tokenizer's folder give other ids for a text.

The question is asked unbidden, while the user types. Loading a tokenizer holds the GIL for up to a
second, so the readings are loaded and run in a process of their own.
"""

import os
from contextlib import suppress
from functools import cache

import numpy as np

from engine import utf8
from engine.errors import InspectorError
from engine.files import Files
from engine.host import Host
from engine.loading import load, readings
from engine.options import Settings
from engine.tokenizer import Tokenizer

CHECKED_BYTES = 200_000
NICENESS = 10


def rivals(tokenizer: Tokenizer) -> list[str]:
    """The other readings, which ought to agree with this one."""
    # The bare model inside such a family is only one of its steps, and nobody's idea of the whole.
    if not tokenizer.files.chosen and readings.claimants(tokenizer.files):
        return []
    return [name for name in tokenizer.readings if name != tokenizer.reading]


def read_as(tokenizer: Tokenizer, reading: str) -> Tokenizer:
    """The same files in another reading, with the same options as far as it has them."""
    other = load(tokenizer.source, reading=reading, trust_remote_code=tokenizer.files.consent)
    return _with_settings(other, tokenizer.settings)


class SecondOpinion:
    """Keeps one tokenizer's readings loaded in its host, until it is closed."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._host = Host()

    def dissenters(self, tokenizer: Tokenizer, text: bytes) -> tuple[str, ...]:
        """The readings that differ from this one within the first `CHECKED_BYTES`."""
        if not rivals(tokenizer):
            return ()
        beginning = text[: utf8.character_start(text, CHECKED_BYTES)].decode()
        return tuple(
            self._host.ask(
                f"{__name__}:{_dissenters.__name__}",
                source=self.files.source,
                reading=tokenizer.reading,
                settings=tokenizer.settings,
                text=beginning,
            )
        )

    def close(self) -> None:
        self._host.close()


def _dissenters(source: str, reading: str, settings: Settings, text: str) -> list[str]:
    """Runs in the host, which is offline. A reading that fails, or lacks consent, has no say."""
    _give_way()
    if not (loaded := _loaded(source, reading)):
        return []
    lead, names = _with_settings(loaded, settings), []
    for name in rivals(lead):
        if other := _loaded(source, name):
            with suppress(InspectorError):
                if not _agree(lead, _with_settings(other, settings), text):
                    names.append(name)
    return names


def _agree(one: Tokenizer, other: Tokenizer, text: str) -> bool:
    # A bare model does not know which tokens its folder adds, so there it cannot disagree.
    if not all(each.option("add_special").default for each in (one, other)):
        one, other = one.with_options(add_special=False), other.with_options(add_special=False)
    return np.array_equal(one.encode(text).ids, other.encode(text).ids)


def _with_settings(tokenizer: Tokenizer, settings: Settings) -> Tokenizer:
    shared = settings.keys() & tokenizer.settings.keys()
    return tokenizer.with_options(**{name: settings[name] for name in shared})


@cache
def _loaded(source: str, reading: str) -> Tokenizer | None:
    with suppress(InspectorError):
        return load(source, reading=reading)
    return None


@cache
def _give_way() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
