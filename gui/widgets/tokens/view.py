"""The token view's mouse and keyboard."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent

from engine import Encoding
from engine.display import Look
from engine.display.grouping import foldable_ids
from gui.widgets.caret import Caret, extends
from gui.widgets.tokens.painting import NOTHING
from gui.widgets.tokens.rows import Box, Row
from gui.widgets.tokens.scroller import TokenScroller


class TokenView(TokenScroller):
    """Selections are ranges of token indices. The signals report what the user does, never a setter."""

    selected = Signal(object)
    hovered = Signal(object)
    dropped_selected = Signal(object)
    """Carries the bytes of the dropped text that was clicked, as a range."""

    def __init__(self) -> None:
        super().__init__()
        self._caret = Caret()
        self.setAccessibleName("Tokens")
        self.viewport().setMouseTracking(True)

    def set_encoding(self, encoding: Encoding | None) -> None:
        self._caret.adopt(NOTHING)
        super().set_encoding(encoding)

    def set_selection(self, tokens: range, dropped_bytes: range = NOTHING) -> None:
        self._caret.adopt(tokens)
        self._mark(replace(self.marks, selection=tokens, dropped_bytes=dropped_bytes))

    def reveal_selection(self) -> None:
        """Scroll to its start, unless some of it is on screen already."""
        tokens, visible = self.marks.selection, self.visible_tokens
        if not tokens and self.marks.dropped_bytes:
            self.reveal_byte(self.marks.dropped_bytes.start)
        elif len(tokens) == 1 or (
            tokens and not (tokens.start < visible.stop and visible.start < tokens.stop)
        ):
            self.reveal(tokens.start)

    def set_hover(self, tokens: range) -> None:
        self._mark(replace(self.marks, hover=tokens))

    def select_all(self) -> None:
        self._select(range(len(self.encoding or ())))

    def token_rect(self, index: int) -> QRect | None:
        """Where a click selects this token, if it is on screen."""
        if not self._rows or not (found := self._find(index)):
            return None
        _, y, box = found
        corner = QPoint(self._left + box.x, y + self._rows.headroom)
        if len(box.face.parts) > 1:
            part = box.face.parts[index - box.cell.tokens.start]
            return QRect(part.x, part.y, part.width, part.height).translated(corner)
        return QRect(corner.x(), corner.y(), box.face.width, self._typesetter.box_height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        box, tokens, inside = self._under(event.position().toPoint())
        if event.button() != Qt.MouseButton.LeftButton and tokens and tokens.start in self.marks.selection:
            return
        if box and tokens and extends(event):
            self._move(tokens[-1], extend=True)
        elif box and inside and box.cell.look is Look.DROPPED:
            self._select(NOTHING)
            self.set_selection(NOTHING, range(box.cell.byte_start, box.cell.byte_end))
            self.dropped_selected.emit(self.marks.dropped_bytes)
        else:
            self._select(tokens if inside else NOTHING)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        _, tokens, inside = self._under(event.position().toPoint())
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._hover(tokens if inside else NOTHING)
        elif tokens:
            self._move(tokens[-1], extend=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The press was the view's, so this is too."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        _, tokens, inside = self._under(event.position().toPoint())
        if tokens and inside:
            self._toggle_fold_at(tokens.start)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(NOTHING)
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.encoding:
            event.ignore()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.marks.selection:
            self._toggle_fold_at(self._caret.index)
        elif event.key() == Qt.Key.Key_Escape and self.marks.selection:
            self._select(NOTHING)
        elif (index := self._destination(event)) is not None:
            self._move(index, extend=extends(event))
        else:
            event.ignore()

    def _destination(self, event: QKeyEvent) -> int | None:
        """The token that a key leads to."""
        assert self._rows
        key, keys, rows = event.key(), Qt.Key, self._rows
        whole = self._caret.index < 0 or event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if key in (keys.Key_Home, keys.Key_End) and whole:
            return 0 if key == keys.Key_Home else rows.end.token
        if not keys.Key_Home <= key <= keys.Key_PageDown:
            return None
        if self._caret.index < 0:
            return self.visible_tokens.start
        self.reveal(index := self._caret.index)
        if not (found := self._find(index)):
            return index
        row, _, box = found
        if key in (keys.Key_Left, keys.Key_Right):
            here = box.cell.tokens if box.cell.folded else range(index, index + 1)
            return here.start - 1 if key == keys.Key_Left else here.stop
        if key in (keys.Key_Home, keys.Key_End):
            return row.start.token if key == keys.Key_Home else row.stop.token - 1
        pixels = 1 if key in (keys.Key_Up, keys.Key_Down) else self.viewport().height() - row.height
        upwards = key in (keys.Key_Up, keys.Key_PageUp)
        while other := rows.before(row.start) if upwards else rows.after(row.stop):
            row, pixels = other, pixels - other.height
            if pixels <= 0 and row.start.token < row.stop.token:
                break
        return min(row.box_near(box.x + box.face.width // 2).cell.tokens.start, row.stop.token - 1)

    def _find(self, index: int) -> tuple[Row, int, Box] | None:
        found = (
            (row, y, box) for row, y in self.screen_rows() for box in row.boxes if index in box.cell.tokens
        )
        return next(found, None)

    def _under(self, point: QPoint) -> tuple[Box | None, range, bool]:
        """The box and the tokens nearest to a point, and whether the point is on them."""
        if not self._rows or not (screen := self.screen_rows()):
            return None, NOTHING, False
        row, top = next(((row, y) for row, y in screen if point.y() < y + row.height), screen[-1])
        if point.y() < 0 and (above := self._rows.before(row.start)):
            row = above
        elif point.y() > top + row.height and (below := self._rows.after(row.stop)):
            row = below
        x, y = point.x() - self._left, point.y() - top - self._rows.headroom
        box = row.box_near(x)
        inside = box.x - 1 <= x <= box.x + box.face.width + 1 and top <= point.y() < top + row.height
        return box, box.token_at(x, y), inside

    def _toggle_fold_at(self, index: int) -> None:
        assert self.encoding
        if (token_id := int(self.encoding.ids[index])) in foldable_ids(self.encoding.vocabulary):
            self.toggle_fold(token_id)

    def _move(self, index: int, *, extend: bool) -> None:
        self._select(self._caret.move(index, len(self.encoding or ()), extend=extend))
        self.reveal(self._caret.index)

    def _select(self, tokens: range) -> None:
        self.set_selection(tokens)
        self.selected.emit(tokens)

    def _hover(self, tokens: range) -> None:
        if tokens != self.marks.hover:
            self.set_hover(tokens)
            self.hovered.emit(tokens)
