"""Dialogs that ask what to open. None of them blocks: each calls back if the user agrees."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QWidget

TakePaths = Callable[[Sequence[Path]], object]
COMMON_CHARSETS = (
    "utf-8 utf-16-le utf-16-be utf-32-le cp1252 iso8859-1 cp1250 cp1251 koi8-r cp1253 cp1254 cp1255 cp1256 "
    "cp874 gb18030 gbk big5 shift_jis cp932 euc_jp euc_kr mac-roman"
)


def ask_for_files(parent: QWidget, title: str, take: TakePaths, *, several: bool = True) -> None:
    modes = QFileDialog.FileMode
    _ask(parent, title, modes.ExistingFiles if several else modes.ExistingFile, take)


def ask_for_folder(parent: QWidget, take: TakePaths) -> None:
    _ask(parent, "Open a Folder", QFileDialog.FileMode.Directory, take)


def ask_for_charset(parent: QWidget, current: str, take: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Reopen with Encoding")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLabelText("Read the file again in this &encoding:")
    dialog.setComboBoxItems(COMMON_CHARSETS.split())
    dialog.setComboBoxEditable(True)
    dialog.setTextValue(current)
    dialog.textValueSelected.connect(take)
    dialog.open()


def _ask(parent: QWidget, title: str, mode: QFileDialog.FileMode, take: TakePaths) -> None:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    # The files in the Hub's cache are links, and their targets have neither names nor neighbours.
    dialog.setOption(QFileDialog.Option.DontResolveSymlinks)
    dialog.accepted.connect(lambda: take([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()
