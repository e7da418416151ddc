"""The About dialog, with the licences of what the app is built on."""

import re
from importlib import metadata

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QLabel, QPlainTextEdit, QWidget

import resources
from engine.folders import APP
from engine.version import VERSION
from gui.shell.diagnostics import log_path
from gui.widgets import plain
from gui.widgets.dialog import Dialog
from gui.workers import Workers

NOTICES = resources.FOLDER / "THIRD_PARTY_NOTICES.txt"
SUMMARY = "Shows exactly what a language model receives for a text.\nFree software under the MIT licence."


class AboutDialog(Dialog):
    def __init__(self, parent: QWidget, workers: Workers) -> None:
        super().__init__(parent, "About Tokenizer Inspector", workers)
        self.resize(760, 560)
        title = plain.label(f"Tokenizer Inspector {VERSION}", selectable=True)
        title.setStyleSheet("font-size: 16pt; font-weight: bold")
        self.notices = plain.named(QPlainTextEdit(readOnly=True), "Third-party licences")
        self.notices.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(16)
        grid.addWidget(QLabel(pixmap=self.windowIcon().pixmap(72)), 0, 0, 2, 1)
        grid.addWidget(title, 0, 1)
        grid.addWidget(plain.label(SUMMARY), 1, 1)
        grid.addWidget(self.notices, 2, 0, 1, 2)
        grid.addWidget(plain.label(f"Log: {log_path()}", wrap=True, selectable=True), 3, 0, 1, 2)
        grid.addWidget(buttons, 4, 0, 1, 2)
        grid.setColumnStretch(1, 1)
        workers.run(self.lane, third_party_notices, self.notices.setPlainText)


def third_party_notices() -> str:
    """A packaged app brings the full notices. An installed one lists what it requires."""
    if NOTICES.exists():
        return NOTICES.read_text(encoding="utf-8")
    installed = [
        distribution
        for app in metadata.distributions(name=APP)
        for requirement in app.requires or ()
        for distribution in metadata.distributions(name=re.split(r"[^\w.-]", requirement)[0])
        if "extra ==" not in requirement
    ]
    lines = {f"{each.name} {each.version}: {licence_name(each)}" for each in installed}
    return "\n".join(["Built on:", "", *sorted(lines, key=str.casefold)])


def licence_name(distribution: metadata.Distribution) -> str:
    fields = distribution.metadata
    classifiers = [each for each in fields.get_all("Classifier", []) if each.startswith("License ::")]
    names = [
        *fields.get_all("License-Expression", []),
        *(classifier.split(" :: ")[-1] for classifier in classifiers),
        *fields.get_all("License", []),
        "see its own files",
    ]
    return str(names[0]).strip().partition("\n")[0]
