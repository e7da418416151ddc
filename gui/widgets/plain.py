"""Text that stays text.

Labels, tooltips and message boxes guess at HTML, and menus and buttons read "&". Tokens, paths and
error messages are full of both, so whatever shows them goes through here.
"""

import html
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QMessageBox, QToolButton, QWidget

Widget = TypeVar("Widget", bound=QWidget)
TOOLTIP_LINE_CHARACTERS = 80


def named(widget: Widget, name: str) -> Widget:
    """The widget, with the name that a screen reader gives it."""
    widget.setAccessibleName(name)
    return widget


def flat_button(text: str, name: str) -> QToolButton:
    button = named(QToolButton(autoRaise=True), name)
    button.setText(caption(text))
    button.setToolTip(tooltip(name))
    return button


def label(text: str = "", *, wrap: bool = False, selectable: bool = False) -> QLabel:
    """A label that shows its text as it is, now and after any `setText`."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if selectable:
        widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return widget


def buddy(caption: str, control: QWidget) -> QLabel:
    """A label whose "&" marks the key that leads to `control`."""
    widget = label(caption)
    widget.setBuddy(control)
    return widget


def emphasised(widget: QLabel, scale: float = 1.0) -> QLabel:
    font = widget.font()
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * scale)
    widget.setFont(font)
    return widget


def say_or_hide(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


def tooltip(text: str) -> str:
    """What to give `setToolTip`, `QToolTip.showText` or a model's tooltip role."""
    # Qt wraps rich text early, so only a tooltip with a long line is allowed to.
    fits = all(len(line) <= TOOLTIP_LINE_CHARACTERS for line in text.split("\n"))
    return text and f'<p style="white-space: {"pre" if fits else "pre-wrap"}">{html.escape(text)}</p>'


def caption(text: str) -> str:
    """What to give a menu item, a button, a check box or a tab."""
    return text.replace("&", "&&").replace("\t", " ")


def message_box(
    parent: QWidget | None,
    text: str,
    *,
    icon: QMessageBox.Icon = QMessageBox.Icon.Information,
    buttons: QMessageBox.StandardButton = QMessageBox.StandardButton.Ok,
) -> QMessageBox:
    """A box that is not yet shown. It deletes itself when closed."""
    box = QMessageBox(icon, "Tokenizer Inspector", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


class ElidedLabel(QLabel):
    """One line that ends in "…" where there is no room, so that a long text never widens the window."""

    def __init__(self, text: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)

    def say(self, text: str, *more: str) -> None:
        """The tooltip has the whole text, and any further lines."""
        self.setText(text)
        self.setToolTip(tooltip("\n".join((text, *more))))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self.fontMetrics().size(Qt.TextFlag.TextSingleLine, self.text()) + QSize(2, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, line = self.contentsRect(), self.text().replace("\n", " ")
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, self.alignment(), shown)
