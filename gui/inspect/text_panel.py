"""The Text input: the editor, tied to the state's text, selection and hover."""

from PySide6.QtCore import QSize

from engine import Encoding
from engine.display.finding import bytes_under
from gui.parts import InputPanel
from gui.state import NO_TOKENS, State
from gui.widgets import layouts, plain
from gui.widgets.editor import TrueTextEdit

LINES = 5
TRUNCATED = "This is only the beginning of the file."
READ_ONLY = "A file over 1 MB is read-only. File > New Text starts one to type in."


class TextPanel(InputPanel):
    shows_text = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.editor = TrueTextEdit(
            "Text to tokenize", "Type or paste a text, or drop a file anywhere in the window."
        )
        self.was_typed = False
        """The text's last change was made in the editor, at its caret."""
        self.remark = plain.ElidedLabel()
        self.remark.hide()
        layouts.column(self.editor, self.remark, on=self, spacing=2)
        self.setFocusProxy(self.editor)
        self.editor.edited.connect(self._send_text)
        self.editor.refused.connect(state.failed)
        self.editor.caret_moved.connect(self.send_selection)
        self.editor.hovered.connect(self._send_hover)
        state.encoding_changed.connect(self._show_marks)
        state.selection_changed.connect(self._show_selection)
        state.hover_changed.connect(self._show_marks)

    def sizeHint(self) -> QSize:
        return QSize(400, (LINES + 1) * self.editor.fontMetrics().lineSpacing())

    def activate(self) -> None:
        editor, text = self.editor, self.state.text
        self.was_typed = text is editor.history.text
        if editor.history.is_untouched and not text.path:
            # The sample replaces nothing, so there is nothing to undo.
            editor.set_source(text.source)
        elif not self.was_typed and text != editor.history.text:
            editor.open_text(text)
        self.remark.setText(f"{TRUNCATED} {READ_ONLY}" if text.truncated else READ_ONLY)
        self.remark.setVisible(editor.isReadOnly())
        if self.state.input is not text:
            self.state.set_input(text)

    @property
    def _encoding(self) -> Encoding | None:
        """The encoding, if its spans are positions in the editor's text."""
        state, encoding = self.state, self.state.encoding
        if not encoding or not encoding.aligned or state.input is not state.text:
            return None
        return encoding if encoding.provisional or not state.is_encoding else None

    def _send_text(self) -> None:
        self.state.set_text(self.editor.history.text)
        self.editor.set_marks()

    def send_selection(self) -> None:
        if not (encoding := self._encoding):
            return
        stretch, caret = self.editor.selected_bytes, self.editor.caret
        if not stretch and encoding.source:
            stretch = range(caret, caret + 1) if caret < len(encoding.source) else range(caret - 1, caret)
        tokens = encoding.tokens_in(stretch.start, stretch.stop)
        if len(stretch) == len(self.editor.source) and self.editor.selected_bytes:
            tokens = range(len(encoding))
        self.state.select(tokens, self, self.editor.selected_bytes or None)

    def _send_hover(self, stretch: range) -> None:
        if encoding := self._encoding:
            self.state.set_hover(encoding.tokens_in(stretch.start, stretch.stop) if stretch else NO_TOKENS)

    def _show_selection(self, origin: object) -> None:
        if origin is not self and self._encoding:
            self.editor.deselect()
            if self.state.selection or self.state.selected_bytes:
                self.editor.reveal(self.state.selected_bytes.start)
        self._show_marks()

    def _show_marks(self) -> None:
        if encoding := self._encoding:
            selected = NO_TOKENS if self.editor.selected_bytes else self.state.selected_bytes
            self.editor.set_marks(selected, bytes_under(encoding, self.state.hover))
