"""Rows and columns of widgets, in one call."""

from collections.abc import Collection

from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

Item = QWidget | QLayout
Margins = tuple[int, int, int, int]
"""Left, top, right and bottom."""
NO_MARGINS = 0, 0, 0, 0
# Qt takes a negative distance from the platform's style.
USUAL_SPACING = -1
USUAL_MARGINS = -1, -1, -1, -1


def row(
    *items: Item,
    on: QWidget | None = None,
    stretched: Collection[Item] = (),
    spacing: int = USUAL_SPACING,
    margins: Margins = NO_MARGINS,
) -> QBoxLayout:
    """The layout of the widget `on`, or else one to put in another. `stretched` items share spare room."""
    return _fill(QBoxLayout(QBoxLayout.Direction.LeftToRight, on), items, stretched, spacing, margins)


def column(
    *items: Item,
    on: QWidget | None = None,
    stretched: Collection[Item] = (),
    spacing: int = USUAL_SPACING,
    margins: Margins = NO_MARGINS,
) -> QBoxLayout:
    return _fill(QBoxLayout(QBoxLayout.Direction.TopToBottom, on), items, stretched, spacing, margins)


def _fill(
    layout: QBoxLayout, items: Collection[Item], stretched: Collection[Item], spacing: int, margins: Margins
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for item in items:
        stretch = 1 if item in stretched else 0
        if isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout
