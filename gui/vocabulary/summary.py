"""The vocabulary at a glance. Each line leads to its tokens in the table."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import islice

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from engine import Vocabulary
from engine.display import visible_piece
from engine.lexicon import Summary
from gui.widgets import layouts, plain
from gui.widgets.tables import RIGHT

LISTED_TOKENS = 1000
OPEN_UP_TO = 12
"""A longer list of tokens begins folded."""
Line = tuple[str, str, Callable[[], object]]


class SummaryPanel(QWidget):
    token_chosen = Signal(int)
    kind_chosen = Signal(str)
    script_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(minimumWidth=200)
        self.size_label, self.algorithm = plain.emphasised(plain.label(), 1.3), plain.label(wrap=True)
        self.tree = plain.named(QTreeWidget(columnCount=2), "Summary")
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(12)
        self.tree.setUniformRowHeights(True)
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.tree.itemClicked.connect(self._follow)
        self.tree.itemActivated.connect(self._follow)
        layouts.column(self.size_label, self.algorithm, self.tree, on=self, margins=(6, 0, 0, 0))

    def clear(self) -> None:
        for widget in self.size_label, self.algorithm, self.tree:
            widget.clear()

    def show_summary(self, summary: Summary, vocabulary: Vocabulary) -> None:
        def token_line(token_id: int, detail: str) -> Line:
            return (
                visible_piece(vocabulary.pieces[token_id]),
                detail,
                partial(self.token_chosen.emit, token_id),
            )

        def shares(counts: Mapping[str, int], choose: Callable[[str], object]) -> list[Line]:
            return [
                (name, f"{count:,}  ·  {_share(count, summary.size)}", partial(choose, name))
                for name, count in counts.items()
            ]

        self.size_label.setText(f"{summary.size:,} tokens")
        self.algorithm.setText(f"{summary.algorithm}  ·  {summary.family}")
        self.tree.clear()
        roles = [token_line(token_id, f"{role}  ·  {token_id}") for role, token_id in summary.roles.items()]
        added = [
            token_line(token_id, f"{', '.join(flags)}  ·  {token_id}")
            for token_id, flags in islice(summary.added.items(), LISTED_TOKENS)
        ]
        total = f"{len(summary.added):,}"
        self._add_section("Roles", roles)
        self._add_section("Kinds", shares(summary.kinds, self.kind_chosen.emit))
        listed = total if len(added) == len(summary.added) else f"first {len(added):,} of {total}"
        self._add_section(f"Special and added ({listed})", added, is_open=len(added) <= OPEN_UP_TO)
        self._add_section("Scripts", shares(summary.scripts, self.script_chosen.emit))

    def _add_section(self, heading: str, lines: Iterable[Line], *, is_open: bool = True) -> None:
        if not (items := list(map(self._item, lines))):
            return
        section = QTreeWidgetItem(self.tree, [heading])
        font = self.tree.font()
        font.setBold(True)
        section.setFont(0, font)
        section.setFirstColumnSpanned(True)
        section.addChildren(items)
        section.setExpanded(is_open)

    def _item(self, line: Line) -> QTreeWidgetItem:
        name, detail, follow = line
        item = QTreeWidgetItem([name, detail])
        item.setData(0, Qt.ItemDataRole.UserRole, follow)
        item.setTextAlignment(1, RIGHT)
        for column in 0, 1:
            item.setToolTip(column, plain.tooltip(f"{name}\n{detail}"))
        return item

    def _follow(self, item: QTreeWidgetItem) -> None:
        if follow := item.data(0, Qt.ItemDataRole.UserRole):
            follow()


def _share(count: int, total: int) -> str:
    share = f"{count / total:.1%}"
    return share if count == total else {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(share, share)
