"""One module a family. Each recognises its files by content, and opens them."""

from importlib import import_module
from typing import Protocol, cast

from engine.files import Files
from engine.pipeline import Blueprint

FOLDER_FAMILIES = ("kimi", "taonet", "glm", "indictrans")
"""These claim a folder, and each of its tokenizer files, before any library sees them."""
FILE_FAMILIES = ("sentencepiece", "tiktoken", "tekken", "tokenizer_json", "gguf")
"""These read one file, each with its own library."""


class Family(Protocol):
    FILES: tuple[str, ...]
    """The names of a folder family's tokenizer files."""

    def matches(self, files: Files) -> bool:
        """Cheap, and true even if a file is missing, so that `open` can name it."""

    def open(self, files: Files) -> Blueprint: ...


def module(name: str) -> Family:
    return cast(Family, import_module(f"{__name__}.{name}"))
