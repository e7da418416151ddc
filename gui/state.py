"""The one object that every tab observes: the tokenizer, the input, its encoding and the selection."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QObject, Signal

from engine import Encoding, InspectorError, Note, Tokenizer
from engine.display.finding import bytes_under
from engine.inputs import Input, Text
from engine.options import Value
from gui.workers import Workers

NO_TOKENS = range(0)


class State(QObject):
    tokenizer_changed = Signal()
    text_changed = Signal()
    input_changed = Signal()
    encoding_changed = Signal()
    notes_changed = Signal()
    selection_changed = Signal(object)
    """Carries the widget that made the selection, which has no need to follow it."""
    hover_changed = Signal()
    failed = Signal(object)
    """An `InspectorError` to show."""
    asked = Signal(str, object)
    """One tab asks for another by its title, with something for that tab's `reveal`."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workers = Workers(self)
        self.workers.failed.connect(self.failed)
        self.tokenizer: Tokenizer | None = None
        """The last one that loaded. Its pipeline is built, so any thread may use it without waiting."""
        self.text = Text(b"")
        self.input: Input = self.text
        """What is being inspected: `text`, or a chat, ids or a batch."""
        self.encoding: Encoding | None = None
        self.input_error: InspectorError | None = None
        """Why there is no encoding. It goes through `failed` too."""
        self.notes: tuple[Note, ...] = ()
        self.selection = NO_TOKENS
        self.selected_bytes = range(0)
        """The source that is selected. It may be dropped text, which has no tokens."""
        self.hover = NO_TOKENS
        self._wanted_options: dict[str, Value] = {}

    @property
    def is_encoding(self) -> bool:
        """True while `encoding` lags behind the input or the tokenizer."""
        return self.workers.busy("encode")

    @property
    def selected_id(self) -> int | None:
        """The id of the selected token, if that is a single one and in the vocabulary."""
        if self.encoding is None or len(self.selection) != 1:
            return None
        token_id = int(self.encoding.ids[self.selection.start])
        return token_id if 0 <= token_id < len(self.encoding.vocabulary) else None

    def open_tokenizer(
        self,
        make: Callable[[], Tokenizer],
        label: str,
        *,
        failed: Callable[[InspectorError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
    ) -> None:
        """Switch to the tokenizer that `make` returns in a worker. If it fails, the present one stays."""
        self.workers.run(
            "load", lambda: make().prepared(), self._adopt, failed=failed, cancelled=cancelled, label=label
        )

    def set_options(self, values: Mapping[str, Value]) -> None:
        if tokenizer := self.tokenizer:
            self._wanted_options = wanted = {**self._wanted_options, **values}
            self.workers.run(
                "options",
                lambda: tokenizer.with_options(**wanted).prepared(),
                self._adopt,
                failed=self._refuse_options,
                cancelled=self._restore_options,
                label="Applying options",
            )

    def set_text(self, text: Text) -> None:
        """Replace the text, and inspect it."""
        self.text = text
        self.set_input(text)
        self.text_changed.emit()

    def set_input(self, new_input: Input) -> None:
        self.input = new_input
        self.encode()
        self.input_changed.emit()

    def select(self, tokens: range, origin: QObject | None = None, source_bytes: range | None = None) -> None:
        """Select tokens and the source under them, or else `source_bytes`."""
        if source_bytes is None:
            source_bytes = bytes_under(self.encoding, tokens) if self.encoding else range(0)
        if (tokens, source_bytes) != (self.selection, self.selected_bytes):
            self.selection, self.selected_bytes = tokens, source_bytes
            self.selection_changed.emit(origin)

    def set_hover(self, tokens: range) -> None:
        if tokens != self.hover:
            self.hover = tokens
            self.hover_changed.emit()

    def encode(self) -> None:
        if self.tokenizer:
            self.workers.cancel("review")
            self.workers.run(
                "encode",
                partial(self.input.encode, self.tokenizer, self.encoding, self._preview),
                self._show,
                failed=self._refuse_input,
                cancelled=partial(self._show, None),
                label="Tokenizing",
            )

    def _preview(self, encoding: Encoding) -> None:
        self.workers.post(partial(self._show, encoding))

    def _adopt(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._wanted_options = {}
        self.workers.cancel("options")
        self.encode()
        self.tokenizer_changed.emit()

    def _refuse_options(self, error: InspectorError) -> None:
        self._restore_options()
        self.failed.emit(error)

    def _restore_options(self) -> None:
        self._wanted_options = {}
        self.tokenizer_changed.emit()

    def _refuse_input(self, error: InspectorError) -> None:
        self._show(None, error)
        self.failed.emit(error)

    def _show(self, encoding: Encoding | None, error: InspectorError | None = None) -> None:
        self.encoding, self.input_error = encoding, error
        self.selection = self.selected_bytes = self.hover = NO_TOKENS
        self.encoding_changed.emit()
        if encoding is None or encoding.provisional or not self.tokenizer:
            self._set_notes(())
        else:
            self.workers.run("review", partial(self.tokenizer.review, encoding), self._set_notes)

    def _set_notes(self, notes: tuple[Note, ...]) -> None:
        # Equal notes are announced too: they are about a new encoding, which has no marks yet.
        if notes or self.notes:
            self.notes = notes
            self.notes_changed.emit()
        settings = self.tokenizer.settings if self.tokenizer else {}
        for note in notes:
            # Applying a remedy brings another review, which may well repeat the note.
            if note.automatic and not note.remedy.items() <= settings.items():
                self.set_options(note.remedy)
