"""The two failures to load that the user can lift: by logging in, or by agreeing to run code."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QFontDatabase
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QSplitter,
    QWidget,
)

from engine import InspectorError
from engine.errors import ConsentNeeded, LoginNeeded
from engine.loading import hub
from engine.text_files import read_text
from gui.settings import Recipe
from gui.widgets import layouts, plain
from gui.widgets.dialog import Dialog
from gui.workers import Workers

TOKENS_PAGE = "https://huggingface.co/settings/tokens"
Role = QDialogButtonBox.ButtonRole


def remedies(
    error: InspectorError,
    recipe: Recipe,
    retry: Callable[[Recipe], object],
    parent: QWidget,
    workers: Workers,
) -> dict[str, Callable[[], object]]:
    """The buttons for a banner that says why `recipe` did not load."""

    def ask(dialog: Dialog, permitted: Recipe) -> None:
        dialog.accepted.connect(lambda: retry(permitted))
        dialog.open()

    if isinstance(error, LoginNeeded):
        return {
            "Open the Model's Page": partial(QDesktopServices.openUrl, QUrl(error.url)),
            "Log In…": lambda: ask(LoginDialog(parent, workers), recipe),
        }
    if isinstance(error, ConsentNeeded):
        agreed = replace(recipe, consent=error.digest)
        return {"Review the Code…": lambda: ask(ConsentDialog(parent, workers, error.scripts), agreed)}
    return {}


class LoginDialog(Dialog):
    def __init__(self, parent: QWidget, workers: Workers) -> None:
        super().__init__(parent, "Log In to Hugging Face", workers)
        self.setMinimumWidth(460)
        self.token = plain.named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), "Access token")
        self.token.setPlaceholderText("hf_…")
        self.outcome = plain.label(wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        submit = buttons.addButton("Log In", Role.AcceptRole)
        buttons.addButton("Get a Token", Role.HelpRole)
        buttons.helpRequested.connect(lambda: QDesktopServices.openUrl(QUrl(TOKENS_PAGE)))
        buttons.accepted.connect(self._log_in)
        buttons.rejected.connect(self.reject)
        advice = "Paste an access token that may read. It is kept where “hf auth login” keeps it."
        parts = plain.label(advice, wrap=True), self.token, self.outcome, buttons
        layouts.column(*parts, on=self, margins=layouts.USUAL_MARGINS)
        submit.setDefault(True)

    def _log_in(self) -> None:
        self.outcome.setText("Checking the token…")
        self.workers.run(
            self.lane,
            partial(hub.log_in, self.token.text().strip()),
            lambda _: self.accept(),
            failed=lambda error: self.outcome.setText(str(error)),
        )


class ConsentDialog(Dialog):
    def __init__(self, parent: QWidget, workers: Workers, scripts: tuple[Path, ...]) -> None:
        super().__init__(parent, "Run This Tokenizer's Code?", workers)
        self.resize(900, 600)
        self._scripts = scripts
        folder = Path(os.path.commonpath([script.parent for script in scripts]))
        self.files = plain.named(QListWidget(), "Files that would run")
        self.files.addItems([str(script.relative_to(folder)) for script in scripts])
        # Lines wrap, so that nothing hides beyond the right edge.
        self.code = plain.named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Code")
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        panes = QSplitter()
        panes.addWidget(self.files)
        panes.addWidget(self.code)
        panes.setSizes([220, 680])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.run_button = buttons.addButton("Run These Files", Role.AcceptRole)
        self.run_button.setAutoDefault(False)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        warning = (
            f"This tokenizer is Python code, in {folder}. It would run with all of your rights, so agree "
            "only if you trust its authors. If any of these files changes, you are asked again."
        )
        heading = plain.label(warning, wrap=True, selectable=True)
        layouts.column(heading, panes, buttons, on=self, stretched=[panes], margins=layouts.USUAL_MARGINS)
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setDefault(True)
        self.files.currentRowChanged.connect(self._show_script)
        self.files.setCurrentRow(0)

    def _show_script(self, row: int) -> None:
        self.code.clear()
        self.workers.run(
            self.lane,
            partial(read_text, self._scripts[row], "utf-8"),
            lambda text: self.code.setPlainText(text.source.decode()),
            failed=lambda error: self.code.setPlainText(str(error)),
        )
