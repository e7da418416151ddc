"""A section of the detail panel under the title that unfolds it."""

from pkgutil import resolve_name

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from gui.parts import DetailSection
from gui.state import State
from gui.widgets import layouts, plain


class Fold(QWidget):
    def __init__(self, state: State, title: str, class_name: str) -> None:
        super().__init__()
        self._state, self._class_name = state, class_name
        self._section: DetailSection | None = None
        self.button = FoldButton(title)
        self.button.toggled.connect(self.refresh)
        self._column = layouts.column(self.button, on=self)

    def section(self) -> DetailSection:
        if not self._section:
            self._section = resolve_name(self._class_name)(self._state)
            self._column.addWidget(self._section)
        return self._section

    def refresh(self) -> None:
        state, is_open = self._state, self.button.isChecked()
        applies = bool(state.selection) or (bool(state.selected_bytes) and self._explains_dropped_text)
        self.setVisible(applies)
        if is_open and applies:
            self.section().show_selection()
        if self._section:
            self._section.setVisible(is_open)

    @property
    def _explains_dropped_text(self) -> bool:
        return self.button.isChecked() and self.section().explains_dropped_text


class FoldButton(QAbstractButton):
    def __init__(self, title: str) -> None:
        super().__init__(text=plain.caption(title), checkable=True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._title = title
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        font, indent = self.font(), self.fontMetrics().height()
        font.setBold(True)
        font.setUnderline(self.hasFocus())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, "▾" if self.isChecked() else "▸")
            painter.setFont(font)
            painter.drawText(
                self.rect().adjusted(indent, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, self._title
            )
