"""The menu bar and the shortcuts, generated from `Action`s."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenuBar

from gui.actions import Action, Menu


class Menus(QObject):
    """Nothing tells when an action's `enabled` changes, so it is asked when a menu opens or a key is
    pressed. Between those moments every item is enabled, which keeps its shortcut alive."""

    def __init__(self, bar: QMenuBar) -> None:
        super().__init__(bar)
        self._menus = {kind: bar.addMenu(kind.value) for kind in Menu}
        self._items: list[tuple[QAction, Action]] = []
        for menu in self._menus.values():
            menu.aboutToShow.connect(self._show_states)
            menu.aboutToHide.connect(self._enable_all)

    def show(self, actions: Sequence[Action]) -> None:
        """Make these the only live actions."""
        for item, _ in self._items:
            item.deleteLater()
        self._items = []
        section_of = attrgetter("section")
        for kind, menu in self._menus.items():
            menu.clear()
            own = sorted((action for action in actions if action.menu is kind), key=section_of)
            for _, section in groupby(own, section_of):
                if not menu.isEmpty():
                    menu.addSeparator()
                menu.addActions([self._item(action) for action in section])
            menu.setEnabled(bool(own))

    def _item(self, action: Action) -> QAction:
        # The item is not the menu's child, since `clear` may be called while it is being triggered.
        item = QAction(action.text, self, checkable=action.checked is not None)
        if isinstance(action.shortcut, str):
            item.setShortcuts(QKeySequence.listFromString(action.shortcut) if action.shortcut else [])
        else:
            item.setShortcuts(action.shortcut)
        item.triggered.connect(lambda: action.trigger())
        self._items.append((item, action))
        return item

    def _show_states(self) -> None:
        for item, action in self._items:
            item.setEnabled(action.is_enabled)
            item.setChecked(bool(action.checked and action.checked()))

    def _enable_all(self) -> None:
        for item, _ in self._items:
            item.setEnabled(True)
