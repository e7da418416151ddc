"""What other packages add to the Inspect tab, or ask of it. `gui.registry` names the additions."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from gui.state import State
from gui.tab import Tab


class InputPanel(Tab):
    """Stands above the tokens and makes the input. Its actions are live while it is in front.

    `State.asked` with the panel's title brings it forward. Files that it claimed reach `reveal` that way,
    as a tuple of paths.
    """

    shows_text = False
    """The panel's input is made from `State.text`, so it stays in front when a text is opened."""

    def activate(self) -> None:
        """The panel came to the front, or the text that it shows was replaced: call `State.set_input`."""
        raise NotImplementedError


class DetailSection(QWidget):
    """A part of the detail panel that folds away. It is built when it is first unfolded."""

    explains_dropped_text = False
    """`show_selection` is also called when `State.selected_bytes` lie under no token."""

    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state

    def show_selection(self) -> None:
        """Describe `State.selection`. Called only while the section is unfolded and that is not empty."""
        raise NotImplementedError


@dataclass(frozen=True)
class Example:
    """A subject for `State.asked`: a text to inspect in place of the present one, which Undo brings back."""

    source: bytes
    marked_bytes: range = range(0)
    """The tokens over this stretch are selected."""
