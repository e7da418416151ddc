"""The editing half of the editor: each change to the document is made to the true text too."""

from collections.abc import Callable

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragLeaveEvent,
    QDropEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from engine import InspectorError
from engine.inputs import Text
from gui.widgets.clipboard import pasted_text, text_data
from gui.widgets.context_menu import pop_up
from gui.widgets.editor.excerpt import Excerpt
from gui.widgets.editor.history import History
from gui.widgets.editor.sliding import SlidingText

Keys = QKeySequence.StandardKey
MODIFIER_KEYS = Qt.Key.Key_Shift, Qt.Key.Key_Control, Qt.Key.Key_Alt, Qt.Key.Key_Meta


class TrueTextEdit(SlidingText):
    """Keeps CR, no-break spaces and all else that a Qt document would tidy away."""

    edited = Signal()
    refused = Signal(object)
    """An `InspectorError` about what was pasted."""

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.document().contentsChange.connect(self._take_change)

    def set_source(self, source: bytes) -> None:
        """Start afresh, with nothing to undo."""
        self.history = History(Text(source))
        self._show_text(0)

    def open_text(self, text: Text) -> None:
        """Replace the text, in a step that can be undone."""
        self.history.open(text)
        self._show_text(0)

    def insert_source(self, data: bytes) -> None:
        """Put this in place of the selection."""
        if not self.isReadOnly():
            replaced = self.selected_bytes
            self.history.edit(replaced, data)
            self._show_edit(replaced.start + len(data))

    def undo(self) -> None:
        if self.history.can_undo:
            self._show_step(self.history.undo())

    def redo(self) -> None:
        if self.history.can_redo:
            self._show_step(self.history.redo())

    def selectAll(self) -> None:
        self.select_bytes(0, len(self.source))

    def copy(self) -> None:
        if self.selected_bytes:
            QApplication.clipboard().setMimeData(self.createMimeDataFromSelection())

    def cut(self) -> None:
        if self.selected_bytes:
            self.copy()
            self.insert_source(b"")

    def createMimeDataFromSelection(self) -> QMimeData:
        return text_data(self.source[self.selected_bytes.start : self.selected_bytes.stop])

    def insertFromMimeData(self, source: QMimeData) -> None:
        try:
            if source.hasText():
                self.insert_source(pasted_text(source))
        except InspectorError as error:
            self.refused.emit(error)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        end = len(self.source)
        commands: dict[Keys, Callable[[], None]] = {
            Keys.Undo: self.undo,
            Keys.Redo: self.redo,
            Keys.Cut: self.cut,
            Keys.Copy: self.copy,
            Keys.SelectAll: self.selectAll,
            Keys.InsertLineSeparator: lambda: self.insert_source(b"\n"),
            Keys.MoveToStartOfDocument: lambda: self._go_to(0, 0),
            Keys.MoveToEndOfDocument: lambda: self._go_to(end, end),
            Keys.SelectStartOfDocument: lambda: self._go_to(self.anchor, 0),
            Keys.SelectEndOfDocument: lambda: self._go_to(self.anchor, end),
        }
        if command := next((run for keys, run in commands.items() if event.matches(keys)), None):
            command()
            return
        if event.key() not in MODIFIER_KEYS:
            self._return_to_caret()
        super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if event.commitString() or event.preeditString():
            self._return_to_caret()
        super().inputMethodEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        """Always a copy: Qt would move text in two changes, of which it reports one."""
        self.dragLeaveEvent(QDragLeaveEvent())
        place = self._excerpt.byte_offset(self.cursorForPosition(event.position().toPoint()).position())
        self.select_bytes(place, place)
        self.insertFromMimeData(event.mimeData())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        else:
            super().wheelEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Qt's own menu would undo and select within the document alone."""
        editable, selected = not self.isReadOnly(), bool(self.selected_bytes)
        items = (
            ("&Undo", self.undo, self.history.can_undo),
            ("&Redo", self.redo, self.history.can_redo),
            ("Cu&t", self.cut, editable and selected),
            ("&Copy", self.copy, selected),
            ("&Paste", self.paste, editable),
            ("Select &All", self.selectAll, True),
        )
        pop_up(self, event.globalPos(), items)

    def _return_to_caret(self) -> None:
        if not self._excerpt.holds(self.caret):
            self._load(self.caret)

    def _go_to(self, anchor: int, caret: int) -> None:
        self.select_bytes(anchor, caret)
        self.reveal(caret)

    def _show_text(self, top_byte: int, caret: int = 0) -> None:
        self.setReadOnly(self.history.read_only)
        if self.history.read_only:
            self.setTextInteractionFlags(
                Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
            )
        self.anchor = self.caret = caret
        self._marks = range(0), range(0)
        self._load(top_byte)

    def _show_step(self, restored: range) -> None:
        self._show_edit(0 if len(restored) == len(self.source) else restored.stop)

    def _show_edit(self, caret: int) -> None:
        self._show_text(min(self.visible_bytes.start, caret), caret)
        self.reveal(caret)
        self.edited.emit()

    def _take_change(self, utf16_start: int, _removed: int, utf16_added: int) -> None:
        if self._is_loading or (new := self.document().toRawText().replace("\u2029", "\n")) == self._shown:
            return
        excerpt, replaced = self._excerpt, self.selected_bytes
        if not replaced:
            replaced = excerpt.changed_bytes(self._shown, new, utf16_start, utf16_start + utf16_added)
        before = excerpt.data[: max(0, replaced.start - excerpt.byte_start)]
        after = excerpt.data[max(0, replaced.stop - excerpt.byte_start) :]
        data = new[len(before.decode()) : len(new) - len(after.decode())].encode(errors="replace")
        self.history.edit(replaced, data, typed=not self.selected_bytes)
        self._excerpt, self._shown = Excerpt(replaced.start - len(before), before + data + after), new
        self.anchor = self.caret = replaced.start + len(data)
        self._slide_timer.start()
        self.edited.emit()
