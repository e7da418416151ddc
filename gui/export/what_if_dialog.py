"""Tries out new tokens on the present input. The window's tokenizer changes only if the user asks."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QDialogButtonBox, QGridLayout, QPlainTextEdit, QWidget

from engine import InspectorError, Tokenizer
from engine.display import visible
from engine.lexicon.what_if import Addition, Trial, try_tokens
from gui.export.save_dialog import SaveDialog
from gui.state import State
from gui.theme import text_font
from gui.widgets import plain
from gui.widgets.dialog import Dialog
from gui.widgets.tokens import TokenView

TYPING_PAUSE_MS = 250
LISTED_ADDITIONS = 5
INVITATION = "Type tokens above, one a line. Spaces count."


class WhatIfDialog(Dialog):
    def __init__(self, state: State, window: QWidget, tokenizer: Tokenizer) -> None:
        super().__init__(window, "What If I Add Tokens?", state.workers)
        self._state, self._window, self._tokenizer = state, window, tokenizer
        self._trial: Trial | None = None
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self.verdict = plain.emphasised(plain.label(), 1.3)
        self.details = plain.label(wrap=True, selectable=True)

        grid = QGridLayout(self)
        self.ordinary = self._token_list(grid, 0, "&Ordinary tokens")
        self.special = self._token_list(grid, 1, "S&pecial tokens")
        self.view = TokenView()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.use_button = buttons.addButton("&Use in the Window", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button = buttons.addButton("&Save…", QDialogButtonBox.ButtonRole.ActionRole)
        for row, widget in enumerate((self.verdict, self.details, self.view, buttons), 2):
            grid.addWidget(widget, row, 0, 1, 2)
        grid.setRowStretch(4, 1)
        self.resize(820, 600)

        self._pause.timeout.connect(self._try)
        self.use_button.clicked.connect(self._use)
        self.save_button.clicked.connect(self._save)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._stop)
        state.encoding_changed.connect(self._try)
        self._try()

    def _token_list(self, grid: QGridLayout, column: int, caption: str) -> QPlainTextEdit:
        editor = QPlainTextEdit(tabChangesFocus=True, placeholderText="One a line")
        editor.setMaximumHeight(110)
        editor.setAccessibleName(caption.replace("&", ""))
        editor.setFont(text_font())
        option = QTextOption()
        option.setFlags(QTextOption.Flag.ShowTabsAndSpaces)
        editor.document().setDefaultTextOption(option)
        editor.textChanged.connect(self._wait_for_pause)
        grid.addWidget(plain.buddy(caption, editor), 0, column)
        grid.addWidget(editor, 1, column)
        return editor

    def _wait_for_pause(self) -> None:
        self.workers.cancel(self.lane)
        self._offer(None)
        self._pause.start()

    def _try(self) -> None:
        ordinary, special = _lines(self.ordinary), _lines(self.special)
        if ordinary or special:
            work = partial(try_tokens, self._tokenizer, self._state.input, ordinary, special)
            self.workers.run(self.lane, work, self._show, failed=self._refuse, label="Adding tokens")
        else:
            self._show_original(INVITATION)

    def _show(self, trial: Trial) -> None:
        self._offer(trial)
        original = self._state.encoding
        self.verdict.setText(_change(None if original is None else len(original), len(trial.encoding)))
        lines = [_describe(addition) for addition in trial.additions[:LISTED_ADDITIONS]]
        if (unlisted := len(trial.additions) - LISTED_ADDITIONS) > 0:
            lines.append(f"…and {unlisted:,} more")
        before, after = len(self._tokenizer.vocabulary), len(trial.tokenizer.vocabulary)
        if after > before:
            lines.append(
                f"The vocabulary grows from {before:,} to {after:,}. The model needs as many embeddings."
            )
        self.details.setText("\n".join(lines))
        self.view.set_encoding(trial.encoding)
        if trial.first_use is not None:
            self.view.reveal(trial.first_use)

    def _refuse(self, error: InspectorError) -> None:
        self._show_original(str(error))

    def _show_original(self, remark: str) -> None:
        self._offer(None)
        original = self._state.encoding
        self.verdict.setText("" if original is None else _change(None, len(original)))
        self.details.setText(remark)
        self.view.set_encoding(original)

    def _offer(self, trial: Trial | None) -> None:
        self._trial = trial
        self.use_button.setEnabled(trial is not None)
        self.save_button.setEnabled(trial is not None)

    def _use(self) -> None:
        if trial := self._trial:
            self.accept()
            self._state.open_tokenizer(lambda: trial.tokenizer, "Adding tokens")

    def _save(self) -> None:
        if self._trial:
            dialog = SaveDialog(self._state, self._window, self._trial.tokenizer)
            dialog.setParent(self, dialog.windowFlags())
            dialog.open()

    def _stop(self) -> None:
        self._pause.stop()
        self._state.encoding_changed.disconnect(self._try)


def _lines(editor: QPlainTextEdit) -> list[str]:
    # Plain text would turn a no-break space into an ordinary one.
    return list(filter(None, editor.document().toRawText().split("\N{PARAGRAPH SEPARATOR}")))


def _change(before: int | None, after: int) -> str:
    if before is None:
        return f"{after:,} tokens"
    difference = f"{abs(after - before):,} {'more' if after > before else 'fewer'}"
    return f"{before:,} → {after:,} tokens: {'no change' if after == before else difference}"


def _describe(addition: Addition) -> str:
    if addition.id is None:
        return f"{visible(addition.text)} is not taken by this tokenizer"
    uses = {0: "not used here", 1: "used once"}.get(addition.count, f"used {addition.count:,} times")
    verb = "gets" if addition.is_new else "already has"
    return f"{visible(addition.text)} {verb} the id {addition.id}, {uses}"
