"""What to group a text under: the language that its record states, or else the script that it is in."""

import numpy as np

from engine.corpus.batches import Batch
from engine.scripts import script_codes, script_names

MAX_LANGUAGES = 1000
LOOKED_AT_BYTES = 2000
OTHER, NO_LETTERS, SEVERAL = "other", "no letters", "several"


class Languages:
    def __init__(self, files: int) -> None:
        self.by_file = [""] * files
        self._scripts: dict[int, str] = {}
        self._seen: set[str] = set()

    def of(self, batch: Batch) -> str:
        """A file has one script, which is that of its first batch."""
        if not batch.language and batch.file not in self._scripts:
            self._scripts[batch.file] = _main_script(batch.joined)
        language = batch.language.strip() or self._scripts.get(batch.file, OTHER)
        if len(self._seen) < MAX_LANGUAGES:
            self._seen.add(language)
        self.by_file[batch.file] = language if self.by_file[batch.file] in ("", language) else SEVERAL
        return language if language in self._seen else OTHER


def _main_script(text: bytes) -> str:
    middle = max(0, len(text) - LOOKED_AT_BYTES) // 2
    letters = np.bincount(script_codes(text[middle : middle + LOOKED_AT_BYTES].decode(errors="ignore")))[1:]
    return f"{script_names()[letters.argmax() + 1]} script" if letters.any() else NO_LETTERS
