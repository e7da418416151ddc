"""The formats that anything is exported in."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path

Chunks = Iterator[bytes]
"""Text is UTF-8, and no chunk ends inside a character."""

ROWS_AT_ONCE = 4096


class Format(StrEnum):
    label: str
    suffix: str

    COLOR = "color", "Coloured text for a terminal", ".ansi"
    TABLE = "table", "Aligned columns", ".txt"
    IDS = "ids", "List of ids", ".txt"
    TEXT = "text", "Text", ".txt"
    JSON = "json", "JSON", ".json"
    JSONL = "jsonl", "JSON Lines", ".jsonl"
    CSV = "csv", "CSV", ".csv"
    TSV = "tsv", "TSV", ".tsv"
    MAP = "map", "Map of pieces to ids", ".json"
    HTML = "html", "Web page", ".html"
    MARKDOWN = "markdown", "Markdown", ".md"
    NPY = "npy", "NumPy array", ".npy"
    NPZ = "npz", "NumPy arrays", ".npz"
    PT = "pt", "PyTorch tensors", ".pt"
    PNG = "png", "Picture of the view", ".png"

    def __new__(cls, name: str, label: str = "", suffix: str = "") -> "Format":
        member = str.__new__(cls, name)
        member._value_, member.label, member.suffix = name, label, suffix
        return member

    @property
    def is_binary(self) -> bool:
        return self in (Format.NPY, Format.NPZ, Format.PT, Format.PNG)


def format_of(path: Path, formats: Sequence[Format]) -> Format | None:
    """The first of `formats` that the file's name suggests."""
    return next((format for format in formats if format.suffix == path.suffix.lower()), None)
