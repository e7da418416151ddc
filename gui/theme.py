"""Colours, shapes and fonts. Light or dark follows the palette, and so the system."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFont, QFontDatabase, QPainter, QPalette, QPen
from PySide6.QtWidgets import QApplication

from engine.display import Look

TEXT_SCALE = 1.2
"""Text under inspection is this much larger than the window's own."""


class Corners(Enum):
    ROUNDED = auto()
    PILL = auto()
    SQUARE = auto()
    CUT = auto()


@dataclass(frozen=True, eq=False)
class Style:
    """No two looks differ by colour alone."""

    ink: QColor
    fill: QColor
    outline: QColor | None = None
    line: Qt.PenStyle = Qt.PenStyle.SolidLine
    corners: Corners = Corners.ROUNDED
    hatched: bool = False

    def paint(self, painter: QPainter, rect: QRectF, radius: float = 4) -> None:
        rect = rect.adjusted(0.5, 0.5, -0.5, -0.5)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(self.outline, 1.2, self.line) if self.outline else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(self.fill)
        if self.corners is Corners.CUT:
            cut = min(rect.height() / 4, rect.width() / 3)
            left, top, right, bottom = rect.left(), rect.top(), rect.right(), rect.bottom()
            xs = (left + cut, right - cut, right, right, right - cut, left + cut, left, left)
            ys = (top, top, top + cut, bottom - cut, bottom, bottom, bottom - cut, top + cut)
            painter.drawPolygon(list(map(QPointF, xs, ys)))
        else:
            radius = {Corners.PILL: min(rect.height(), rect.width()) / 2, Corners.SQUARE: 0}.get(
                self.corners, radius
            )
            painter.drawRoundedRect(rect, radius, radius)
        if self.hatched:
            painter.fillRect(rect, QBrush(faded(self.ink, 0.3), Qt.BrushStyle.BDiagPattern))


@dataclass(frozen=True, eq=False)
class Theme:
    tints: tuple[Style, ...]
    """Ordinary tokens take these in turn."""
    styles: Mapping[Look, Style]
    bands: tuple[QColor, ...]
    """Strong colours that tell series apart."""
    faint: QColor
    accent: QColor
    good: QColor
    warning: QColor

    def band(self, index: int) -> QColor:
        return self.bands[index % len(self.bands)]

    def style(self, look: Look, index: int = 0) -> Style:
        return self.tints[index % len(self.tints)] if look is Look.TEXT else self.styles[look]


def theme_of(palette: QPalette) -> Theme:
    return _theme(dark=palette.base().color().lightness() < 128)


def dark_palette() -> QPalette:
    palette, roles = QPalette(QColor("#3c424c"), QColor("#30353e")), QPalette.ColorRole
    for role, colour in (
        (roles.Base, "#191c21"),
        (roles.AlternateBase, "#22262d"),
        (roles.Highlight, "#2f6fc4"),
        (roles.HighlightedText, "#ffffff"),
        (roles.Link, "#7db4ff"),
        (roles.PlaceholderText, "#9aa4b3"),
    ):
        palette.setColor(role, QColor(colour))
    for role in roles.Text, roles.WindowText, roles.ButtonText:
        palette.setColor(role, QColor("#e8ecf2"))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#79828f"))
    return palette


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def text_font(zoom: float = 1.0) -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setPointSizeF(QApplication.font().pointSizeF() * TEXT_SCALE * zoom)
    return font


def caption_font(zoom: float = 1.0) -> QFont:
    font = QApplication.font()
    font.setPointSizeF(font.pointSizeF() * 0.88 * zoom)
    return font


@cache
def _theme(*, dark: bool) -> Theme:
    def pick(on_light: str, on_dark: str) -> QColor:
        return QColor(on_dark if dark else on_light)

    ink, faint, slate = pick("#111827", "#f1f5f9"), pick("#566274", "#a3afc0"), pick("#f1f5f9", "#2a303a")
    violet, red, orange = pick("#6d28d9", "#c4b5fd"), pick("#b91c1c", "#fca5a5"), pick("#c2410c", "#fb923c")
    teal, rose, white = pick("#0f766e", "#5eead4"), pick("#fef2f2", "#3a2426"), QColor("white")
    tints = (
        pick("#dbeafe", "#25406b"),
        pick("#dcfce7", "#1f4d36"),
        pick("#fef3c7", "#574619"),
        pick("#fce7f3", "#5a2a47"),
        pick("#e0e7ff", "#3a3872"),
        pick("#ccfbf1", "#174e4d"),
    )
    line = Qt.PenStyle
    styles = {
        Look.SPECIAL: Style(white, pick("#6d28d9", "#7c3aed")),
        Look.INSERTED: Style(violet, pick("#f5f3ff", "#2e2745"), violet, line.DashLine),
        Look.ADDED: Style(teal, pick("#f0fdfa", "#173432"), teal, corners=Corners.PILL),
        Look.BLANK: Style(faint, slate, faded(faint, 0.6), line.DotLine),
        Look.BYTE: Style(ink, pick("#fff7ed", "#3b2a1c"), orange),
        Look.UNKNOWN: Style(white, pick("#c81e1e", "#b91c1c"), corners=Corners.CUT),
        Look.UNUSED: Style(faint, slate, faint, corners=Corners.CUT),
        Look.INVALID: Style(red, rose, red, line.DashLine, Corners.CUT),
        Look.IGNORED: Style(faint, slate, faint, line.DashLine, Corners.PILL),
        Look.DROPPED: Style(red, rose, corners=Corners.SQUARE, hatched=True),
    }
    accent, good = pick("#2563eb", "#7db4ff"), pick("#15803d", "#4ade80")
    bands = (accent, orange, teal, pick("#be185d", "#f9a8d4"), violet, good)
    return Theme(
        tuple(Style(ink, tint) for tint in tints),
        styles,
        bands,
        faint,
        accent,
        good,
        pick("#b45309", "#fbbf24"),
    )
