"""Actions as data. Each is declared once, and feeds the menus, the toolbar and the shortcuts."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from PySide6.QtGui import QKeySequence


class Menu(Enum):
    FILE = "&File"
    EDIT = "&Edit"
    VIEW = "&View"
    TOKENIZER = "&Tokenizer"
    HELP = "&Help"


@dataclass(frozen=True)
class Action:
    menu: Menu
    section: int
    """Sections stand in this order within a menu, with a separator between."""
    text: str
    run: Callable[[], object]
    shortcut: str | QKeySequence.StandardKey = ""
    """As Qt spells it. Alternatives are separated by "; "."""
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] | None = None
    toolbar_text: str = ""
    """If given, the action also has a button in the toolbar."""

    @property
    def is_enabled(self) -> bool:
        return self.enabled is None or self.enabled()

    def trigger(self) -> None:
        if self.is_enabled:
            self.run()
