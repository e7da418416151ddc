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
    checked: Callable[[], bool] | None = None
    enabled: Callable[[], bool] | None = None
    toolbar_text: str = ""
