"""Every token of the vocabulary, to search, sort and export."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QKeySequence, QShowEvent
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from engine import Encoding, InspectorError, Token, Tokenizer
from engine.arrays import Integers
from engine.display import visible_piece
from engine.export.formats import Format
from engine.export.vocabularies import VOCABULARY_FORMATS, export_vocabulary
from engine.lexicon import Field, Lexicon, Query, Summary, count_ids, summarize
from gui.actions import Action, Menu
from gui.offers import Choice, Offer
from gui.settings import stored_bytes
from gui.state import State
from gui.tab import Tab
from gui.vocabulary.filters import Filters
from gui.vocabulary.model import FIELDS, NO_IDS, VocabularyModel
from gui.vocabulary.summary import SummaryPanel
from gui.vocabulary.table import VocabularyTable
from gui.widgets import layouts, plain

LEXICON_LANE, SEARCH_LANE = "lexicon", "search"
NO_MATCH = "No token fits. Try a shorter search, or all kinds and scripts."
HOW_TO_FIND = "Double-click a token, or press Enter, to see its places in the text."


class VocabularyTab(Tab):
    """It works only while it is in front, so typing in Inspect costs nothing here."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._lexicon: Lexicon | None = None
        self._counts: Integers | None = None
        """Of the present encoding, once they are known."""
        self._shown_query: Query | None = None
        self._wanted_id: int | None = None
        self.filters, self.model = Filters(), VocabularyModel()
        self.table, self.summary = VocabularyTable(self.model), SummaryPanel()
        self.remark = plain.ElidedLabel()

        left = QWidget()
        layouts.column(self.filters, self.table, self.remark, on=left, margins=(0, 0, 6, 0))
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(left)
        self._splitter.addWidget(self.summary)
        self._splitter.setStretchFactor(0, 3)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([750, 250])
        QVBoxLayout(self).addWidget(self._splitter)

        self.filters.changed.connect(self._refresh)
        self.filters.search.returnPressed.connect(self._enter_table)
        self.table.horizontalHeader().sortIndicatorChanged.connect(self._refresh)
        self.table.opened.connect(self._show_in_text)
        self.summary.token_chosen.connect(self.reveal)
        self.summary.kind_chosen.connect(lambda kind: self.filters.show_only(kind=kind))
        self.summary.script_chosen.connect(lambda script: self.filters.show_only(script=script))
        state.tokenizer_changed.connect(self._refresh)
        state.encoding_changed.connect(self._recount)

    def declared_actions(self) -> Sequence[Action]:
        def has_row() -> bool:
            return self.table.current is not None

        return [
            Action(
                Menu.EDIT,
                30,
                "&Find in the Vocabulary",
                self.filters.focus_search,
                QKeySequence.StandardKey.Find,
            ),
            Action(Menu.VIEW, 30, "Show in the &Text", self.table.open_current, enabled=has_row),
            Action(
                Menu.VIEW,
                30,
                "&Sort by the Current Column",
                self.table.sort_by_current,
                "Ctrl+T",
                enabled=has_row,
            ),
        ]

    def reveal(self, subject: object) -> None:
        """`subject` is a token's id."""
        assert isinstance(subject, int | np.integer)
        self._wanted_id = int(subject)
        self._refresh()
        self.table.setFocus()

    def offer(self) -> Offer | None:
        lexicon, ids, counts = self.model.lexicon, self.model.ids, self.model.counts
        if not lexicon:
            return None
        scopes = {"": ids}
        if len(ids) < len(lexicon.vocabulary):
            scopes = {f"the {len(ids):,} shown": ids, "whole vocabulary": np.arange(len(lexicon.vocabulary))}
        choices = [
            Choice(format, partial(export_vocabulary, lexicon, rows, counts=counts), scope)
            for scope, rows in scopes.items()
            for format in VOCABULARY_FORMATS
            if format is not Format.TABLE
        ]
        return Offer("vocabulary", choices)

    def save_layout(self, settings: QSettings) -> None:
        settings.setValue("splitter", self._splitter.saveState())

    def restore_layout(self, settings: QSettings) -> None:
        self._splitter.restoreState(stored_bytes(settings, "splitter"))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def _query(self) -> Query:
        header = self.table.horizontalHeader()
        descending = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        return replace(self.filters.query, order=FIELDS[header.sortIndicatorSection()], descending=descending)

    def _recount(self) -> None:
        self._counts = None
        self.state.workers.cancel(SEARCH_LANE)
        self._refresh()

    def _refresh(self) -> None:
        tokenizer = self.state.tokenizer
        if tokenizer and self._lexicon and not self._lexicon.describes(tokenizer):
            self._forget()
        if not tokenizer or not self.isVisible():
            return
        if self._lexicon:
            self._search(self._lexicon)
        elif not self.state.workers.busy(LEXICON_LANE):
            self.table.placeholder = "Reading the vocabulary…"
            self.state.workers.run(
                LEXICON_LANE, partial(_read, tokenizer), self._adopt, label="Reading the vocabulary"
            )

    def _forget(self) -> None:
        self.state.workers.cancel(SEARCH_LANE)
        self._lexicon = None
        self.model.show_rows(None, NO_IDS, None)
        self.summary.clear()
        self.remark.clear()

    def _adopt(self, result: tuple[Lexicon, Summary]) -> None:
        self._lexicon, summary = result
        self._counts = None
        self.filters.offer(summary)
        self.summary.show_summary(summary, self._lexicon.vocabulary)
        self._refresh()

    def _search(self, lexicon: Lexicon) -> None:
        query, encoding, known_counts = self._query, self.state.encoding, self._counts

        def work() -> tuple[Integers, Integers | None]:
            counts = _count(lexicon, encoding) if known_counts is None else known_counts
            return lexicon.select(query, counts), counts

        def show(result: tuple[Integers, Integers | None]) -> None:
            self._counts = result[1]
            self._show_rows(lexicon, query, *result)

        self.state.workers.run(SEARCH_LANE, work, show, failed=self._refuse, label="Searching the vocabulary")

    def _show_rows(self, lexicon: Lexicon, query: Query, ids: Integers, counts: Integers | None) -> None:
        is_filtered_out = self._wanted_id is not None and self._wanted_id not in ids
        if is_filtered_out and len(ids) < len(lexicon.vocabulary):
            self.filters.show_only()
            return
        is_new = lexicon is not self.model.lexicon
        current, position = self.table.currentIndex(), self.table.verticalScrollBar().value()
        token, column = self.table.current, current.column()
        self.table.placeholder = NO_MATCH
        self.model.show_rows(lexicon, ids, counts)
        if not is_new and token and (row := self.model.row_of(token.id)) is not None:
            self.table.setCurrentIndex(self.model.index(row, column))
        self.table.verticalScrollBar().setValue(position if not is_new and query == self._shown_query else 0)
        if self._wanted_id is not None:
            self.table.go_to(self._wanted_id)
        self._shown_query, self._wanted_id = query, None
        size = len(lexicon.vocabulary)
        self.remark.setText(f"{len(ids):,} of {size:,} tokens" if len(ids) < size else HOW_TO_FIND)
        if is_new:
            self.table.setColumnHidden(FIELDS.index(Field.SCORE), lexicon.vocabulary.scores is None)
            self.state.workers.run("search index", lexicon.prepare_search, lambda _: None)

    def _refuse(self, error: InspectorError) -> None:
        """A half-typed pattern is no cause for a banner."""
        assert self._lexicon
        self._show_rows(self._lexicon, self._query, NO_IDS, None)
        self.table.placeholder = str(error)
        self.remark.setText(str(error))

    def _enter_table(self) -> None:
        self.table.setFocus()
        self.table.selectRow(0)

    def _show_in_text(self, token: Token) -> None:
        if self.model.counts is None or self.model.counts[token.id]:
            self.state.asked.emit("Inspect", token.id)
        else:
            self.remark.setText(f"{visible_piece(token.piece)} does not occur in the text.")


def _read(tokenizer: Tokenizer) -> tuple[Lexicon, Summary]:
    lexicon = Lexicon(tokenizer.prepared())
    return lexicon, summarize(tokenizer, lexicon)


def _count(lexicon: Lexicon, encoding: Encoding | None) -> Integers | None:
    if encoding is None or encoding.provisional or encoding.vocabulary is not lexicon.vocabulary:
        return None
    return count_ids(encoding.ids, len(lexicon.vocabulary))
