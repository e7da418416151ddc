"""The ways into Compare, live in every tab. Nothing here imports the tab itself."""

from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING

from gui.actions import Action, Menu
from gui.compare.notice import TITLE, ReadingsNotice
from gui.state import State

if TYPE_CHECKING:
    from gui.main_window import MainWindow


class WantedSide(Enum):
    """The kind of side that the tab is to ask the user for."""

    TOKENIZER = auto()
    IDS = auto()
    PYTHON = auto()


def actions(state: State, window: "MainWindow") -> list[Action]:
    notice = ReadingsNotice(window, state, is_wanted=lambda: window.tabs.currentIndex() == 0)
    notice.changed.connect(window.notes.show_aside)
    window.tabs.front_changed.connect(notice.reconsider)

    def asking(text: str, wanted: WantedSide, shortcut: str = "", toolbar_text: str = "") -> Action:
        ask = partial(state.asked.emit, TITLE, wanted)
        return Action(
            Menu.TOKENIZER,
            20,
            text,
            ask,
            shortcut,
            enabled=lambda: bool(state.tokenizer),
            toolbar_text=toolbar_text,
        )

    return [
        asking("Com&pare With…", WantedSide.TOKENIZER, "Ctrl+D", "+ Compare"),
        asking("Compare with &Ids…", WantedSide.IDS),
        asking("Does My &Environment Agree?", WantedSide.PYTHON),
    ]
