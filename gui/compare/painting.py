"""Draws bands. Tokens are neutral here, so that colour is left to mark the differences."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette, QPen

from engine.compare import Differences
from engine.compare.sides import LETTERS
from engine.display import Look
from gui.compare.bands import BAND_GAP, PADDING, Band, Bands
from gui.theme import Style, Theme, faded, theme_of
from gui.widgets.tokens.painting import Marks, RowPainter

AMBER = QColor("#f59e0b")


def side_colour(theme: Theme, letter: str) -> QColor:
    return theme.bands[LETTERS.index(letter)]


@cache
def difference_style(theme: Theme, *, keeps_boundaries: bool) -> Style:
    colour = theme.styles[Look.INVALID].ink if keeps_boundaries else AMBER
    line = Qt.PenStyle.DashLine if keeps_boundaries else Qt.PenStyle.SolidLine
    return Style(colour, faded(colour, 0.14 if keeps_boundaries else 0.2), faded(colour, 0.9), line)


class BandPainter:
    def __init__(
        self, painter: QPainter, bands: Bands, letters: str, palette: QPalette, current: int | None
    ) -> None:
        self._painter, self._bands, self._letters, self._current = painter, bands, letters, current
        self._theme = theme_of(palette)
        self._row_painters = [
            RowPainter(painter, side, palette, Marks(loss=False), _neutral(self._theme))
            for side in bands.sides
        ]

    def paint(self, band: Band, left: int, top: int, line_number: int | None) -> None:
        painter, typesetter = self._painter, self._bands.sides[0].typesetter
        self._frames(band, left, top)
        if line_number:
            shaped = typesetter.caption(str(line_number))
            painter.setPen(faded(self._theme.faint, 0.75))
            shaped.draw(
                painter,
                left - shaped.width - 4 * typesetter.digit_width,
                top + self._bands.sides[0].headroom + typesetter.baseline,
            )
        for letter, row, side, row_painter in zip(
            self._letters, band.rows, self._bands.sides, self._row_painters, strict=True
        ):
            painter.setPen(side_colour(self._theme, letter))
            baseline = top + side.headroom * bool(row.boxes) + typesetter.baseline
            typesetter.caption(letter).draw(painter, left - 5 * typesetter.digit_width // 2, baseline)
            if row.boxes:
                row_painter.paint(row, left, top, None)
            top += row.height
        painter.fillRect(
            0, top + BAND_GAP // 2 - 2, left + self._bands.width, 1, faded(self._theme.faint, 0.18)
        )

    def _frames(self, band: Band, left: int, top: int) -> None:
        found, height = self._bands.lineup.found, band.height - BAND_GAP + PADDING
        for stack in band.stacks:
            if stack.differences:
                rect = QRectF(left + stack.x, top - PADDING, stack.width, height)
                keeps_boundaries = all(found[number].keeps_boundaries for number in stack.differences)
                difference_style(self._theme, keeps_boundaries=keeps_boundaries).paint(self._painter, rect, 5)
                if self._current is not None and self._current in stack.differences:
                    self._painter.setPen(QPen(self._theme.accent, 2.5))
                    self._painter.setBrush(Qt.BrushStyle.NoBrush)
                    self._painter.drawRoundedRect(rect, 5, 5)
        self._painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)


def paint_overview(painter: QPainter, area: QRect, found: Differences) -> None:
    """A mark at each height of the scroll bar where there is a difference."""
    firsts, steps = found.firsts[0], max(1, area.height() // 2)
    edges = np.linspace(0, len(found.encodings[0]) + 1, steps + 1).astype(firsts.dtype)
    marked: Sequence[int] = np.flatnonzero(np.diff(firsts.searchsorted(edges))).tolist()
    for step in marked:
        painter.fillRect(area.left(), area.top() + 2 * step, area.width(), 2, AMBER)


@cache
def _neutral(theme: Theme) -> Theme:
    blank = theme.styles[Look.BLANK]
    return replace(theme, tints=(Style(theme.tints[0].ink, blank.fill, faded(theme.faint, 0.35)),))
