"""Opens what the user names, picks or drops, and says what went wrong."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from os.path import isfile
from pathlib import Path
from pkgutil import resolve_name

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from engine import InspectorError
from engine.inputs import Text
from engine.loading.builtins import DEFAULT
from engine.loading.identify import Identified, identify
from engine.text_files import read_text
from gui import registry
from gui.settings import Recipe
from gui.state import State
from gui.widgets.banner import Message, Severity
from gui.widgets.file_dialogs import ask_for_charset

Claims = dict[str, list[Path]]
"""The files of each input panel, by its title."""


class Opener(QObject):
    began = Signal()
    """The user asked for something new, so what was said about the last request is stale."""
    reported = Signal(object)
    """A `Message` about what was not opened."""

    def __init__(self, window: QWidget, state: State) -> None:
        super().__init__(window)
        self._window, self._state = window, state
        self.is_replacing_text = False

    def open_paths(self, paths: Sequence[Path]) -> None:
        self.began.emit()
        self._state.workers.run("identify", partial(_sort, paths), self._open_identified, label="Opening")

    def open_tokenizer(self, recipe: Recipe) -> None:
        self.began.emit()
        self._load(recipe)

    def open_text(self, path: Path, charset: str | None = None) -> None:
        self.began.emit()
        self._read(path, charset)

    def reload_tokenizer(self) -> None:
        if tokenizer := self._state.tokenizer:
            self.began.emit()
            self._load(Recipe.of(tokenizer), refresh=True)

    def change_reading(self, reading: str) -> None:
        if tokenizer := self._state.tokenizer:
            self.open_tokenizer(replace(Recipe.of(tokenizer), reading=reading))

    def change_charset(self, path: Path | None = None) -> None:
        """Ask in which encoding to read `path`, or else the open text's file."""
        if path := path or self._state.text.path:
            ask_for_charset(self._window, self._state.text.charset, partial(self.open_text, path))

    def _open_identified(self, result: tuple[Identified, Claims]) -> None:
        found, claims = result
        if found.tokenizers:
            self._load(Recipe(str(found.tokenizers[0])))
        if found.texts:
            self._read(found.texts[0], None)
        for title, paths in claims.items():
            self._state.asked.emit(title, tuple(paths))
        if others := [*found.tokenizers[1:], *found.texts[1:]]:
            names = ", ".join(path.name for path in others)
            self.reported.emit(Message(f"One tokenizer and one text open at a time. Left out: {names}."))

    def _load(self, recipe: Recipe, *, refresh: bool = False) -> None:
        self._state.open_tokenizer(
            partial(recipe.load, refresh=refresh),
            f"Loading {recipe.title}",
            failed=partial(self._refuse_tokenizer, recipe),
            cancelled=partial(self._keep_a_tokenizer, recipe),
        )

    def _read(self, path: Path, charset: str | None) -> None:
        self._state.workers.run(
            "read",
            partial(read_text, path, charset),
            self._show_text,
            failed=partial(self._refuse_text, path),
            label=f"Reading {path.name}",
        )

    def _show_text(self, text: Text) -> None:
        self.is_replacing_text = True
        try:
            self._state.set_text(text)
        finally:
            self.is_replacing_text = False

    def _refuse_text(self, path: Path, error: InspectorError) -> None:
        buttons = {"Choose an Encoding…": partial(self.change_charset, path)} if isfile(path) else {}  # noqa: PTH113
        self.reported.emit(Message(str(error), Severity.ERROR, buttons))

    def _refuse_tokenizer(self, recipe: Recipe, error: InspectorError) -> None:
        from gui.widgets.permissions import remedies

        self._keep_a_tokenizer(recipe)
        buttons = remedies(error, recipe, self.open_tokenizer, self._window, self._state.workers)
        if not buttons and isfile(path := Path(recipe.source)):  # noqa: PTH113
            buttons = {"Open as Text": partial(self.open_text, path)}
        self.reported.emit(Message(str(error), Severity.ERROR, buttons))

    def _keep_a_tokenizer(self, abandoned: Recipe) -> None:
        if self._state.tokenizer:
            # The controls go back to the reading that is still in use.
            self._state.tokenizer_changed.emit()
        elif abandoned != Recipe(DEFAULT):
            self._load(Recipe(DEFAULT))


def _sort(paths: Sequence[Path]) -> tuple[Identified, Claims]:
    found, texts = identify(paths), []
    claims: Claims = {}
    for path in found.texts:
        claimants = (title for title, name in registry.FILE_CLAIMS.items() if resolve_name(name)(path))
        # A look at a pipe would use up its beginning.
        if isfile(path) and (title := next(claimants, None)):  # noqa: PTH113
            claims.setdefault(title, []).append(path)
        else:
            texts.append(path)
    return replace(found, texts=tuple(texts)), claims
