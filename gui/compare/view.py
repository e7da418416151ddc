"""A painted viewport over a comparison, whose cost follows what is on screen."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip

from engine.compare import Differences
from engine.compare.lineup import Lineup
from engine.compare.sides import LETTERS
from engine.display import visible_piece
from engine.display.lines import Lines
from gui.compare.bands import PADDING, Band, Bands, Position, Stack
from gui.compare.painting import BandPainter, paint_overview
from gui.widgets import plain
from gui.widgets.tokens.faces import Mode, Typesetter
from gui.widgets.viewport import AnchoredView, paint_placeholder

MARGIN = 12
OVERVIEW_WIDTH = 5
START = Position(0, 0)
TOOLTIP_TOKENS = 12


class ComparisonView(AnchoredView):
    """Its scroll bar counts the tokens of all sides."""

    picked = Signal(int)
    """The user clicked the difference of this number."""
    stepped = Signal(int)
    """The user asked for the next difference (1) or the one before (-1)."""
    opened = Signal(object)
    """The user wants to inspect these tokens of the first side."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Tokens of all sides")
        self.current: int | None = None
        self.mode = Mode.CELLS
        self._letters = ""
        self._lineup: Lineup | None = None
        self._bands: Bands | None = None
        self._lines = Lines(b"")
        self._typesetters = [Typesetter(self.mode, 1.0) for _ in LETTERS]
        self._top, self._progress = START, 0

    @property
    def first_on_screen(self) -> int:
        """The number of the first difference that is not above the screen."""
        return self._lineup.passed_at(self._progress) if self._lineup else 0

    def show_differences(self, found: Differences | None, letters: str = "") -> None:
        """At about the same place as the comparison before."""
        if found is not None:
            self._progress = self._progress * len(letters) // len(self._letters or letters)
            self._letters = letters
        self.current = None
        self._lineup = None if found is None else Lineup(found)
        self._lines = Lines(b"" if found is None else found.encodings[0].source)
        self._lay_out()

    def set_mode(self, mode: Mode) -> None:
        self.mode, self._typesetters = mode, [Typesetter(mode, 1.0) for _ in LETTERS]
        self._lay_out()

    def rewind(self) -> None:
        """The next comparison is of another input, and begins at its top."""
        self._progress = self._hidden_pixels = 0

    def set_current(self, number: int) -> None:
        self.current = number
        self.viewport().update()

    def reveal(self, number: int) -> None:
        height = self.viewport().height()
        shown = (
            y >= 0 and y + band.height <= height + MARGIN
            for band, y in self.screen_bands()
            if any(number in stack.differences for stack in band.stacks)
        )
        if self._bands and not next(shown, False):
            self._top = self._bands.holding(int(self._bands.lineup.found.firsts[:, number].sum()))
            band = self._bands.at(self._top)
            self._hidden_pixels = min(0, (band.height if band else 0) - height) // 3
        self._settle()

    def screen_bands(self) -> Iterator[tuple[Band, int]]:
        """Each with the y of its top."""
        y = MARGIN - self._hidden_pixels
        for _, band in self._bands.onward(self._top) if self._bands else ():
            yield band, y
            if (y := y + band.height) >= self.viewport().height():
                return

    def screen_stacks(self) -> Iterator[tuple[Stack, QRect]]:
        for band, y in self.screen_bands():
            for stack in band.stacks:
                yield stack, QRect(self._left + stack.x, y - PADDING, stack.width, band.height - MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, bands = self.viewport().rect(), list(self.screen_bands())
        if not self._bands or not bands:
            paint_placeholder(self.viewport(), self.placeholder)
            return
        with QPainter(self.viewport()) as painter:
            band_painter = BandPainter(painter, self._bands, self._letters, self.palette(), self.current)
            for band, y in bands:
                band_painter.paint(band, self._left, y, self._line_number(band))
            if self.verticalScrollBar().maximum():
                area.setLeft(area.width() - OVERVIEW_WIDTH)
                paint_overview(painter, area, self._bands.lineup.found)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._bands and self._bands.width != self._room:
            self._lay_out()
        else:
            self._settle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self.set_mode(self.mode)
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (stack := self._stack_at(event.position().toPoint())) and stack.differences:
            self.picked.emit(stack.differences.start)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if stack := self._stack_at(event.position().toPoint()):
            self.opened.emit(stack.tokens(0))

    def copy(self) -> None:
        """The present difference in words, or else the verdict."""
        QApplication.clipboard().setText(self.accessibleDescription())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Left | Qt.Key.Key_Right as key:
                self.stepped.emit(1 if key == Qt.Key.Key_Right else -1)
            case Qt.Key.Key_Home | Qt.Key.Key_End as key:
                self._jump(self.verticalScrollBar().maximum() if key == Qt.Key.Key_End else 0)
            case Qt.Key.Key_Return | Qt.Key.Key_Enter if self._lineup and self.current is not None:
                self.opened.emit(self._lineup.found[self.current].tokens[0])
            case _:
                super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            stack = self._stack_at(event.pos())
            QToolTip.showText(event.globalPos(), plain.tooltip(self._described(stack) if stack else ""), self)
            return True
        return super().viewportEvent(event)

    @property
    def _cell_height(self) -> int:
        return self._typesetters[0].box_height

    @property
    def _left(self) -> int:
        """The width of the gutter, from the source's size, since its lines may not be counted yet."""
        digits = len(str(len(self._lineup.encodings[0].source) // 20)) if self._lineup else 0
        return MARGIN + self._typesetters[0].digit_width * (max(2, digits) + 4)

    @property
    def _room(self) -> int:
        return max(80, self.viewport().width() - self._left - MARGIN)

    def _stack_at(self, point: QPoint) -> Stack | None:
        return next((stack for stack, rect in self.screen_stacks() if rect.contains(point)), None)

    def _described(self, stack: Stack) -> str:
        assert self._lineup
        lines = []
        for side, encoding in enumerate(self._lineup.encodings):
            tokens = map(encoding.token, stack.tokens(side)[:TOOLTIP_TOKENS])
            named = (f"{visible_piece(token.piece)} ({token.id}, {token.kind})" for token in tokens)
            lines.append(f"{self._letters[side]}  {'  '.join(named) or 'no token'}")
        return "\n".join(lines)

    def _line_number(self, band: Band) -> int | None:
        """Only for a band that begins a line of the first side."""
        assert self._lineup
        row, source = band.rows[0], self._lineup.encodings[0].source
        if not row.boxes or (row.start != (0, 0) and not source.endswith(b"\n", 0, row.start.byte_offset)):
            return None
        if (number := self._lines.number_at(row.start.byte_offset)) is None:
            self.viewport().update()
        return number

    def _lay_out(self) -> None:
        self._bands = Bands(self._lineup, self._typesetters, self._room) if self._lineup else None
        self._top = self._bands.holding(self._progress) if self._bands else START
        self._settle()

    def _jump(self, value: int) -> None:
        if bands := self._bands:
            at_end = value and value >= self.verticalScrollBar().maximum()
            self._top = bands.holding(sum(bands.lineup.end) if at_end else value) if value else START
            self._hidden_pixels = self.viewport().height() if at_end else 0
            self._settle()

    def _settle(self) -> None:
        value = maximum = page = 0
        if (bands := self._bands) and self._anchor(bands):
            *_, (last, y) = self.screen_bands()
            gap = self.viewport().height() - y - last.height
            if at_end := gap >= 0:
                self._hidden_pixels -= gap
                self._anchor(bands)
            self._progress = next(self.screen_bands())[0].progress
            value = self._progress + bool(self._progress or self._hidden_pixels)
            page = last.progress - self._progress
            maximum = value if at_end else max(value + 1, sum(bands.lineup.end) - page)
        self._set_bar(value, maximum, page)
        self.viewport().update()

    def _anchor(self, bands: Bands) -> bool:
        """Whether there is any band."""
        while self._hidden_pixels < 0 and (earlier := bands.before(self._top)):
            self._top, self._hidden_pixels = earlier[0], self._hidden_pixels + earlier[1].height
        self._hidden_pixels, passed = max(0, self._hidden_pixels), None
        for position, band in bands.onward(self._top):
            self._top, self._hidden_pixels = position, self._hidden_pixels - (passed.height if passed else 0)
            if self._hidden_pixels < (passed := band).height + MARGIN:
                break
        return passed is not None
