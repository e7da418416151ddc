"""The showing half of the editor. Its document holds an excerpt, which slides along as the user scrolls."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QScrollBar, QTextEdit

from engine import utf8
from engine.inputs import Text
from gui.theme import faded, text_font, theme_of
from gui.widgets import layouts, plain
from gui.widgets.editor.excerpt import Excerpt
from gui.widgets.editor.history import History

SMALLEST_EXCERPT_BYTES = 6000
EXCERPT_BYTES_A_CELL = 8
"""For each character that fits on screen: room for wide characters, and to scroll either way."""
UNWRAPPED_COLUMNS = 500
NOTHING = range(0)


class SlidingText(QPlainTextEdit):
    """All positions are byte offsets into `source`. The signals report what the user does, never a setter."""

    caret_moved = Signal()
    hovered = Signal(object)
    """Carries the bytes of the character under the mouse, as a range."""

    def __init__(self) -> None:
        super().__init__(undoRedoEnabled=False)
        self.history = History(Text(b""))
        self.anchor = self.caret = 0
        self._excerpt = Excerpt(0, b"")
        self._shown = ""
        self._marks = NOTHING, NOTHING
        self._is_loading = False
        self._bar = plain.named(QScrollBar(self), "Place in the text")
        self._bar.hide()
        self._bar.valueChanged.connect(self._jump)
        self._slide_timer = QTimer(self, singleShot=True, interval=0)
        self._slide_timer.timeout.connect(self._slide)
        layouts.row(on=self).addWidget(self._bar, alignment=Qt.AlignmentFlag.AlignRight)
        self.viewport().setMouseTracking(True)
        self.verticalScrollBar().valueChanged.connect(self._slide_soon)
        self.cursorPositionChanged.connect(self._follow_cursor)
        self.selectionChanged.connect(self._follow_cursor)
        self.set_zoom(1.0)

    @property
    def source(self) -> bytes:
        return self.history.text.source

    @property
    def selected_bytes(self) -> range:
        return range(min(self.anchor, self.caret), max(self.anchor, self.caret))

    @property
    def visible_bytes(self) -> range:
        corner = self.viewport().rect().bottomRight()
        top, bottom = (self.cursorForPosition(point) for point in (QPoint(0, 0), corner))
        top.movePosition(QTextCursor.MoveOperation.StartOfLine)
        return range(self._excerpt.byte_offset(top.position()), self._excerpt.byte_offset(bottom.position()))

    def set_zoom(self, zoom: float) -> None:
        self.setFont(text_font(zoom))
        self.setTabStopDistance(8 * QFontMetricsF(self.font()).horizontalAdvance(" "))

    def set_marks(self, selected: range = NOTHING, hovered: range = NOTHING) -> None:
        """Tint these stretches, leaving the text's own selection as it is."""
        if (selected, hovered) != self._marks:
            self._marks = selected, hovered
            self._show_marks()

    def select_bytes(self, anchor: int, caret: int) -> None:
        self.anchor, self.caret = anchor, caret
        with self._loading():
            self._show_cursor()
        self.caret_moved.emit()

    def deselect(self) -> None:
        if self.selected_bytes:
            self.anchor = self.caret
            with self._loading():
                self._show_cursor()

    def reveal(self, byte_offset: int) -> None:
        visible = self.visible_bytes
        if not visible.start <= byte_offset <= visible.stop:
            self._load(byte_offset, lines_above=self._lines_on_screen() // 2)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.hovered.emit(NOTHING if event.buttons() else self._character_at(event.position().toPoint()))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hovered.emit(NOTHING)
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._slide_soon()

    @property
    def _is_whole(self) -> bool:
        return len(self._excerpt.data) == len(self.source)

    @contextmanager
    def _loading(self) -> Iterator[None]:
        """What happens to the document in this block is not the user's doing."""
        was_loading, self._is_loading = self._is_loading, True
        try:
            yield
        finally:
            self._is_loading = was_loading

    def _lines_on_screen(self) -> int:
        return self.viewport().height() // self.fontMetrics().lineSpacing()

    def _excerpt_bytes(self) -> int:
        wraps = self.lineWrapMode() is not QPlainTextEdit.LineWrapMode.NoWrap
        columns = (
            self.viewport().width() // self.fontMetrics().averageCharWidth() if wraps else UNWRAPPED_COLUMNS
        )
        return max(SMALLEST_EXCERPT_BYTES, self._lines_on_screen() * columns * EXCERPT_BYTES_A_CELL)

    def _load(self, top_byte: int, lines_above: int = 0) -> None:
        """Fill the document with the text around an offset, and scroll there."""
        with self._loading():
            self._excerpt = Excerpt.around(self.source, top_byte, self._excerpt_bytes())
            self._show_bar()
            self._shown = self._excerpt.shown
            self.setPlainText(self._shown)
            self._show_cursor()
            self._show_marks()
            self._scroll_to(top_byte, lines_above)
        self._set_bar()

    def _scroll_to(self, top_byte: int, lines_above: int) -> None:
        utf16_offset = self._excerpt.utf16_offset(top_byte)
        block = self.document().findBlock(utf16_offset)
        self.blockBoundingRect(block)  # Lays it out.
        line = block.layout().lineForTextPosition(utf16_offset - block.position()).lineNumber()
        self.verticalScrollBar().setValue(block.firstLineNumber() + line - lines_above)

    def _show_cursor(self) -> None:
        top_line = self.verticalScrollBar().value()
        self.setTextCursor(self._cursor(self.anchor, self.caret))
        self.verticalScrollBar().setValue(top_line)

    def _cursor(self, anchor: int, caret: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(self._excerpt.utf16_offset(anchor))
        cursor.setPosition(self._excerpt.utf16_offset(caret, round_up=True), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _show_marks(self) -> None:
        # Unlike character formats, extra selections leave the shaping of the text alone.
        accent, selections = theme_of(self.palette()).accent, []
        for stretch, opacity in zip(self._marks, (0.3, 0.15), strict=True):
            if stretch:
                selection = QTextEdit.ExtraSelection()
                selection.cursor = self._cursor(stretch.start, stretch.stop)
                selection.format.setBackground(faded(accent, opacity))
                selections.append(selection)
        self.setExtraSelections(selections)

    def _follow_cursor(self) -> None:
        if self._is_loading:
            return
        cursor, excerpt = self.textCursor(), self._excerpt
        caret, anchor = excerpt.byte_offset(cursor.position()), self.anchor
        # An anchor outside the excerpt stands at its edge, and keeps its true place while it stays there.
        if not cursor.hasSelection() or cursor.anchor() != excerpt.utf16_offset(anchor):
            anchor = excerpt.byte_offset(cursor.anchor())
        if (anchor, caret) != (self.anchor, self.caret):
            self.anchor, self.caret = anchor, caret
            self.caret_moved.emit()

    def _character_at(self, point: QPoint) -> range:
        document_point = point - self.contentOffset().toPoint()
        block = self.cursorForPosition(point).block()
        layout, top = block.layout(), self.blockBoundingGeometry(block).top()
        for line in map(layout.lineAt, range(layout.lineCount())):
            if line.naturalTextRect().contains(document_point.x(), document_point.y() - top):
                within = line.xToCursor(document_point.x(), line.CursorPosition.CursorOnCharacter)
                byte_start = self._excerpt.byte_offset(block.position() + within)
                return range(byte_start, byte_start + 1)
        return NOTHING

    def _slide_soon(self) -> None:
        if not self._is_loading and (not self._is_whole or len(self.source) > 2 * self._excerpt_bytes()):
            self._slide_timer.start()

    def _slide(self) -> None:
        excerpt, visible, size = self._excerpt, self.visible_bytes, self._excerpt_bytes()
        near_start = excerpt.byte_start > 0 and visible.start - excerpt.byte_start < size // 8
        near_end = excerpt.byte_end < len(self.source) and excerpt.byte_end - visible.stop < size // 8
        if near_start or near_end or len(excerpt.data) > 2 * size:
            self._load(visible.start)
        else:
            self._set_bar()

    def _show_bar(self) -> None:
        """Qt's own scroll bar knows only the excerpt, so one for the whole text takes its place."""
        if self._bar.isHidden() != self._is_whole:
            policies = Qt.ScrollBarPolicy
            self._bar.setVisible(not self._is_whole)
            self.setViewportMargins(0, 0, 0 if self._is_whole else self._bar.sizeHint().width(), 0)
            self.setVerticalScrollBarPolicy(
                policies.ScrollBarAsNeeded if self._is_whole else policies.ScrollBarAlwaysOff
            )

    def _set_bar(self) -> None:
        if not self._is_whole and not self._bar.isSliderDown():
            visible = self.visible_bytes
            with self._loading():
                self._bar.setMaximum(len(self.source) - len(visible))
                self._bar.setPageStep(len(visible))
                self._bar.setSingleStep(len(visible) // 2 + 1)
                self._bar.setValue(visible.start)

    def _jump(self, byte_offset: int) -> None:
        if not self._is_loading:
            at_end = byte_offset >= self._bar.maximum()
            self._load(len(self.source) if at_end else utf8.character_start(self.source, byte_offset))
