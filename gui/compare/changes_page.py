"""What differs between the first tokenizer and another, whatever the text."""

from functools import partial

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QListWidget,
    QStackedWidget,
    QTableView,
    QTextBrowser,
    QVBoxLayout,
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
from gui.widgets import plain

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
LANE = "compare tokenizers"
LIST_WIDTH = 270
INVITATION = "Add a second tokenizer to see how their tokens, roles, settings and chat templates differ."


class ChangedTokens(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._changes: Changes | None = None
        self._change, self._letter = Change.MOVED, ""

    def show_tokens(self, changes: Changes | None, change: Change = Change.MOVED, letter: str = "") -> None:
        self.beginResetModel()
        self._changes, self._change, self._letter = changes, change, letter
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() or self._changes is None else len(self._changes.tokens[self._change])

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else 6

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation is not Qt.Orientation.Horizontal or role != Qt.ItemDataRole.DisplayRole:
            return None
        side, field = divmod(section, 3)
        return f"{('Id', 'Piece', 'Kind')[field]} in {(LETTERS[0], self._letter)[side]}"

    def data(self, index: Index, role: int = 0) -> object:
        if role != Qt.ItemDataRole.DisplayRole or not index.isValid() or self._changes is None:
            return None
        side, field = divmod(index.column(), 3)
        token = self._changes.pair(self._change, index.row())[side]
        return (str(token.id), visible_piece(token.piece), token.kind.value)[field] if token else ""


class TokenTable(QTableView):
    def __init__(self, rows: ChangedTokens) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.setAccessibleName("Tokens that differ")
        self.setAlternatingRowColors(True)
        self.setModel(rows)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )
        for column in 1, 4:
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row on the window's thread."""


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
        self.rows = ChangedTokens(self)
        self.table = TokenTable(self.rows)
        self.page = plain.named(QTextBrowser(), "Details")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.page)
        self._stack.addWidget(self.table)
        left = QVBoxLayout()
        for widget in self.other, self.topics:
            widget.setFixedWidth(LIST_WIDTH)
            left.addWidget(widget)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 6, 0, 0)
        row.addLayout(left)
        row.addWidget(self._stack, 1)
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
            for column in range(self.rows.columnCount()):
                self.table.setColumnHidden(
                    column, topic is (Change.ONLY_SECOND, Change.ONLY_FIRST)[column // 3]
                )
            self._stack.setCurrentWidget(self.table)
        else:
            self._show_page(topic)

    def _show_page(self, html: str) -> None:
        self.page.setHtml(html)
        self._stack.setCurrentWidget(self.page)
