"""Asking for the two kinds of side that the picker does not know: pasted ids, and the user's own Python."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from engine import InspectorError
from engine.compare.sides import PastedIds
from engine.loading.environments import examine, interpreter
from engine.pasted import parse_ids, read_ids
from gui.widgets import layouts, plain
from gui.widgets.dialog import Dialog
from gui.widgets.editor import TrueTextEdit
from gui.widgets.file_dialogs import ask_for_files, ask_for_folder
from gui.workers import Workers

Role = QDialogButtonBox.ButtonRole


class _Question(Dialog):
    """It stays open, and says why, until the answer is good."""

    answered = Signal(object)

    def __init__(self, parent: QWidget, title: str, workers: Workers, advice: str, field: QWidget) -> None:
        super().__init__(parent, title, workers)
        self.setMinimumWidth(580)
        self.outcome = plain.named(plain.label(wrap=True, selectable=True), "Outcome")
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.submit = self.buttons.addButton("&Compare", Role.AcceptRole)
        self.buttons.rejected.connect(self.reject)
        parts = plain.label(advice, wrap=True), field, self.outcome, self.buttons
        layouts.column(*parts, on=self, margins=layouts.USUAL_MARGINS)
        self.submit.setDefault(True)

    def _offer(self, caption: str, browse: Callable[[], object]) -> None:
        self.buttons.addButton(caption, Role.ResetRole).clicked.connect(lambda: browse())

    def _try(self, work: Callable[[], object], doing: str) -> None:
        self.outcome.setText(doing)
        self.workers.run(self.lane, work, self._answer, failed=self._refuse)

    def _refuse(self, error: InspectorError) -> None:
        self.outcome.setText(str(error))

    def _answer(self, answer: object) -> None:
        self.accept()
        self.answered.emit(answer)


class IdsDialog(_Question):
    """Answers with `PastedIds`."""

    def __init__(self, parent: QWidget, workers: Workers) -> None:
        self.editor = TrueTextEdit("Ids", "[1, 2, 3], tensor([[1, 2, 3]]), or a dict with input_ids")
        self.editor.setTabChangesFocus(True)
        advice = (
            "Paste the ids that your server or program gave for this input. They are read as tokens of A."
        )
        super().__init__(parent, "Compare with Ids", workers, advice, self.editor)
        self._offer("&File…", partial(ask_for_files, self, "Open Ids", self._read, several=False))
        self.buttons.accepted.connect(self._parse)
        self.editor.refused.connect(self._refuse)

    def _parse(self) -> None:
        source = self.editor.source
        self._try(lambda: PastedIds("Pasted ids", parse_ids(source)), "Reading…")

    def _read(self, paths: Sequence[Path]) -> None:
        self._try(lambda: PastedIds(paths[0].name, read_ids(paths[0])), "Reading…")


class EnvironmentDialog(_Question):
    """Answers with an `Environment`."""

    def __init__(self, parent: QWidget, workers: Workers, last_path: str) -> None:
        self.path = plain.named(QLineEdit(last_path, clearButtonEnabled=True), "Python interpreter")
        self.path.setPlaceholderText("The path of a Python, or the folder of its environment")
        advice = (
            "Choose the Python that you train or serve with. The open tokenizer is run there, with the "
            "transformers, sentencepiece or icetk that it finds. Nothing is installed."
        )
        super().__init__(parent, "Does My Environment Agree?", workers, advice, self.path)
        self._offer("&File…", partial(ask_for_files, self, "Choose a Python", self._take, several=False))
        self._offer("F&older…", partial(ask_for_folder, self, self._take))
        self.buttons.accepted.connect(self._examine)

    def _take(self, paths: Sequence[Path]) -> None:
        self.path.setText(str(paths[0]))

    def _examine(self) -> None:
        path = self.path.text()
        self._try(lambda: examine(interpreter(path)), "Asking it for its libraries…")
