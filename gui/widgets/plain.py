"""Text that stays text.

Labels, tooltips and message boxes guess at HTML, and menus and buttons read "&". Tokens, paths and
error messages are full of both, so whatever shows them goes through here.
"""

import html
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QLabel, QMessageBox, QToolButton, QWidget

from gui.theme import theme_of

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


def label(text: str = "", *, wrap: bool = False, selectable: bool = False, muted: bool = False) -> QLabel:
    """A label that shows its text as it is, now and after any `setText`."""
    widget = Label(text, muted=muted)
    widget.setWordWrap(wrap)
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


class Label(QLabel):
    """Plain text. If `muted`, it has the theme's faint colour, in light and in dark."""

    def __init__(self, text: str = "", *, muted: bool = False) -> None:
        self._is_muted = muted
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self._follow_theme()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()

    def _follow_theme(self) -> None:
        if self._is_muted:
            # Every other colour of an empty palette is still inherited.
            palette = QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, theme_of(self.palette()).faint)
            self.setPalette(palette)


class ElidedLabel(Label):
    """One line that ends in "…" where there is no room, so that a long text never widens the window."""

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
