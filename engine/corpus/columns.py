"""What a table of a report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from engine.corpus.examples import Lead
from engine.corpus.tally import Tally
from engine.display import visible, visible_piece
from engine.export.escapes import without_controls

Cell = str | int | float | None


class Style(Enum):
    NAME = auto()
    TEXT = auto()
    """From the corpus, so every character of it is made visible."""
    PIECES = auto()
    """Pieces with spaces between them."""
    ID = auto()
    COUNT = auto()
    RATIO = auto()
    SHARE = auto()


@dataclass(frozen=True)
class Column:
    key: str
    """Its name in exports."""
    title: str
    style: Style
    hint: str = ""

    @property
    def is_numeric(self) -> bool:
        return self.style in (Style.ID, Style.COUNT, Style.RATIO, Style.SHARE)

    def spell(self, cell: Cell) -> str:
        """For people to read: one line, with no control characters."""
        match self.style, cell:
            case _, None:
                return ""
            case Style.TEXT, str(text):
                return visible(text)
            case Style.PIECES, str(pieces):
                return " ".join(map(visible_piece, pieces.split(" ")))
            case Style.COUNT, _:
                return f"{cell:,}"
            case Style.RATIO, _:
                return f"{cell:,.2f}"
            case Style.SHARE, float(share):
                return "0" if not share else "<0.01%" if share < 0.0001 else f"{share:.2%}"
        return without_controls(str(cell))


@dataclass(frozen=True, slots=True)
class Row:
    cells: Sequence[Cell]
    tally: Tally | None = None
    lead: Lead | None = None


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Row]

    def index_of(self, key: str) -> int:
        return [column.key for column in self.columns].index(key)
