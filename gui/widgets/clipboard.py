"""Text for the clipboard, handed over as UTF-8 so that a long one is never converted."""

from PySide6.QtCore import QByteArray, QMimeData


def text_data(text: bytes | QByteArray) -> QMimeData:
    data = QMimeData()
    data.setData("text/plain", text)
    return data
