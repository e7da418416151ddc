"""The detail panel's list of code points."""

from PySide6.QtWidgets import QVBoxLayout

from engine.display.facts import character_facts, whole_characters
from engine.display.finding import bytes_under
from gui.inspect.facts import FactGrid
from gui.parts import DetailSection
from gui.state import State

MOST_CHARACTERS = 16


class CharacterSection(DetailSection):
    explains_dropped_text = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.grid = FactGrid(3)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.grid)

    def show_selection(self) -> None:
        encoding, state = self.state.encoding, self.state
        assert encoding is not None
        if stretch := bytes_under(encoding, state.selection) or state.selected_bytes:
            characters = whole_characters(encoding.source, stretch, MOST_CHARACTERS + 1)
        else:
            characters = encoding.token(state.selection.start).bytes.decode(errors="ignore")
        facts = [character_facts(character) for character in characters[:MOST_CHARACTERS]]
        self.grid.show_facts([*facts, ("", "", "…")] if len(characters) > MOST_CHARACTERS else facts)
