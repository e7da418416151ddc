"""Asks where to save a tokenizer."""

import re
from pathlib import Path

from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from engine import InspectorError, Tokenizer
from engine.export.saving import native_files, prefixed, save
from gui.export.writing import write
from gui.state import State
from gui.widgets import layouts, plain
from gui.widgets.dialog import Dialog
from gui.widgets.file_dialogs import ask_for_folder


class SaveDialog(Dialog):
    def __init__(self, state: State, window: QWidget, tokenizer: Tokenizer) -> None:
        super().__init__(window, "Save Tokenizer", state.workers)
        self.setMinimumWidth(560)
        self._state, self._window, self._tokenizer = state, window, tokenizer
        self._names: list[str] = []
        folder_name = re.sub(r"[^\w.-]+", "-", tokenizer.name).strip("-.") + "-saved"
        self.folder = plain.named(QLineEdit(str(Path.home() / folder_name)), "Folder")
        self.prefix = plain.named(
            QLineEdit(placeholderText="None. Other libraries look for the plain names."), "Prefix"
        )
        self.files = plain.label(wrap=True)
        browse = QPushButton("&Browse…", autoDefault=False)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Save | kinds.Cancel)
        self.save_button = buttons.button(kinds.Save)

        place = layouts.row(self.folder, browse, stretched=[self.folder])
        form = QFormLayout(self)
        form.addRow("Tokenizer", plain.ElidedLabel(tokenizer.name))
        form.addRow("Folder", place)
        form.addRow("&Prefix", self.prefix)
        form.addRow("Files", self.files)
        form.addRow(buttons)

        browse.clicked.connect(lambda: ask_for_folder(self, lambda paths: self.folder.setText(str(paths[0]))))
        self.folder.textChanged.connect(self._preview)
        self.prefix.textChanged.connect(self._preview)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._save)
        state.workers.run(self.lane, lambda: list(native_files(tokenizer)), self._take_names)

    def _take_names(self, names: list[str]) -> None:
        self._names = names
        self._preview()

    def _preview(self) -> None:
        try:
            self.files.setText("\n".join(prefixed(name, self.prefix.text()) for name in self._names))
            self.save_button.setEnabled(bool(self.folder.text().strip()))
        except InspectorError as error:
            self.files.setText(str(error))
            self.save_button.setEnabled(False)

    def _save(self) -> None:
        # A window has no working folder that its user knows of.
        folder = Path.home() / self.folder.text().strip().removeprefix("~/")
        tokenizer, prefix = self._tokenizer, self.prefix.text()

        def work(overwrite: bool) -> None:
            save(tokenizer, folder, prefix=prefix, overwrite=overwrite)

        write(self._state, self._window, folder, work)
