"""The charts. Importing this module loads the charting library, so nothing does until there is a report."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPalette
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QToolTip

from engine.corpus.plots import Bars, Histogram
from engine.corpus.tables import LOSSY_SHARE
from gui.theme import caption_font, faded, theme_of
from gui.widgets import layouts, plain

SLANT_DEGREES = 40
LONGEST_NAME_PIXELS = 110
LABELLED_BARS = 16
PICTURE_SCALE = 2
KEY = '<span style="color: {}">{}</span>&nbsp;{}'


class Chart(QFrame):
    """A caption with the legend, above a plot that neither pans nor zooms."""

    picked = Signal(str)
    """The name of the group of bars that was clicked."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.shown: Bars | Histogram | None = None
        self.setAccessibleName(name)
        self.setAutoFillBackground(True)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setMinimumHeight(170)
        self.caption = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self._bottom, self._left = _Axis("bottom"), _Axis("left")
        self.plot = pg.PlotWidget(axisItems={"bottom": self._bottom, "left": self._left}, enableMenu=False)
        self.plot.setMouseEnabled(x=False, y=False)
        self.plot.hideButtons()
        # The library makes this menu even when it is off, and gives it no owner.
        self.plot.getPlotItem().ctrlMenu.setParent(self, Qt.WindowType.Popup)
        self.plot.showGrid(y=True, alpha=0.15)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.getPlotItem().setContentsMargins(0, 8, 14, 0)
        self.plot.viewport().installEventFilter(self)
        layouts.column(
            self.caption, self.plot, on=self, stretched=[self.plot], spacing=0, margins=(10, 6, 6, 4)
        )

    def show_plot(self, shown: Bars | Histogram) -> None:
        self.shown = shown
        colours = [theme_of(self.palette()).band(index) for index in range(len(shown.labels))]
        pairs = zip(colours, shown.labels, strict=True)
        keys = [KEY.format(colour.name(), "■", _unbroken(label)) for colour, label in pairs]
        if isinstance(shown, Bars) and shown.is_lossy.any():
            faint = theme_of(self.palette()).faint
            keys.append(KEY.format(faint.name(), "□", _unbroken(f"over {LOSSY_SHARE:.0%} unknown tokens")))
        self.caption.setText("&nbsp;&nbsp;&nbsp; ".join([f"<b>{html.escape(shown.title)}</b>", *keys]))
        self.setAccessibleDescription(f"{shown.title}. The table below has the same figures.")
        # Left to the garbage collector, the old items might be destroyed in a worker's thread.
        for item in self.plot.getPlotItem().items:
            item.deleteLater()
        self.plot.clear()
        self.plot.setBackground(self.palette().base().color())
        for axis in self._bottom, self._left:
            axis.setPen(theme_of(self.palette()).faint)
            axis.setTextPen(self.palette().text().color())
        if isinstance(shown, Bars):
            self._draw_bars(shown, colours)
        else:
            self._draw_histogram(shown, colours)

    def picture(self) -> QImage:
        image = QImage(self.size() * PICTURE_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PICTURE_SCALE)
        self.render(image)
        return image

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.shown:
            self.show_plot(self.shown)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.shown:
            text = self.shown.describe(self._x_at(event.pos()))
            QToolTip.showText(event.globalPos(), plain.tooltip(text), self)
            return True
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            group = round(self._x_at(event.position().toPoint()))
            if isinstance(self.shown, Bars) and 0 <= group < len(self.shown.names):
                self.picked.emit(self.shown.names[group])
        return False

    def _x_at(self, point: QPoint) -> float:
        return float(self.plot.getViewBox().mapSceneToView(self.plot.mapToScene(point)).x())

    def _draw_bars(self, bars: Bars, colours: Sequence[QColor]) -> None:
        width, groups = 0.8 / len(colours), np.arange(len(bars.names))
        for series, (heights, colour) in enumerate(zip(bars.values, colours, strict=True)):
            places = groups - 0.4 + width * (series + 0.5)
            fills = [faded(colour, 0.12) if lossy else colour for lossy in bars.is_lossy[series]]
            if fills:
                self.plot.addItem(
                    pg.BarGraphItem(x=places, height=heights, width=0.9 * width, brushes=fills, pen=colour)
                )
            if bars.values.size <= LABELLED_BARS:
                for place, height, spelled in zip(places, heights, bars.spelled[series], strict=True):
                    self._add_text(spelled, self.palette().text().color(), place, height, (0.5, 1))
        # A lone group would make bars as wide as the window.
        margin = 0.5 + max(0, 4 - len(groups)) / 2
        self._bottom.name_groups(bars.names)
        self._frame((-margin, len(groups) - 1 + margin), bars.values.max(initial=0))

    def _draw_histogram(self, histogram: Histogram, colours: Sequence[QColor]) -> None:
        edges, top = histogram.places, histogram.records.max(initial=0)
        for series, (records, colour) in enumerate(zip(histogram.records, colours, strict=True)):
            if series == histogram.marked:
                look = {"pen": pg.mkPen(colour, width=2), "fillLevel": 0, "brush": faded(colour, 0.4)}
            else:
                look = {"pen": faded(colour, 0.75)}
            self.plot.plot(edges, records, stepMode="center", **look)
        theme = theme_of(self.palette())
        for name, place in histogram.percentiles:
            self._add_mark(name, place, theme.faint, Qt.PenStyle.DotLine, 0.86)
        if histogram.context is not None:
            shade = {"brush": faded(theme.warning, 0.1), "pen": pg.mkPen(None), "movable": False}
            self.plot.addItem(pg.LinearRegionItem((histogram.context, edges[-1]), **shade))
            self._add_mark("cut", histogram.context, theme.warning, Qt.PenStyle.DashLine, 0.96)
        self._bottom.setTicks([histogram.ticks])
        self._frame((edges[0], edges[-1]), top)

    def _frame(self, across: tuple[float, float], top: float) -> None:
        self.plot.setRange(xRange=across, yRange=(0, 1.2 * top or 1), padding=0)

    def _add_text(self, text: str, colour: QColor, x: float, y: float, anchor: tuple[float, float]) -> None:
        item = pg.TextItem(text, colour, anchor=anchor)
        item.setFont(caption_font())
        item.setPos(x, y)
        self.plot.addItem(item)

    def _add_mark(self, name: str, place: float, colour: QColor, line: Qt.PenStyle, height: float) -> None:
        label = {"position": height, "color": colour}
        self.plot.addItem(
            pg.InfiniteLine(place, pen=pg.mkPen(colour, style=line), label=name, labelOpts=label)
        )


