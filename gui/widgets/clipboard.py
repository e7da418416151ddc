"""Text to and from the clipboard, as UTF-8 so that a long one is never converted."""

from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterable

from PySide6.QtCore import QByteArray, QMimeData
from PySide6.QtWidgets import QApplication, QLineEdit

from engine import InspectorError, jobs, utf8


def text_data(text: bytes | QByteArray) -> QMimeData:
    data = QMimeData()
    data.setData("text/plain", text)
    return data


def copy_text(text: str) -> None:
    """PySide would take a leading U+FEFF, with which many a token begins, for a byte-order mark."""
    QApplication.clipboard().setMimeData(text_data(text.encode(errors="replace")))


def pasted_text(source: QMimeData) -> bytes:
    """As UTF-8. Qt drops a leading U+FEFF, and PySide any lone surrogate, without a word."""
    if source is QApplication.clipboard().mimeData() and _holds_lone_surrogate():
        raise InspectorError(
            f"The clipboard holds {utf8.LONE_SURROGATE}. Copy the text again, with whole characters."
        )
    text = source.text().encode()
    return BOM_UTF8 + text if source.data("text/plain") == BOM_UTF8 + text else text


def _holds_lone_surrogate() -> bool:
    """In the clipboard's beginning. A field counts what it is given before PySide gets to see it."""
    field = QLineEdit(echoMode=QLineEdit.EchoMode.NoEcho)
    field.paste()
    lost = field.cursorPosition() - len(field.text().encode("utf-16-le")) // 2
    # A full field may end in the middle of a character.
    return lost > (field.cursorPosition() == field.maxLength())


def packed(chunks: Iterable[bytes]) -> QByteArray:
    """For a worker. Growing the array, or freeing all the chunks at once, would hold the GIL for long."""
    text, waiting = QByteArray(), deque(chunks)
    text.reserve(sum(map(len, waiting)))
    while waiting:
        jobs.checkpoint()
        text.append(QByteArray(waiting.popleft()))
    return text
