"""What a tab offers to export."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter

from engine import InspectorError
from engine.export.formats import Format

Exporter = Callable[[Format], Iterable[bytes]]
"""Runs in a worker, so it holds what it needs and touches no widget."""


@dataclass(frozen=True)
class Choice:
    format: Format
    export: Exporter
    scope: str = ""
    """Tells apart choices of one format: "whole vocabulary"."""

    @property
    def name_filter(self) -> str:
        return f"{', '.join(filter(None, (self.format.label, self.scope)))} (*{self.format.suffix})"


@dataclass(frozen=True)
class Offer:
    stem: str
    """The file's name, until the user types another."""
    choices: Sequence[Choice]


def png_chunks(image: QImage, _: Format) -> list[bytes]:
    buffer = QBuffer()
    writer = QImageWriter(buffer, b"png")
    if not writer.write(image):
        raise InspectorError(f"The picture cannot be made: {writer.errorString()}.")
    return [bytes(buffer.data().data())]
