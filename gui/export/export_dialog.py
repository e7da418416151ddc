"""Asks where to export, and which of a tab's choices."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from engine.export.atomic import refuse_to_replace, write_file
from engine.export.saving import own_files
from gui.export.writing import write
from gui.offers import Choice, Offer
from gui.state import State


class ExportDialog(QFileDialog):
    def __init__(self, state: State, window: QWidget, offer: Offer) -> None:
        super().__init__(window, f"Export {offer.stem.title()}")
        self._state, self._window = state, window
        self._choices = {choice.name_filter: choice for choice in offer.choices}
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        # The question is asked when the file is written, and so about the name that it really gets.
        self.setOption(QFileDialog.Option.DontConfirmOverwrite)
        self.setNameFilters(list(self._choices))
        self.selectFile(offer.stem + offer.choices[0].format.suffix)
        self.accepted.connect(self._export)

    def _export(self) -> None:
        path = Path(self.selectedFiles()[0])
        choice = self._choice_for(path)
        if not path.suffix:
            path = path.with_suffix(choice.format.suffix)
        tokenizer, text_path = self._state.tokenizer, self._state.text.path

        def work(overwrite: bool) -> None:
            refuse_to_replace(path, [text_path])
            refuse_to_replace(path, own_files(tokenizer) if tokenizer else ())
            write_file(path, choice.export(choice.format), overwrite=overwrite)

        write(self._state, self._window, path, work)

    def _choice_for(self, path: Path) -> Choice:
        """An ending that the user typed counts for more than the list of formats."""
        listed = self._choices[self.selectedNameFilter()]
        candidates = sorted(self._choices.values(), key=lambda choice: choice.scope != listed.scope)
        fitting = (choice for choice in (listed, *candidates) if choice.format.suffix == path.suffix.lower())
        return next(fitting, listed)
