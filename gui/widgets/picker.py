"""A dialog for choosing a tokenizer: by searching what is on offer, or by naming any other."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialogButtonBox,
    QHBoxLayout,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from engine.loading.builtins import BUILT_INS
from engine.loading.catalogue import Listing, built_ins, catalogue, hub_source
from gui.settings import Recipe, open_settings, recent_recipes
from gui.theme import theme_of
from gui.widgets import layouts, plain
from gui.widgets.dialog import Dialog
from gui.widgets.file_dialogs import ask_for_files, ask_for_folder
from gui.workers import Workers

RECENT, TYPED = "Recent", "As typed"
LIST_KEYS = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class Picker(Dialog):
    """Connect to `picked`, and call `open`."""

    picked = Signal(object)
    """A `Recipe`, whose `load` is for a worker."""

    def __init__(self, parent: QWidget, workers: Workers, recent: Sequence[Recipe] | None = None) -> None:
        super().__init__(parent, "Choose a Tokenizer", workers)
        self.resize(720, 540)
        recent = recent_recipes(open_settings()) if recent is None else recent
        self._recent = {recipe.source: recipe for recipe in recent if recipe.source not in BUILT_INS}
        self._listings: list[Listing] = []
        self._rows: list[tuple[QTreeWidgetItem, Listing]] = []
        self.search = _field("Search", "Search, or give any Hub id (owner/name), Hub URL or path")
        self.revision = _field("Revision", "main")
        self.subfolder = _field("Subfolder", "none")
        self.list = plain.named(QTreeWidget(columnCount=2), "Tokenizers")
        self._lay_out()
        self.search.textChanged.connect(self._fill)
        self.search.installEventFilter(self)
        self.list.itemDoubleClicked.connect(self.accept)
        self._show_listings(list(built_ins()))
        workers.run(self.lane, catalogue, self._show_listings)

    @property
    def listing(self) -> Listing | None:
        return next((listing for row, listing in self._rows if row is self.list.currentItem()), None)

    def accept(self) -> None:
        if listing := self.listing:
            source = hub_source(listing.source, self.revision.text(), self.subfolder.text())
            fresh = Recipe(source, name="" if listing.shelf == TYPED else listing.name)
            self._pick(self._recent.get(source, fresh) if listing.shelf == RECENT else fresh)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in LIST_KEYS:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _lay_out(self) -> None:
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setColumnWidth(0, 310)
        hub_row = QHBoxLayout()
        for field in self.revision, self.subfolder:
            hub_row.addWidget(plain.label(f"Hub {field.accessibleName().lower()}"))
            hub_row.addWidget(field)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Open | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        browsers: dict[str, Callable[[], None]] = {
            "&File…": lambda: ask_for_files(self, "Open a Tokenizer", self._pick_path, several=False),
            "F&older…": lambda: ask_for_folder(self, self._pick_path),
        }
        for caption, browse in browsers.items():
            buttons.addButton(caption, QDialogButtonBox.ButtonRole.ResetRole).clicked.connect(browse)
        layouts.column(self.search, self.list, hub_row, buttons, on=self, margins=layouts.USUAL_MARGINS)

    def _pick_path(self, paths: Sequence[Path]) -> None:
        self._pick(Recipe(str(paths[0])))

    def _pick(self, recipe: Recipe) -> None:
        super().accept()
        self.picked.emit(recipe)

    def _show_listings(self, listings: list[Listing]) -> None:
        current = self.listing
        recent = (Listing(recipe.source, recipe.title, RECENT) for recipe in self._recent.values())
        self._listings = [*recent, *listings]
        self._fill()
        for row, listing in self._rows:
            if listing == current and listing.shelf != TYPED:
                self.list.setCurrentItem(row)

    def _fill(self) -> None:
        self._rows = []
        self.list.clear()
        for shelf, listings in groupby(self._matches(), lambda listing: listing.shelf):
            heading = QTreeWidgetItem(self.list, [shelf])
            heading.setFlags(Qt.ItemFlag.NoItemFlags)
            # A disabled row would be too pale to read.
            heading.setForeground(0, self.palette().text())
            font = heading.font(0)
            font.setBold(True)
            heading.setFont(0, font)
            self._rows += [(self._add_row(listing), listing) for listing in listings]
        if self._rows:
            self.list.setCurrentItem(self._rows[0][0])

    def _matches(self) -> list[Listing]:
        """The first is what Enter opens."""
        query = self.search.text().strip().strip('"')
        matches = [listing for listing in self._listings if listing.matches(query)]
        if exact := [listing for listing in matches if listing.source == query]:
            return exact[:1] + [listing for listing in matches if listing is not exact[0]]
        typed = [Listing(query, query, TYPED, "a Hub id, a URL or a path")] if query else []
        return typed + matches if "/" in query else matches + typed

    def _add_row(self, listing: Listing) -> QTreeWidgetItem:
        details = (listing.source if listing.source != listing.name else "", listing.remark)
        row = QTreeWidgetItem(self.list, [f"   {listing.name}", "  ·  ".join(filter(None, details))])
        row.setForeground(1, theme_of(self.palette()).faint)
        for column in 0, 1:
            row.setToolTip(column, plain.tooltip(listing.source))
        return row


def _field(name: str, placeholder: str) -> QLineEdit:
    return plain.named(QLineEdit(placeholderText=placeholder, clearButtonEnabled=True), name)
