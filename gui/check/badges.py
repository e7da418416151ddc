"""A sign for each status. They differ in shape as well as in colour."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette, QPen, QPixmap, QPolygonF

from engine.check import Status
from engine.display import Look
from gui.theme import theme_of

SIDE = 16
SHARPNESS = 3
STROKES: dict[Status, tuple[list[tuple[float, float]], ...]] = {
    Status.FAIL: ([(5.2, 5.2), (10.8, 10.8)], [(10.8, 5.2), (5.2, 10.8)]),
    Status.WARN: ([(8, 6), (8, 9.6)], [(8, 12.3), (8, 12.4)]),
    Status.PASS: ([(4.7, 8.3), (7.1, 10.7), (11.4, 5.7)],),
    Status.NOT_APPLICABLE: ([(4.5, 8), (11.5, 8)],),
}
TRIANGLE = (8, 0.5), (16, 15), (0, 15)


def colour_of(status: Status | None, palette: QPalette) -> QColor:
    theme = theme_of(palette)
    colours = {
        Status.FAIL: theme.style(Look.INVALID).ink,
        Status.WARN: theme.warning,
        Status.PASS: theme.good,
    }
    return colours.get(status, theme.faint) if status else theme.faint


def badge(status: Status | None, palette: QPalette) -> QPixmap:
    """None stands for a check that has not run yet."""
    pixmap, colour = QPixmap(SIDE * SHARPNESS, SIDE * SHARPNESS), colour_of(status, palette)
    pixmap.setDevicePixelRatio(SHARPNESS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_filled = status not in (None, Status.NOT_APPLICABLE)
        outline = QPen(colour, 1, Qt.PenStyle.SolidLine if status else Qt.PenStyle.DotLine)
        painter.setPen(QPen(Qt.PenStyle.NoPen) if is_filled else outline)
        painter.setBrush(colour if is_filled else Qt.BrushStyle.NoBrush)
        area = QRectF(0.5, 0.5, SIDE - 1, SIDE - 1)
        if status is Status.WARN:
            painter.drawPolygon([QPointF(*point) for point in TRIANGLE])
        elif status is Status.FAIL:
            painter.drawRoundedRect(area, 3, 3)
        else:
            painter.drawEllipse(area)
        painter.setPen(QPen(palette.base() if is_filled else colour, 1.8, c=Qt.PenCapStyle.RoundCap))
        for stroke in STROKES[status] if status else ():
            painter.drawPolyline(QPolygonF([QPointF(*point) for point in stroke]))
    return pixmap
