"""A word after each stage, as rows of boxes."""

from collections.abc import Iterator, Sequence
from math import ceil

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QPen, QTextOption
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.display import Look
from engine.explain import Stage
from gui.theme import Style, caption_font, text_font, theme_of

GAP, PADDING = 3, 5
NOTHING = "nothing"


class StageRow(QWidget):
    """One stage: its name, and beneath it a box for each part. The boxes wrap as words do."""

    def __init__(self) -> None:
        super().__init__(font=text_font(0.9))
        self.stage: Stage | None = None
        self._looks: Sequence[tuple[Look, int]] = ()
        self._marked = range(0)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_stage(
        self, stage: Stage, looks: Sequence[tuple[Look, int]] = (), marked: range = range(0)
    ) -> None:
        """`looks` has each part's look and token index, if the parts are tokens. Some may be `marked`."""
        self.stage, self._looks, self._marked = stage, looks, marked
        self.setAccessibleName(f"{stage.name}: {', '.join(stage.parts) or NOTHING}")
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        return round(max(box.bottom() for _, box in self._boxes(width))) + 1

    def sizeHint(self) -> QSize:
        return QSize(0, self.heightForWidth(self.width()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.stage:
            return
        theme, palette = theme_of(self.palette()), self.palette()
        neutral = Style(palette.text().color(), palette.base().color(), palette.mid().color())
        with QPainter(self) as painter:
            painter.setFont(caption_font())
            painter.setPen(theme.faint)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignTop, self.stage.name)
            painter.setFont(self.font())
            for number, (part, box) in enumerate(self._boxes(self.width())):
                style = theme.style(*self._looks[number]) if self._looks else neutral
                style = style if self.stage.parts else theme.style(Look.DROPPED)
                style.paint(painter, box)
                if number in self._marked:
                    painter.setPen(QPen(theme.accent, 2))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRoundedRect(box.adjusted(1, 1, -1, -1), 4, 4)
                painter.setPen(style.ink)
                painter.drawText(box.adjusted(PADDING, 2, 1 - PADDING, 0), part, self._wrapping())

    def _boxes(self, width: int) -> Iterator[tuple[str, QRectF]]:
        left, top, bottom = 0.0, QFontMetricsF(caption_font()).height() + 1, 0.0
        for part in (self.stage and self.stage.parts) or (NOTHING,):
            size = self._size_of(part, width)
            if left and left + size.width() > width:
                left, top = 0, bottom + GAP
            yield part, (box := QRectF(QPointF(left, top), size))
            left, bottom = box.right() + GAP, max(bottom, box.bottom())

    def _size_of(self, part: str, width: int) -> QSizeF:
        """A part that is too long for the row takes several lines."""
        room = QRectF(0, 0, max(width, 100) - 2 * PADDING, 0)
        text = QFontMetricsF(self.font()).boundingRect(room, Qt.TextFlag.TextWrapAnywhere, part)
        return QSizeF(ceil(text.width()) + 2 * PADDING, ceil(text.height()) + 4)

    @staticmethod
    def _wrapping() -> QTextOption:
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAnywhere)
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        return option
