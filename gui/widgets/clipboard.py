"""Text for the clipboard, handed over as UTF-8 so that a long one is never converted."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, QMimeData

from engine import jobs


def text_data(text: bytes | QByteArray) -> QMimeData:
    data = QMimeData()
    data.setData("text/plain", text)
    return data


def packed(chunks: Sequence[bytes]) -> QByteArray:
    """For a worker. Room is made once, since growing would copy the whole while holding the GIL."""
    text = QByteArray()
    text.reserve(sum(map(len, chunks)))
    for chunk in chunks:
        jobs.checkpoint()
        text.append(QByteArray(chunk))
    return text
