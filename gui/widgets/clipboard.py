"""Text for the clipboard, handed over as UTF-8 so that a long one is never converted."""

from collections import deque
from collections.abc import Iterable

from PySide6.QtCore import QByteArray, QMimeData

from engine import jobs


def text_data(text: bytes | QByteArray) -> QMimeData:
    data = QMimeData()
    data.setData("text/plain", text)
    return data


def packed(chunks: Iterable[bytes]) -> QByteArray:
    """For a worker. Growing the array, or freeing all the chunks at once, would hold the GIL for long."""
    text, waiting = QByteArray(), deque(chunks)
    text.reserve(sum(map(len, waiting)))
    while waiting:
        jobs.checkpoint()
        text.append(QByteArray(waiting.popleft()))
    return text
