"""The lined-up tokens, with the verdict above them and the present difference beneath."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAccessible, QAccessibleEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QComboBox,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QWidget,
)

from engine import Tokenizer
from engine.compare import Differences
from engine.compare.causes import causes
from engine.compare.hard_texts import first_that_differs
from engine.compare.report import in_context
from engine.compare.sides import verdict
from engine.inputs import Text
from engine.wording import counted
from gui.compare.painting import difference_style
from gui.compare.session import Session
from gui.compare.subject import Subject
from gui.compare.view import ComparisonView
from gui.state import State
from gui.theme import theme_of
from gui.widgets import layouts, plain
from gui.widgets.tokens import Mode

LANE, HARD_LANE = "compare causes", "compare hard texts"
MODES = (Mode.CELLS, Mode.PIECES)
INVITATION = (
    "Add a second side to see where it parts from the first: another tokenizer, another reading of the same "
    "files, ids that a server gave you, or the libraries in your own Python.\n\n"
    "Or drop two tokenizers here, such as a converted model and the folder of its original."
)


class Key(QWidget):
    """What one kind of frame means."""

    def __init__(self, text: str, *, keeps_boundaries: bool) -> None:
        super().__init__(accessibleName=text)
        self._keeps_boundaries = keeps_boundaries

    def sizeHint(self) -> QSize:
        return self.fontMetrics().size(0, self.accessibleName()) + QSize(16, 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            style = difference_style(theme_of(self.palette()), keeps_boundaries=self._keeps_boundaries)
            style.paint(painter, QRectF(self.rect()))
            painter.setPen(self.palette().text().color())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.accessibleName())


class TokensPage(QWidget):
    def __init__(self, state: State, session: Session) -> None:
        super().__init__()
        self._state, self._session = state, session
        self.verdict, self.remark = plain.named(plain.label(), "Verdict"), plain.ElidedLabel(muted=True)
        plain.emphasised(self.verdict, 1.35)
        self.previous = plain.flat_button("‹ Previous", "Previous difference (Shift+F3)")
        self.next = plain.flat_button("Next ›", "Next difference (F3)")
        self.try_hard = QPushButton("Tr&y Hard Texts")
        self.try_hard.setToolTip("Look for a text on which the sides differ. Undo brings yours back.")
        self.mode = plain.named(QComboBox(), "How tokens are shown")
        self.mode.addItems([mode.value for mode in MODES])
        self._keys = Key("other boundaries", keeps_boundaries=False), Key("other id", keeps_boundaries=True)
        self.view = ComparisonView()
        self.cause = plain.named(plain.label(wrap=True, selectable=True), "Why they differ here")
        self.cause.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.subject, self.splitter = Subject(state), QSplitter(Qt.Orientation.Vertical)
        self._origin: object = None
        self._lay_out()
        self.previous.clicked.connect(partial(self.step, -1))
        self.next.clicked.connect(partial(self.step, 1))
        self.try_hard.clicked.connect(self._try_hard_texts)
        self.mode.currentIndexChanged.connect(lambda index: self.view.set_mode(MODES[index]))
        self.view.picked.connect(self._mark)
        self.view.stepped.connect(self.step)
        self.view.opened.connect(self._inspect)
        session.result_changed.connect(self._show_result)
        state.workers.changed.connect(self._show_placeholder)
        session.slots_changed.connect(self._show_placeholder)
        self._show_result()

    @property
    def found(self) -> Differences | None:
        return self._session.result.found if self._session.result else None

    @property
    def _tokenizers(self) -> list[Tokenizer]:
        return [slot.tokenizer for slot in self._session.slots if slot.tokenizer]

    def step(self, direction: int) -> None:
        if not self.found:
            return
        if (current := self.view.current) is None:
            # Either way, the step leads to the nearest difference on that side of the screen's top.
            current = self.view.first_on_screen - 1 if direction > 0 else self.view.first_on_screen
        self._go_to((current + direction) % len(self.found))

    def _lay_out(self) -> None:
        parts = self.verdict, self.previous, self.next, self.remark, self.try_hard, *self._keys, self.mode
        header = layouts.row(*parts, stretched=[self.remark])
        for part in parts:
            header.setAlignment(part, Qt.AlignmentFlag.AlignVCenter)
        lower = QWidget()
        layouts.column(header, self.view, self.cause, on=lower, stretched=[self.view])
        self.splitter.addWidget(self.subject)
        self.splitter.addWidget(lower)
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setCollapsible(1, False)
        layouts.column(self.splitter, on=self, margins=(0, 6, 0, 0))
        self.setFocusProxy(self.view)

    def _show_result(self) -> None:
        result, found, was_blank = self._session.result, self.found, not self.verdict.text()
        self._state.workers.cancel(LANE)
        self._state.workers.cancel(HARD_LANE)
        if result and (origin := (type(result.subject), self._state.text.path)) != self._origin:
            self._origin, was_blank = origin, True
            self.view.rewind()
        self.view.show_differences(found, result.letters if result else "")
        self.verdict.setText("" if found is None else verdict(found))
        self.remark.setText("" if found is None else _remark(found))
        for widget in self.previous, self.next, *self._keys, self.cause:
            widget.setVisible(bool(found))
        self.try_hard.setVisible(found is not None and not found and len(self._tokenizers) > 1)
        self._describe([], [self.verdict.text()])
        self._show_placeholder()
        if found:
            self._mark(number := min(self.view.first_on_screen, len(found) - 1))
            # While the user types, the view stays where they have put it.
            if was_blank:
                self.view.reveal(number)

    def _show_placeholder(self) -> None:
        session, result = self._session, self._session.result
        if len(session.slots) < 2:
            self.view.set_placeholder(INVITATION)
        elif session.is_working:
            self.view.set_placeholder("Comparing…")
        elif not result or result.found is None:
            self.view.set_placeholder("There is no comparison: a side has failed, or the work was cancelled.")
        else:
            self.view.set_placeholder("No side has any tokens for an empty text.")

    def _try_hard_texts(self) -> None:
        """That one text comes out alike says little about a conversion."""
        work = partial(first_that_differs, self._tokenizers)
        self._state.workers.run(HARD_LANE, work, self._show_hard_text, label="Trying hard texts")

    def _show_hard_text(self, source: bytes | None) -> None:
        self.view.setFocus()
        self.try_hard.hide()
        if source is None:
            self.remark.setText(f"{self.remark.text()} They agree on the hard texts too.")
        else:
            self._state.set_text(Text(source))

    def _go_to(self, number: int) -> None:
        self._mark(number)
        self.view.reveal(number)

    def _mark(self, number: int) -> None:
        result, found = self._session.result, self.found
        assert result and found
        self.view.set_current(number)
        self.remark.setText(f"{number + 1:,} of {len(found):,}")
        difference = found[number]
        lines = [
            f"{letter}  {in_context(encoding, tokens)}"
            for letter, encoding, tokens in zip(
                result.letters, found.encodings, difference.tokens, strict=True
            )
        ]
        self._state.workers.run(
            LANE,
            partial(causes, found, difference, result.letters),
            lambda why: self._describe(why, lines),
        )

    def _describe(self, why: list[str], lines: list[str]) -> None:
        self.cause.setText("  ".join(why))
        self.view.setAccessibleDescription("\n".join((*lines, *why)))
        QAccessible.updateAccessibility(QAccessibleEvent(self.view, QAccessible.Event.DescriptionChanged))

    def _inspect(self, tokens: range) -> None:
        is_shown_there = self._session.subject is self._state.input
        self._state.asked.emit("Inspect" if is_shown_there else "Text", tokens if is_shown_there else None)


def _remark(found: Differences) -> str:
    if found.identical:
        return f"All sides have the same {counted(len(found.encodings[0]), 'id')}."
    return "" if len(found) else "The text is split alike, but the vocabularies are not the same."
