"""The row above the view: how many tokens there are, the legend, and the view's mode."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox, QComboBox, QWidget

from engine import Encoding
from engine.display import Look
from engine.display.facts import MEANINGS
from engine.display.finding import Tally, tally
from engine.encoding import Layer
from engine.wording import counted
from gui.state import State
from gui.theme import theme_of
from gui.widgets import layouts, plain
from gui.widgets.tokens import Mode

TALLIED_AT_ONCE_BYTES = 20_000
"""So little is counted faster than a worker could be asked, and is painted with its tokens."""
OLD_TALLY_MS = 150
"""How long the last tally stays while a new one is made, which keeps typing from flickering."""


class Counts(QWidget):
    stepped = Signal(object, int)
    """The user wants the next (1) or the previous (-1) token of a `Look`."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.tokens, self.sizes = plain.emphasised(plain.label(), 1.5), plain.ElidedLabel()
        self.limit = plain.flat_button("", "The model's maximum length")
        self.chips = {look: Chip(look) for look in Look if look is not Look.TEXT}
        self.mode = plain.named(QComboBox(), "How tokens are shown")
        self.mode.addItems([mode.value for mode in Mode])
        self.loss = QCheckBox("Loss mask")
        self.loss.setChecked(True)
        self.loss.setToolTip("Tokens that training learns from get a green bar, and the others fade.")
        parts = self.tokens, self.limit, self.sizes, *self.chips.values(), self.loss, self.mode
        layouts.row(*parts, on=self, stretched=[self.sizes]).insertSpacing(2, 4)
        for look, chip in self.chips.items():
            chip.clicked.connect(partial(self._step, look))
        self._expiry = QTimer(self, singleShot=True, interval=OLD_TALLY_MS)
        self._expiry.timeout.connect(lambda: self._show_tally(None))
        self.limit.clicked.connect(self._select_excess)
        state.encoding_changed.connect(self._refresh)
        self._refresh()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    @property
    def _max_length(self) -> int | None:
        """None where the limit is not about all the tokens together, as in a batch."""
        tokenizer, encoding = self._state.tokenizer, self._state.encoding
        if not tokenizer or encoding is None or encoding.provisional or Layer.ATTENTION in encoding.layers:
            return None
        return tokenizer.blueprint.max_length

    def _refresh(self) -> None:
        encoding, workers = self._state.encoding, self._state.workers
        workers.cancel("tally")
        self._show_limit(len(encoding or ()))
        self.loss.setVisible(encoding is not None and Layer.LOSS in encoding.layers)
        if encoding is None or encoding.provisional:
            self.tokens.setText("No tokens" if encoding is None else "Counting…")
            self._show_tally(None)
            self.sizes.setText("" if encoding is None else "This is a first look at the beginning.")
            return
        self.tokens.setText(counted(len(encoding), "token"))
        if max(len(encoding), len(encoding.source)) <= TALLIED_AT_ONCE_BYTES:
            self._show_tally(tally(encoding))
        else:
            self._expiry.start()
            workers.run("tally", partial(tally, encoding), self._show_tally)

    def _show_limit(self, count: int) -> None:
        limit = self._max_length
        self.limit.setVisible(bool(limit))
        if limit:
            self.limit.setText(f"⚠ {count - limit:,} over {limit:,}" if count > limit else f"of {limit:,}")
            hint = " Click to select those past it." if count > limit else ""
            self.limit.setToolTip(f"The model takes at most {limit:,} tokens.{hint}")

    def _show_tally(self, counts: Tally | None) -> None:
        self._expiry.stop()
        encoding = self._state.encoding
        self.sizes.say(_sizes(encoding, counts) if counts and encoding is not None else "")
        for look, chip in self.chips.items():
            chip.show_count(counts.looks[look] if counts else 0)

    def _step(self, look: Look) -> None:
        backwards = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        self.stepped.emit(look, -1 if backwards else 1)

    def _select_excess(self) -> None:
        self._state.select(range(len(self._state.encoding or ()))[self._max_length :])


class Chip(QAbstractButton):
    """An entry of the legend, in the look that it counts."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.hide()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._look = look
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(
            plain.tooltip(f"{MEANINGS[look]}.\nClick for the next one, or Shift-click for the previous.")
        )

    def show_count(self, count: int) -> None:
        self.setText(f"{self._look} {count:,}")
        self.setVisible(count > 0)

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + metrics.height(), metrics.height() + 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = theme_of(self.palette())
        with QPainter(self) as painter:
            (style := theme.style(self._look)).paint(painter, QRectF(self.rect()))
            painter.setPen(style.ink)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text())
            if self.hasFocus():
                painter.setPen(QPen(theme.accent, 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 4, 4)


def _sizes(encoding: Encoding, counts: Tally) -> str:
    return f"{counted(counts.characters, 'character')} · {counted(len(encoding.source), 'byte')}"