def _unbroken(text: str) -> str:
    """As HTML that is never wrapped."""
    return html.escape(text).replace(" ", "&nbsp;").replace("-", "-\u2060").replace("/", "/\u2060")


class _Axis(pg.AxisItem):  # type: ignore[misc]
    """Numbers have thousands separators, and names that would collide are slanted."""

    def __init__(self, side: str) -> None:
        self._names: Sequence[str] = ()
        super().__init__(side)
        self.setStyle(tickFont=caption_font(), maxTickLevel=0, maxTextLevel=0, hideOverlappingLabels=False)

    def name_groups(self, names: Sequence[str]) -> None:
        self._names = names
        self.setTicks([[(index, "") for index in range(len(names))]])
        self.setHeight(LONGEST_NAME_PIXELS * 0.55 if self._is_slanted else 24)

    @property
    def _is_slanted(self) -> bool:
        return len(self._names) > 7

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        return [f"{value:,.10g}" if value < 1e10 else f"{value:,.0f}" for value in values]

    def drawPicture(self, painter: QPainter, axis: Any, ticks: Any, texts: Any) -> None:
        super().drawPicture(painter, axis, ticks, texts)
        low, high = self.range
        step = self.geometry().width() / (high - low)
        room = LONGEST_NAME_PIXELS * 0.8 if self._is_slanted else step - 6
        painter.setClipping(False)
        for index, name in enumerate(self._names):
            text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, round(room))
            painter.save()
            painter.translate(QPointF((index - low) * step, 4))
            if self._is_slanted:
                painter.rotate(-SLANT_DEGREES)
                painter.drawText(QRectF(-room - 2, -6, room, 18), Qt.AlignmentFlag.AlignRight, text)
            else:
                painter.drawText(QRectF(-room / 2, 0, room, 18), Qt.AlignmentFlag.AlignHCenter, text)
            painter.restore()
