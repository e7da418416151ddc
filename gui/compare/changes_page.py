"""What differs between the first tokenizer and another, whatever the text."""

from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QListWidget,
    QStackedWidget,
    QTextBrowser,
    QWidget,
)

from engine import Cancelled, InspectorError, Tokenizer
from engine.compare.changes import Changes, changes_between
from engine.compare.sides import LETTERS
from engine.compare.vocabularies import Change
from engine.display import visible_piece
from gui.compare import documents
from gui.compare.session import Session, Slot
from gui.state import State
from gui.theme import theme_of
from gui.widgets import layouts, plain
from gui.widgets.tables import Index, Role, TableModel, TableView

LANE = "compare tokenizers"
LIST_WIDTH = 270
FIELDS = "Id", "Piece", "Kind"
"""The columns of each of the two sides."""
INVITATION = "Add a second tokenizer to see how their tokens, roles, settings and chat templates differ."


class ChangedTokens(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self._changes: Changes | None = None
        self._change, self._letter = Change.MOVED, ""

    def show_tokens(self, changes: Changes | None, change: Change = Change.MOVED, letter: str = "") -> None:
        with self._resetting():
            self._changes, self._change, self._letter = changes, change, letter

    @property
    def shape(self) -> tuple[int, int]:
        return 0 if self._changes is None else len(self._changes.tokens[self._change]), 2 * len(FIELDS)

    def _heading(self, column: int, role: int) -> object:
        side, field = divmod(column, len(FIELDS))
        letter = self._letter if side else LETTERS[0]
        return f"{FIELDS[field]} in {letter}" if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> object:
        if role != Role.DisplayRole or not index.isValid() or self._changes is None:
            return None
        side, field = divmod(index.column(), len(FIELDS))
        token = self._changes.pair(self._change, index.row())[side]
        return (str(token.id), visible_piece(token.piece), token.kind.value)[field] if token else ""


class ChangesTable(TableView):
    def __init__(self, rows: ChangedTokens) -> None:
        super().__init__("Tokens that differ", rows)
        self.setAlternatingRowColors(True)
        self.setSelectionBehavior(TableView.SelectionBehavior.SelectItems)
        for column in range(FIELDS.index("Piece"), rows.columnCount(), len(FIELDS)):
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)


class ChangesPage(QWidget):
    def __init__(self, state: State, session: Session) -> None:
        super().__init__()
        self._state, self._session = state, session
        self._candidates: list[Slot] = []
        self._pair: tuple[Tokenizer, Tokenizer] | None = None
        self.changes: Changes | None = None
        self._topics: list[Change | str] = []
        """For each row of the list, a sort of tokens or a page of rich text."""
        self.other = plain.named(QComboBox(), "The side to hold against the first")
        self.other.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.topics = plain.named(QListWidget(), "What differs")
        self.topics.setSpacing(2)
        self.rows = ChangedTokens()
        self.table = ChangesTable(self.rows)
        self.page = plain.named(QTextBrowser(), "Details")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.page)
        self._stack.addWidget(self.table)
        for widget in self.other, self.topics:
            widget.setFixedWidth(LIST_WIDTH)
        left = layouts.column(self.other, self.topics)
        layouts.row(left, self._stack, on=self, stretched=[self._stack], margins=(0, 6, 0, 0))
        self.other.activated.connect(self._refresh)
        self.topics.currentRowChanged.connect(self._show_topic)
        session.slots_changed.connect(self._offer_sides)
        self._offer_sides()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.changes is not None:
            self._show_changes(self.changes)

    @property
    def _slot(self) -> Slot | None:
        return self._candidates[self.other.currentIndex()] if self._candidates else None

    def _offer_sides(self) -> None:
        chosen, session = self._slot, self._session
        self._candidates = [slot for slot in session.slots[1:] if slot.tokenizer]
        self.other.clear()
        self.other.addItems([f"{LETTERS[0]} against {session.letter(slot)}" for slot in self._candidates])
        self.other.setCurrentIndex(self._candidates.index(chosen) if chosen in self._candidates else 0)
        self.other.setVisible(len(self._candidates) > 1)
        self._pair = None
        self._refresh()

    def _refresh(self) -> None:
        lead, other = self._state.tokenizer, self._slot and self._slot.tokenizer
        if self._pair and self._pair == (lead, other):
            return
        self._state.workers.cancel(LANE)
        self.changes = self._pair = None
        self.topics.clear()
        self.topics.setVisible(bool(other))
        self.rows.show_tokens(None)
        self._show_page(documents.notice("Comparing…" if other else INVITATION, theme_of(self.palette())))
        if lead and other and self.isVisible():
            self._pair = lead, other
            self._state.workers.run(
                LANE,
                partial(changes_between, lead, other),
                self._show_changes,
                failed=self._give_up,
                cancelled=partial(self._give_up, Cancelled()),
                label="Comparing",
            )

    def _give_up(self, error: InspectorError) -> None:
        self._pair = None
        self._show_page(documents.notice(str(error), theme_of(self.palette())))

    def _show_changes(self, changes: Changes) -> None:
        assert self._slot
        self.changes, letter, theme = changes, self._session.letter(self._slot), theme_of(self.palette())
        topics: dict[str, Change | str] = {"Summary": documents.summary(changes, letter, theme)}
        for change, pairs in changes.tokens.items():
            if pairs:
                topics[f"{change.caption(LETTERS[0], letter)}  ({len(pairs):,})"] = change
        for template in changes.templates:
            topics[f"Chat template “{template.name}”"] = documents.template(template, letter, theme)
        self.topics.clear()
        self._topics = list(topics.values())
        self.topics.addItems(list(topics))
        self.topics.setCurrentRow(0)

    def _show_topic(self, row: int) -> None:
        if row < 0 or not self._slot:
            return
        if isinstance(topic := self._topics[row], Change):
            self.rows.show_tokens(self.changes, topic, self._session.letter(self._slot))
            empty_side = {Change.ONLY_SECOND: 0, Change.ONLY_FIRST: 1}.get(topic)
            for column in range(self.rows.columnCount()):
                self.table.setColumnHidden(column, column // len(FIELDS) == empty_side)
            self._stack.setCurrentWidget(self.table)
        else:
            self._show_page(topic)

    def _show_page(self, html: str) -> None:
        self.page.setHtml(html)
        self._stack.setCurrentWidget(self.page)
