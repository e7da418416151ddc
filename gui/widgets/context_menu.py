"""The menu that a right click opens."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget


def pop_up(
    parent: QWidget, on_screen: QPoint, items: Iterable[tuple[str, Callable[[], object], bool]]
) -> None:
    """Each item is its text, what it does, and whether it is enabled."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text, run, enabled in items:
        menu.addAction(text, run).setEnabled(enabled)
    menu.popup(on_screen)
