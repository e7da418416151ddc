"""What the main window needs from a tab."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Signal
from PySide6.QtWidgets import QWidget

from gui.actions import Action
from gui.state import State

if TYPE_CHECKING:
    from gui.offers import Offer


class Tab(QWidget):
    """A tab observes the state, and never another tab. All but the first are built when first shown."""

    actions_changed = Signal()
    """`declared_actions` has something else to say."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.status: QWidget | None = None
        """Stands at the right of the status bar while this tab is in front."""

    def declared_actions(self) -> Sequence[Action]:
        return ()

    def reveal(self, subject: object) -> None:
        """Show what another tab asked for through `State.asked`."""

    def take_drop(self, paths: Sequence[Path]) -> bool:
        """Files were dropped or opened while this tab was in front. True if it has taken them."""
        return False

    def offer(self) -> "Offer | None":
        """What "Export…" can write while this tab is in front. None while there is nothing."""
        return None

    def save_layout(self, settings: QSettings) -> None:
        pass

    def restore_layout(self, settings: QSettings) -> None:
        pass
