"""The files of one tokenizer, wherever they came from."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine import utf8
from engine.errors import InspectorError, read_errors
from engine.wording import listed

MAX_FILE_BYTES = 256 << 20
HEAD_BYTES = 4096
UNPAIRED_ESCAPE = re.compile(rb"\\ud(?:[89ab]\w\w(?!\\ud[c-f])|[c-f](?<!\\ud[89ab]..\\ud.)\w\w)")
UNLIMITED_LENGTH = 10**9
"""transformers writes 10³⁰ for a model whose maximum length it does not know."""


@dataclass(frozen=True, eq=False)
class Files:
    source: str
    """The built-in's name, the absolute path or the Hub id that leads here."""
    name: str
    """What to call the tokenizer."""
    folder: Path
    chosen: str | None = None
    """The name of the one file to read. None stands for the folder as a whole."""
    consent: bool | str = False
    """Whether the folder's own code may run: True, or the digest of the code that was agreed to."""
    _contents: dict[str, bytes] = field(default_factory=dict, init=False, repr=False)

    def has(self, name: str) -> bool:
        """A dangling link counts, so that reading it names the cause."""
        return (self.folder / name).is_file() or (self.folder / name).is_symlink()

    def require(self, names: Sequence[str], family: str) -> None:
        for name in names:
            if not self.has(name):
                raise InspectorError(f"{name} is missing from {self.source}. {family} needs {listed(names)}.")

    def head(self, name: str | None) -> bytes:
        """The first bytes of a file, to recognise it by. Empty if there is no such file."""
        return self._read(name, HEAD_BYTES) if name and self.has(name) else b""

    def read(self, name: str) -> bytes:
        """A file's bytes. They are kept, so that a tokenizer does not change when its files do."""
        if name not in self._contents:
            self._contents[name] = self._read(name, None)
        return self._contents[name]

    def contents(self, names: Iterable[str]) -> dict[str, bytes]:
        """The bytes of those files that exist."""
        return {name: self.read(name) for name in names if self.has(name)}

    def json(self, name: str) -> dict[str, Any]:
        """A file's JSON object, or an empty one if there is no such file."""
        if not self.has(name):
            return {}
        try:
            document = json.loads(self.read(name))
        except RecursionError:
            raise InspectorError(f"{self.folder / name} is nested too deeply to be a tokenizer's.") from None
        except ValueError as error:
            # After a semicolon, Python advises the programmer.
            cause = str(error).partition(";")[0]
            raise InspectorError(f"{self.folder / name} is not valid JSON: {cause}") from None
        # The escape alone proves nothing: its backslash may itself be escaped.
        if (half := UNPAIRED_ESCAPE.search(self.read(name))) and utf8.holds_lone_surrogate(document):
            raise InspectorError(
                f"{self.folder / name} holds {utf8.LONE_SURROGATE}. Look for {half[0].decode()}."
            )
        if not isinstance(document, dict):
            raise InspectorError(f"{self.folder / name} should hold a JSON object, and holds something else.")
        return document

    def model_json(self, name: str) -> dict[str, Any]:
        """Like `json`, but empty for what lies beside a lone tokenizer file, and may be another model's."""
        return self.json(name) if self.chosen is None or self.has("tokenizer_config.json") else {}

    def max_length(self) -> int | None:
        """The longest input that the model takes, if its configuration says."""
        model = self.json("config.json")
        text_model = model["text_config"] if isinstance(model.get("text_config"), dict) else model
        keys = ("max_position_embeddings", "n_positions", "max_sequence_length", "max_source_positions")
        limits = (self.json("tokenizer_config.json").get("model_max_length"), *map(text_model.get, keys))
        return next((limit for limit in limits if type(limit) is int and 0 < limit < UNLIMITED_LENGTH), None)

    def _read(self, name: str, count: int | None) -> bytes:
        path = self.folder / name
        if path.is_symlink() and not path.exists():
            raise InspectorError(f"{path} is a link to a file that is gone. Download or copy it again.")
        with read_errors(path):
            if count is None and path.stat().st_size > MAX_FILE_BYTES:
                raise InspectorError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB, too large for a tokenizer.")
            with path.open("rb") as file:
                return file.read(count)
