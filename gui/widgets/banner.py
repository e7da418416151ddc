"""A strip that shows messages one at a time, so that they never pile up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleEvent, QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QStyle, QWidget

from gui.widgets import layouts, plain

MAX_CHARACTERS = 500
TINT_ALPHA = 40


class Severity(Enum):
    NOTE = "#3b82f6", QStyle.StandardPixmap.SP_MessageBoxInformation
    WARNING = "#f59e0b", QStyle.StandardPixmap.SP_MessageBoxWarning
    ERROR = "#ef4444", QStyle.StandardPixmap.SP_MessageBoxCritical

    def __init__(self, colour: str, icon: QStyle.StandardPixmap) -> None:
        self.colour, self.icon = colour, icon


@dataclass(frozen=True)
class Message:
    text: str
    severity: Severity = Severity.NOTE
    buttons: Mapping[str, Callable[[], object]] = field(default_factory=dict)
    """What to do about it, by caption."""
    clicked: Callable[[], object] | None = None
    """What a click on the text does. A button should offer the same, for the keyboard."""


class Banner(QWidget):
    """Hidden while it has no messages."""

    dismissed = Signal(object)
    """The user closed this `Message`. The owner decides when it may come back."""

    def __init__(self, name: str) -> None:
        super().__init__(accessibleName=name)
        self._messages: list[Message] = []
        self._index = 0
        self._severity: Severity | None = None
        self._icon = QLabel()
        self.label = plain.label(wrap=True)
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.buttons: dict[str, QPushButton] = {}
        self._button_row = QHBoxLayout()
        self._pager = plain.flat_button("", "Next message")
        self._pager.clicked.connect(self._turn_page)
        close = plain.flat_button("✕", "Dismiss")
        close.clicked.connect(self._dismiss)
        parts = self._icon, self.label, self._button_row, self._pager, close
        layouts.row(*parts, on=self, stretched=[self.label], margins=(14, 4, 6, 4))
        self.hide()

    @property
    def message(self) -> Message | None:
        return self._messages[self._index] if self._messages else None

    def show_messages(self, messages: Sequence[Message]) -> None:
        """The page turns only to a message that is new, or away from one that is gone."""
        before, texts = [each.text for each in self._messages], [each.text for each in messages]
        wanted = [text for text in texts if text not in before] + before[self._index :]
        self._messages = list(messages)
        self._turn_to(next((texts.index(text) for text in wanted if text in texts), 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.message:
            colour = QColor(self.message.severity.colour)
            with QPainter(self) as painter:
                painter.fillRect(QRectF(0, 0, 4, self.height()), colour)
                colour.setAlpha(TINT_ALPHA)
                painter.fillRect(self.rect(), colour)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.message and self.message.clicked:
            self.message.clicked()

    def _turn_page(self) -> None:
        self._turn_to(self._index + 1)

    def _turn_to(self, index: int) -> None:
        self._index = index % max(1, len(self._messages))
        if message := self.message:
            self._show_text(message)
            self._show_severity(message.severity)
            self._show_buttons(list(message.buttons))
            self._pager.setText(f"{self._index + 1} of {len(self._messages)} ›")
            self._pager.setVisible(len(self._messages) > 1)
        self.setVisible(message is not None)

    def _show_text(self, message: Message) -> None:
        text = message.text if len(message.text) <= MAX_CHARACTERS else f"{message.text[:MAX_CHARACTERS]}…"
        flags = Qt.TextInteractionFlag
        self.label.setTextInteractionFlags(
            flags.NoTextInteraction if message.clicked else flags.TextSelectableByMouse
        )
        self.label.setCursor(
            Qt.CursorShape.PointingHandCursor if message.clicked else Qt.CursorShape.IBeamCursor
        )
        if text != self.label.text():
            self.label.setText(text)
            self.setAccessibleDescription(text)
            QAccessible.updateAccessibility(QAccessibleEvent(self, QAccessible.Event.Alert))

    def _show_severity(self, severity: Severity) -> None:
        if severity is not self._severity:
            self._severity = severity
            self._icon.setPixmap(self.style().standardIcon(severity.icon).pixmap(16))
            self.update()

    def _show_buttons(self, captions: list[str]) -> None:
        if captions == list(self.buttons):
            return
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.buttons = {caption: QPushButton(plain.caption(caption)) for caption in captions}
        for caption, button in self.buttons.items():
            button.clicked.connect(partial(self._press, caption))
            self._button_row.addWidget(button)

    def _press(self, caption: str) -> None:
        if self.message:
            self.message.buttons[caption]()

    def _dismiss(self) -> None:
        if message := self.message:
            self.show_messages([other for other in self._messages if other is not message])
            self.dismissed.emit(message)
