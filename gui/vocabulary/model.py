"""The vocabulary's table. Its rows are an array of ids, and a cell is made when it is shown."""

import numpy as np

from engine.arrays import Integers
from engine.display import visible_bytes, visible_piece
from engine.lexicon import Field, Lexicon
from gui.widgets import plain
from gui.widgets.tables import Index, Role, TableModel

FIELDS = tuple(Field)
LONG = (Field.PIECE, Field.TEXT, Field.BYTES, Field.ROLE)
HINTS = {
    Field.PIECE: "The token as its file spells it",
    Field.TEXT: "The text that it stands for",
    Field.SCRIPT: "The script of its first letter",
    Field.LENGTH: "In bytes",
    Field.COUNT: "How often it occurs in what is being inspected",
}
LONGEST_CELL = 400
NO_IDS: Integers = np.empty(0, np.intp)
ANSWERED_ROLES = frozenset(map(int, (Role.DisplayRole, Role.ToolTipRole)))


class VocabularyModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.lexicon: Lexicon | None = None
        self.ids = NO_IDS
        self.counts: Integers | None = None

    def show_rows(self, lexicon: Lexicon | None, ids: Integers, counts: Integers | None) -> None:
        with self._resetting():
            self.lexicon, self.ids, self.counts = lexicon, ids, counts

    def row_of(self, token_id: int) -> int | None:
        rows = np.flatnonzero(self.ids == token_id)
        return int(rows[0]) if len(rows) else None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ids), len(FIELDS)

    def _heading(self, column: int, role: int) -> object:
        field = FIELDS[column]
        if role == Role.DisplayRole:
            name = self.lexicon.vocabulary.score_name if field is Field.SCORE and self.lexicon else field
            return name.title()
        return HINTS.get(field) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = 0) -> object:
        if role not in ANSWERED_ROLES or not index.isValid():
            return None
        field = FIELDS[index.column()]
        text = self._cell(int(self.ids[index.row()]), field)[:LONGEST_CELL]
        if role == Role.ToolTipRole:
            return plain.tooltip(text) if field in LONG else None
        return text

    def _cell(self, token_id: int, field: Field) -> str:
        assert self.lexicon
        token = self.lexicon.vocabulary[token_id]
        match field:
            case Field.ID:
                return str(token_id)
            case Field.PIECE:
                return visible_piece(token.piece)
            case Field.TEXT:
                return visible_bytes(token.bytes, longest=LONGEST_CELL)
            case Field.BYTES:
                return token.bytes.hex(" ")
            case Field.KIND:
                return token.kind.value
            case Field.ROLE:
                return self.lexicon.roles.get(token_id, "")
            case Field.SCRIPT:
                return self.lexicon.script_of(token_id)
            case Field.LENGTH:
                return str(len(token.bytes))
            case Field.SCORE:
                return "" if token.score is None else f"{token.score:.7g}"
            case Field.COUNT:
                count = 0 if self.counts is None else self.counts[token_id]
                return f"{count:,}" if count else ""
