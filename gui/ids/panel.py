"""The ids on the left, and the text that they decode to on the right."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSettings, QSize
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout

from engine.inputs import Text
from engine.pasted import Decoded, Listing, Pasted
from engine.pasted.files import open_ids
from gui.actions import Action, Menu
from gui.ids.drift import DriftBar
from gui.parts import InputPanel
from gui.state import State
from gui.widgets import plain
from gui.widgets.editor import TrueTextEdit
from gui.widgets.file_dialogs import ask_for_files

LANE = "open ids"
LINES = 10
INVITATION = (
    "Paste ids as your program printed them: 1 2 3, tensor([[1, 2]]), or a dict with input_ids and labels. "
    "Or drop a .npy or .pt file."
)
PRINTED_SUFFIXES = frozenset({".txt", ".log", ".csv", ".tsv", ".jsonl"})
"""Dropped while this panel is in front, such a file is meant as ids."""


class IdsPanel(InputPanel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._arrays: Listing | None = None
        """From a file that the editor cannot show, until the user types or pastes."""
        self.editor = TrueTextEdit("Ids", INVITATION)
        self.text = TrueTextEdit("Decoded text", "The decoded text")
        self.skip_special = QCheckBox("Skip special to&kens")
        self.skip_special.setToolTip("Leave special tokens, and -100, out of the decoded text.")
        self.drift = DriftBar(state)
        open_button = plain.flat_button("Open…", "Open a file of ids")

        left, right = QHBoxLayout(), QHBoxLayout()
        left.addWidget(plain.label("Ids"), 1)
        left.addWidget(open_button)
        right.addWidget(plain.label("Decoded text"), 1)
        right.addWidget(self.skip_special)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 2, 0, 0)
        grid.setVerticalSpacing(2)
        for column, (heading, editor) in enumerate(((left, self.editor), (right, self.text))):
            grid.addLayout(heading, 0, column)
            grid.addWidget(editor, 1, column)
            grid.setColumnStretch(column, 1)
            editor.setTabChangesFocus(True)
        grid.addWidget(self.drift, 2, 0, 1, 2)
        self.setFocusProxy(self.editor)

        self.editor.edited.connect(self._take_edit)
        self.editor.refused.connect(state.failed)
        self.skip_special.toggled.connect(self.activate)
        open_button.clicked.connect(self._ask_for_file)
        state.encoding_changed.connect(self._show_decoded)
        state.selection_changed.connect(self._show_selection)
        self._show_decoded()

    def sizeHint(self) -> QSize:
        return QSize(400, LINES * self.fontMetrics().lineSpacing())

    def activate(self) -> None:
        if self.isVisible():
            self.state.set_input(Pasted(self._arrays or self.editor.source, self.skip_special.isChecked()))

    def declared_actions(self) -> Sequence[Action]:
        drift = self.drift
        return [
            Action(Menu.FILE, 0, "Open &Ids…", self._ask_for_file),
            Action(Menu.VIEW, 35, "&Next Drift", partial(drift.step, 1), "F8", enabled=drift.has_places),
            Action(
                Menu.VIEW, 35, "Previous Drift", partial(drift.step, -1), "Shift+F8", enabled=drift.has_places
            ),
        ]

    def reveal(self, subject: object) -> None:
        """`subject` is printed ids as bytes, or a tuple of paths."""
        if isinstance(subject, bytes):
            self._show_printed(Text(subject))
        elif isinstance(subject, tuple):
            self._open(subject)

    def take_drop(self, paths: Sequence[Path]) -> bool:
        if is_mine := len(paths) == 1 and paths[0].suffix.lower() in PRINTED_SUFFIXES:
            self._open(paths)
        return is_mine

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue("skip_special", self.skip_special.isChecked())

    def restore_layout(self, settings: QSettings) -> None:
        self.skip_special.setChecked(bool(settings.value("skip_special", False, bool)))

    def _ask_for_file(self) -> None:
        ask_for_files(self, "Open Ids", self._open, several=False)

    def _open(self, paths: Sequence[Path]) -> None:
        path = paths[0]
        show = partial(self._show_file, path)
        self.state.workers.run(LANE, partial(open_ids, path), show, label=f"Reading {path.name}")

    def _show_file(self, path: Path, contents: Text | Listing) -> None:
        if isinstance(contents, Text):
            self._show_printed(Text(contents.source))
            return
        self.editor.open_text(Text(b""))
        self.editor.setPlaceholderText(
            f"{path.name}: {contents.size_in_words}. Paste others to replace them."
        )
        self._arrays = contents
        self.activate()

    def _show_printed(self, text: Text) -> None:
        self.editor.open_text(text)
        self._take_edit()

    def _take_edit(self) -> None:
        self.state.workers.cancel(LANE)
        self._arrays = None
        self.editor.setPlaceholderText(INVITATION)
        self.activate()

    def _show_decoded(self) -> None:
        decoded = self.state.encoding if isinstance(self.state.encoding, Decoded) else None
        if (text := b"" if decoded is None else decoded.text) != self.text.source:
            self.text.set_source(text)
        self.text.setReadOnly(True)
        self.drift.show_decoded(decoded)
        self._show_selection()

    def _show_selection(self) -> None:
        encoding = self.state.encoding
        is_shown = isinstance(encoding, Decoded) and encoding.source == self.text.source
        marked = self.state.selected_bytes if is_shown else range(0)
        self.text.set_marks(marked)
        if marked:
            self.text.reveal(marked.start)
