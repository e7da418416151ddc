"""The detail panel's list of code points."""

from itertools import groupby

from engine.display.facts import character_facts, whole_characters
from engine.display.finding import bytes_under
from gui.inspect.facts import FactGrid
from gui.parts import DetailSection
from gui.state import State
from gui.widgets import layouts

MOST_CHARACTERS, MOST_ROWS = 256, 16


class CharacterSection(DetailSection):
    explains_dropped_text = True

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.grid = FactGrid(3)
        layouts.column(self.grid, on=self)

    def show_selection(self) -> None:
        encoding, state = self.state.encoding, self.state
        assert encoding is not None
        if stretch := bytes_under(encoding, state.selection) or state.selected_bytes:
            characters = whole_characters(encoding.source, stretch, MOST_CHARACTERS + 1)
        else:
            characters = encoding.token(state.selection.start).bytes.decode(errors="ignore")
        facts = [_run_facts(character, len(list(run))) for character, run in groupby(characters)]
        is_cut = len(facts) > MOST_ROWS or len(characters) > MOST_CHARACTERS
        self.grid.show_facts([*facts[:MOST_ROWS], ("", "", "…")] if is_cut else facts)


def _run_facts(character: str, count: int) -> tuple[str, str, str]:
    shown, code_point, name = character_facts(character)
    return shown, code_point, name if count == 1 else f"{name} × {count}"
