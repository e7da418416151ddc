"""The scrolling half of the token view: which rows are on screen, and their picture."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QWheelEvent

from engine import Encoding
from engine.display.grouping import foldable_ids
from engine.display.lines import Lines
from gui.widgets.tokens.faces import Mode, Typesetter
from gui.widgets.tokens.painting import Marks, RowPainter
from gui.widgets.tokens.rows import BEGINNING, Place, Row, Rows
from gui.widgets.viewport import AnchoredView, paint_placeholder

MARGIN = 10
TALLEST_IMAGE = 8000


class TokenScroller(AnchoredView):
    """Its position is a place in the encoding, and its scroll bar counts tokens."""

    painted = Signal(object)
    """Carries an `Encoding`, once, when its tokens are first on screen."""

    def __init__(self) -> None:
        super().__init__()
        self.encoding: Encoding | None = None
        self.marks = Marks()
        self._typesetter = Typesetter(Mode.CELLS, 1.0)
        self._unfolded: set[int] = set()
        self._rows: Rows | None = None
        self._lines = Lines(b"")
        self._top = BEGINNING
        self._announced = True

    @property
    def mode(self) -> Mode:
        return self._typesetter.mode

    @property
    def zoom(self) -> float:
        return self._typesetter.zoom

    @property
    def top_byte(self) -> int:
        """Where in the source the first row on screen begins."""
        return self._top.byte_offset

    @property
    def visible_tokens(self) -> range:
        return range(self._top.token, max((row.stop.token for row, _ in self.screen_rows()), default=0))

    def set_encoding(self, encoding: Encoding | None) -> None:
        """Show other tokens, at the same place in the source."""
        self.encoding, self._announced = encoding, encoding is None
        self._lines = Lines(encoding.source if encoding is not None else b"")
        self.marks = Marks(loss=self.marks.loss)
        self._lay_out()

    def set_mode(self, mode: Mode) -> None:
        self._typesetter = Typesetter(mode, self.zoom)
        self._lay_out()

    def set_zoom(self, zoom: float) -> None:
        self._typesetter = Typesetter(self.mode, zoom)
        self._lay_out()

    def set_underlined(self, underlined: Sequence[range]) -> None:
        self._mark(replace(self.marks, underlined=underlined))

    def set_loss_shown(self, shown: bool) -> None:
        self._mark(replace(self.marks, loss=shown))

    def toggle_fold(self, token_id: int) -> None:
        self._unfolded ^= {token_id}
        self._lay_out()

    def scroll_to_byte(self, byte_offset: int) -> None:
        """Make the row that holds this offset the first."""
        if self._rows:
            self._move_to(self._rows.place_at(byte_offset) if byte_offset else BEGINNING)

    def reveal(self, index: int) -> None:
        """Scroll no more than it takes to show this token."""
        if self._rows:
            self._reveal(self._rows.place_of(index))

    def reveal_byte(self, byte_offset: int) -> None:
        if self._rows:
            self._reveal(self._rows.place_at(byte_offset))

    def screen_rows(self) -> list[tuple[Row, int]]:
        """The rows on screen, each with the y of its top."""
        return list(self._rows_within(self.viewport().height(), self._top, MARGIN - self._hidden_pixels))

    def image(self, *, whole: bool = False, scale: float = 2.0) -> QImage:
        """A picture of the rows on screen, or of all from the first, as far as `TALLEST_IMAGE` allows."""
        height = TALLEST_IMAGE if whole else self.viewport().height()
        rows = list(self._rows_within(height, BEGINNING if whole else self._top, MARGIN))
        size = QSize(self.viewport().width(), MARGIN + max((y + row.height for row, y in rows), default=0))
        image = QImage(size * scale, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(scale)
        image.fill(self.palette().base().color())
        with QPainter(image) as painter:
            self._paint(painter, rows, Marks(underlined=self.marks.underlined, loss=self.marks.loss))
        return image

    def paintEvent(self, event: QPaintEvent) -> None:
        if rows := self.screen_rows():
            with QPainter(self.viewport()) as painter:
                self._paint(painter, rows, self.marks)
        else:
            paint_placeholder(self.viewport(), self.placeholder)
        if not self._announced:
            self._announced = True
            self.painted.emit(self.encoding)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._rows and self._rows.width != self._room:
            self._lay_out()
        else:
            self._settle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.set_zoom(self.zoom)
        super().changeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            event.ignore()
        else:
            super().wheelEvent(event)

    @property
    def _cell_height(self) -> int:
        return self._typesetter.box_height

    @property
    def _left(self) -> int:
        """The width of the gutter, from the source's size, since its lines may not be counted yet."""
        digits = len(str(len(self.encoding.source) // 20)) if self.encoding is not None else 0
        return MARGIN + self._typesetter.digit_width * (max(3, digits) + 1)

    @property
    def _room(self) -> int:
        return max(60, self.viewport().width() - self._left - MARGIN)

    def _mark(self, marks: Marks) -> None:
        if marks != self.marks:
            self.marks = marks
            self.viewport().update()

    def _lay_out(self) -> None:
        if (encoding := self.encoding) is None:
            self._rows = None
            self._settle()
            return
        folds = foldable_ids(encoding.vocabulary) - self._unfolded
        old, self._rows = self._rows, Rows(encoding, self._typesetter, self._room, folds)
        unmoved = self._top == BEGINNING or self._rows.place_of(self._top.token) == self._top
        if old and old.encoding is not encoding and unmoved:
            self._settle()
        elif unmoved or not encoding.aligned:
            self._move_to(min(Place(self._top.token, self.top_byte if unmoved else 0), self._rows.end))
        else:
            self.scroll_to_byte(min(self.top_byte, len(encoding.source)))

    def _move_to(self, place: Place, pixels_above: int = 0) -> None:
        row = self._rows and self._rows.holding(place)
        self._top, self._hidden_pixels = row.start if row else BEGINNING, -pixels_above
        self._settle()

    def _reveal(self, place: Place) -> None:
        assert self._rows
        height = self.viewport().height()
        for row, y in self._rows_within(height + 1, self._top, MARGIN - self._hidden_pixels, beyond=1):
            if row.start <= place < row.stop or place == row.stop == self._rows.end:
                if y < 0:
                    self.scroll_by(y - MARGIN)
                elif y + row.height > height:
                    self.scroll_by(min(y, y + row.height - height))
                return
        previous = self._rows.before(self._top) if place < self._top else None
        self._move_to(place, 0 if previous and previous.start <= place else height // 3)

    def _rows_within(self, height: int, place: Place, y: int, beyond: int = 0) -> Iterator[tuple[Row, int]]:
        """The rows from `place` down to `height`, and `beyond` more."""
        while self._rows and (y < height or beyond) and (row := self._rows.after(place)):
            if y >= height:
                beyond -= 1
            yield row, y
            place, y = row.stop, y + row.height

    def _settle(self) -> None:
        value = maximum = shown = 0
        if rows := self._rows:
            self._anchor(rows)
            screen = self.screen_rows()
            last, y = screen[-1] if screen else (None, 0)
            gap = self.viewport().height() - y - (last.height if last else 0)
            at_end = not last or (last.stop >= rows.end and gap >= 0)
            if at_end:
                self._hidden_pixels -= gap
                self._anchor(rows)
            shown = (last.stop.token if last else 0) - self._top.token
            # Only the very top has the value 0, so the bar can always lead back there.
            at_top = self._top == BEGINNING and not self._hidden_pixels
            value = 0 if at_top else self._top.token + 1
            maximum = value if at_end else max(value + 1, rows.end.token - shown)
        self._set_bar(value, maximum, shown)
        self.viewport().update()

    def _anchor(self, rows: Rows) -> None:
        while self._hidden_pixels < 0 and (row := rows.before(self._top)):
            self._top, self._hidden_pixels = row.start, self._hidden_pixels + row.height
        self._hidden_pixels = max(0, self._hidden_pixels)
        while (
            (row := rows.after(self._top))
            and self._hidden_pixels >= row.height + MARGIN
            and row.stop < rows.end
        ):
            self._top, self._hidden_pixels = row.stop, self._hidden_pixels - row.height
        if row:
            self._hidden_pixels = min(self._hidden_pixels, row.height + MARGIN)

    def _jump(self, value: int) -> None:
        if rows := self._rows:
            if value >= self.verticalScrollBar().maximum():
                self._move_to(rows.end)
            else:
                self._move_to(rows.place_of(value) if value else BEGINNING)

    def _paint(self, painter: QPainter, rows: Sequence[tuple[Row, int]], marks: Marks) -> None:
        if not self._rows or not rows:
            return
        encoding, row_painter = self._rows.encoding, RowPainter(painter, self._rows, self.palette(), marks)
        first = rows[0][0].start
        line = self._lines.number_at(first.byte_offset)
        if line is None:
            QTimer.singleShot(0, self.viewport(), self.viewport().update)
        begins_line = (
            first == BEGINNING or encoding.source[first.byte_offset - 1 : first.byte_offset] == b"\n"
        )
        for row, y in rows:
            row_painter.paint(row, self._left, y, line if begins_line and encoding.aligned else None)
            if (begins_line := row.boxes[-1].cell.ends_line) and line:
                line += self._lines.breaks_in(row.boxes[-1].cell.byte_start, row.stop.byte_offset)
