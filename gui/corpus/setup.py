"""The controls that say which files are counted, and how they are read."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QMenu, QPushButton, QWidget

from engine.corpus import Method, Report
from engine.corpus.files import Layout
from engine.wording import counted
from gui.widgets import layouts, plain
from gui.widgets.file_dialogs import COMMON_CHARSETS, ask_for_files, ask_for_folder

AUTOMATIC = "Automatic"


class Setup(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.paths: list[Path] = []
        self.summary = plain.ElidedLabel()
        self.field = plain.named(QComboBox(), "Field to count")
        self.field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.field.setMaximumWidth(220)
        self.field.addItem(AUTOMATIC, "")
        self.charset = plain.named(QComboBox(), "Encoding of the files")
        self.charset.addItem(AUTOMATIC, "")
        for name in COMMON_CHARSETS.split():
            self.charset.addItem(name, name)
        self.by_line = QCheckBox("&Lines are records")
        self.by_line.setToolTip("Count each line of a text file by itself. Otherwise a file is one record.")
        add, self.clear_button = QPushButton("+ F&iles"), QPushButton("Clea&r")
        add.setAccessibleName("Add files or a folder")
        add.setMenu(menu := QMenu(add))
        menu.addAction("&Files…", self.ask_for_files)
        menu.addAction("F&older…", self.ask_for_folder)

        row = layouts.row(add, self.clear_button, self.summary, on=self, stretched=[self.summary])
        for caption, box in ("Fiel&d", self.field), ("E&ncoding", self.charset):
            row.addWidget(plain.buddy(caption, box))
            row.addWidget(box)
            row.addSpacing(6)
            box.activated.connect(self.changed)
        row.addWidget(self.by_line)
        self.by_line.toggled.connect(self.changed)
        self.clear_button.clicked.connect(lambda: self.replace_paths([]))
        self._show_paths()

    @property
    def method(self) -> Method:
        return Method(self.field.currentData(), self.charset.currentData(), self.by_line.isChecked())

    def ask_for_files(self) -> None:
        ask_for_files(self, "Add Files to the Corpus", self.add_paths)

    def ask_for_folder(self) -> None:
        ask_for_folder(self, self.add_paths)

    def set_paths(self, paths: Sequence[Path]) -> None:
        self.paths = list(dict.fromkeys(paths))
        self._show_paths()
        self.changed.emit()

    def add_paths(self, paths: Sequence[Path]) -> None:
        self.set_paths([*self.paths, *paths])

    def replace_paths(self, paths: Sequence[Path]) -> None:
        """What was chosen for the files before would misread these."""
        self._offer_fields([], "")
        self.charset.setCurrentIndex(0)
        self.set_paths(paths)

    def show_report(self, report: Report) -> None:
        size = self.locale().formattedDataSize(sum(file.size for file in report.files), 1)
        self._show_paths(f"{counted(len(report.files), 'file')}, {size}")
        self._offer_fields(report.fields, report.method.field)
        self.by_line.setEnabled(any(file.layout is Layout.TEXT for file in report.files))

    def _offer_fields(self, names: Sequence[str], chosen: str) -> None:
        self.field.clear()
        self.field.addItem(f"{AUTOMATIC}: {names[0]}" if names and not chosen else AUTOMATIC, "")
        for name in dict.fromkeys(filter(None, [*names, chosen])):
            self.field.addItem(name, name)
        self.field.setCurrentIndex(self.field.findData(chosen))
        self.field.setEnabled(self.field.count() > 1)

    def _show_paths(self, size: str = "") -> None:
        names = ", ".join(path.name for path in self.paths[:50])
        self.summary.setText("  ·  ".join(filter(None, (size, names))))
        self.summary.setToolTip(plain.tooltip("\n".join(map(str, self.paths[:20]))))
        self.clear_button.setEnabled(bool(self.paths))
        self.field.setEnabled(self.field.count() > 1)
