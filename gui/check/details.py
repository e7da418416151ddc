"""One check's result: what was seen, each finding with its remedy and example, and any figures."""

from functools import partial

from PySide6.QtCore import QEvent, QRectF, Qt, Signal, SignalInstance
from PySide6.QtGui import QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QPushButton, QScrollArea, QWidget

from engine.check import Example, Finding, Result
from engine.check.report import Table
from gui.check.badges import badge, colour_of
from gui.theme import faded, text_font
from gui.widgets import layouts, plain

TITLE_SCALE = 1.3
EXAMPLE_ZOOM = 0.85


class Details(QScrollArea):
    inspected = Signal(object)
    compared = Signal(object)
    """Both carry the `Example` to open."""

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Findings")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self._shown: tuple[str, str, Result | None] = "", "", None
        self.cards: list[Card] = []

    def show_result(self, result: Result) -> None:
        self._show(result.check.title, result.summary, result)

    def show_message(self, title: str, message: str) -> None:
        self._show(title, message, None)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.widget():
            self._build(*self._shown)
        super().changeEvent(event)

    def _show(self, title: str, summary: str, result: Result | None) -> None:
        # Building anew would lose the focus and the place in the page.
        if (title, summary, result) != self._shown:
            self._shown = title, summary, result
            self._build(*self._shown)

    def _build(self, title: str, summary: str, result: Result | None) -> None:
        page = QWidget()
        page.setBackgroundRole(QPalette.ColorRole.Base)
        self.cards = [Card(finding, self) for finding in result.findings] if result else []
        parts = plain.emphasised(_paragraph(title), TITLE_SCALE), _paragraph(summary), *self.cards
        column = layouts.column(*parts, on=page, spacing=10, margins=(16, 14, 16, 14))
        if result and result.table:
            column.addLayout(self._grid(result.table))
        column.addStretch()
        self.setWidget(page)
        self.setAccessibleDescription(f"{title}. {summary}")

    def _grid(self, table: Table) -> QGridLayout:
        grid = QGridLayout()
        grid.setContentsMargins(0, 6, 0, 0)
        grid.setHorizontalSpacing(24)
        grid.setVerticalSpacing(5)
        for row, cells in enumerate([table.columns, *table.rows]):
            for column, cell in enumerate(cells):
                label = _paragraph(cell)
                grid.addWidget(
                    label if row else plain.emphasised(label), row, column, Qt.AlignmentFlag.AlignTop
                )
                grid.setColumnStretch(column, 1)
        return grid


class Card(QWidget):
    def __init__(self, finding: Finding, details: Details) -> None:
        super().__init__(accessibleName=finding.status.label, accessibleDescription=finding.problem)
        self.finding = finding
        self.buttons: dict[str, QPushButton] = {}
        sign = plain.named(QLabel(pixmap=badge(finding.status, details.palette())), finding.status.label)
        grid = QGridLayout(self)
        grid.setContentsMargins(14, 10, 12, 10)
        grid.setHorizontalSpacing(10)
        grid.setColumnStretch(1, 1)
        grid.addWidget(sign, 0, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(_paragraph(finding.problem), 0, 1)
        grid.addWidget(_caption("What to change"), 1, 1)
        grid.addWidget(_paragraph(finding.fix), 2, 1)
        if example := finding.example:
            excerpt = plain.ElidedLabel(example.excerpt)
            excerpt.setFont(text_font(EXAMPLE_ZOOM))
            grid.addWidget(_caption("Example"), 3, 1)
            grid.addLayout(row := QHBoxLayout(), 4, 1)
            row.setSpacing(6)
            row.addWidget(excerpt, 1)
            self._add_buttons(row, example, details)

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = colour_of(self.finding.status, self.palette())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), faded(colour, 0.08))
            painter.fillRect(QRectF(0, 0, 3, self.height()), colour)

    def _add_buttons(self, row: QHBoxLayout, example: Example, details: Details) -> None:
        signals = {"Compare": details.compared} if example.other_reading else {}
        for caption, signal in (signals | {"Open in Inspect": details.inspected}).items():
            self.buttons[caption] = button = QPushButton(caption, autoDefault=True)
            button.setAccessibleDescription(f"{self.finding.problem} {self.finding.fix}")
            button.clicked.connect(partial(_emit, signal, example))
            row.addWidget(button)


def _emit(signal: SignalInstance, example: Example) -> None:
    signal.emit(example)


def _paragraph(text: str) -> QLabel:
    """It may get narrower than its longest word, since a token can be of any length."""
    label = plain.label(text, wrap=True, selectable=True)
    label.setMinimumWidth(1)
    return label


def _caption(text: str) -> QLabel:
    return plain.emphasised(plain.label(text, muted=True), 0.9)
