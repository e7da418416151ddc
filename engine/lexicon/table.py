"""The rows of a vocabulary: which a query selects, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import jobs
from engine.arrays import Flags, Integers
from engine.errors import InspectorError
from engine.lexicon import search
from engine.lexicon.search import SearchBy, TextIndex
from engine.lexicon.strings import Strings
from engine.scripts import COMMON, script_codes, script_names
from engine.tokenizer import Tokenizer
from engine.vocabulary import KINDS, Kind

NO_SCRIPT = "None"
"""For what stands for no text of its own: special and unknown tokens, holes, and parts of characters."""
COUNTED_AT_ONCE = 1 << 20


class Field(StrEnum):
    ID = "id"
    PIECE = "piece"
    TEXT = "text"
    BYTES = "bytes"
    KIND = "kind"
    ROLE = "role"
    SCRIPT = "script"
    LENGTH = "length"
    SCORE = "score"
    COUNT = "count"


@dataclass(frozen=True)
class Query:
    search: str = ""
    by: SearchBy = SearchBy.TEXT
    kind: Kind | None = None
    script: str | None = None
    order: Field = Field.ID
    descending: bool = False


class Lexicon:
    """What is costly is worked out on first use, and kept."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.vocabulary = tokenizer.vocabulary
        self.declared_roles = tokenizer.roles
        self.roles: dict[int, str] = {}
        """By id, joined by commas where a token has several."""
        for role, token_id in tokenizer.roles.items():
            self.roles[token_id] = f"{self.roles[token_id]}, {role}" if token_id in self.roles else role
        self.script_names = (*script_names(), NO_SCRIPT)
        self._texts = Strings([text.decode(errors="surrogateescape") for text in self.vocabulary.spellings])
        self.scripts = self._scripts()
        """For each id, an index into `script_names`: the script of its first letter."""
        self._orders: dict[Field, Integers] = {}

    def describes(self, tokenizer: Tokenizer) -> bool:
        return self.vocabulary is tokenizer.vocabulary and self.declared_roles == tokenizer.roles

    def script_of(self, token_id: int) -> str:
        return self.script_names[int(self.scripts[token_id])]

    def prepare_search(self) -> None:
        _ = self._indexes

    def select(self, query: Query, counts: Integers | None = None) -> Integers:
        """The ids that fit `query`, in its order. `counts` is as from `count_ids`."""
        wanted = self._found(query.search, query.by)
        if query.kind:
            wanted &= self.vocabulary.kinds == query.kind.code
        if query.script:
            wanted &= self.scripts == self._script_code(query.script)
        if query.order is Field.COUNT and counts is not None:
            order: Integers = counts.argsort(kind="stable")
        else:
            order = self._order_by(query.order)
        ids = order[wanted.take(order)]
        return self._absent_last(ids[::-1] if query.descending else ids, query.order)

    def _found(self, text: str, by: SearchBy) -> Flags:
        size = len(self.vocabulary)
        if not text:
            return np.ones(size, np.bool_)
        if by is SearchBy.ID:
            return search.with_ids(text, size)
        if by is SearchBy.REGEX:
            found, in_pieces = (search.matching(strings, text) for strings in (self._texts, self._pieces))
        else:
            found, in_pieces = (index.containing(text) for index in self._indexes)
        found[self._respelled] |= in_pieces
        if by is SearchBy.TEXT_OR_ID and search.ID_RANGES.fullmatch(text):
            found |= search.with_ids(text, size)
        return found

    @cached_property
    def _respelled(self) -> Flags:
        """Where the piece differs from the text. Only those pieces need a search of their own."""
        return np.fromiter(map(str.__ne__, self.vocabulary.pieces, self._texts.items), np.bool_)

    @cached_property
    def _pieces(self) -> Strings:
        return Strings(list(compress(self.vocabulary.pieces, self._respelled.tolist())))

    @cached_property
    def _indexes(self) -> tuple[TextIndex, TextIndex]:
        return TextIndex(self._texts), TextIndex(self._pieces)

    def _scripts(self) -> NDArray[np.int32]:
        common, none = self.script_names.index(COMMON), self.script_names.index(NO_SCRIPT)
        by_character = self._texts.translated(script_codes(self._texts.alphabet))
        letters = np.append(np.flatnonzero(by_character != common), len(by_character))
        first_letters = letters[letters.searchsorted(self._texts.starts[:-1])]
        has_letter = first_letters < self._texts.starts[1:]
        scripts = np.where(has_letter, by_character.take(first_letters, mode="clip"), common)
        kinds = self.vocabulary.kinds
        scripts[np.isin(kinds, [Kind.SPECIAL.code, Kind.UNKNOWN.code, Kind.UNUSED.code])] = none
        scripts[(kinds == Kind.BYTE.code) & ~has_letter] = none
        return scripts

    def _script_code(self, name: str) -> int:
        codes = {script.casefold(): code for code, script in enumerate(self.script_names)}
        if (code := codes.get(name.replace("_", " ").casefold())) is None:
            present = ", ".join(self.script_names[code] for code in np.unique(self.scripts).tolist())
            raise InspectorError(f"{name!r} is not a script. This vocabulary has: {present}.")
        return code

    def _order_by(self, field: Field) -> Integers:
        if field not in self._orders:
            self._orders[field] = self._keys(field).argsort(kind="stable")
        return self._orders[field]

    def _keys(self, field: Field) -> NDArray[Any]:
        vocabulary = self.vocabulary
        match field:
            case Field.PIECE:
                return _sortable([piece.encode(errors="surrogatepass") for piece in vocabulary.pieces])
            case Field.TEXT | Field.BYTES:
                return _sortable(vocabulary.spellings)
            case Field.KIND:
                return _alphabetical_ranks(KINDS).take(vocabulary.kinds)
            case Field.SCRIPT:
                return _alphabetical_ranks(self.script_names).take(self.scripts)
            case Field.ROLE:
                ranks = np.zeros(len(vocabulary), np.intp)
                ranks[list(self.roles)] = _alphabetical_ranks(list(self.roles.values()))
                return ranks
            case Field.LENGTH:
                return vocabulary.lengths
            case Field.SCORE if vocabulary.scores is not None:
                return vocabulary.scores
        return np.arange(len(vocabulary))

    def _absent_last(self, ids: Integers, field: Field) -> Integers:
        """Tokens with nothing in the sorted column follow the rest, in either direction."""
        if field is Field.ROLE:
            absent = ~np.isin(ids, list(self.roles))
        elif field is Field.SCORE and self.vocabulary.scores is not None:
            absent = np.isnan(self.vocabulary.scores.take(ids))
        else:
            return ids
        return np.concatenate([ids[~absent], np.sort(ids[absent])])


def count_ids(ids: Integers, size: int) -> Integers:
    """How often each id of a vocabulary of this size occurs."""
    counts = np.zeros(size, np.int64)
    for first in range(0, len(ids), COUNTED_AT_ONCE):
        jobs.checkpoint()
        some = ids[first : first + COUNTED_AT_ONCE]
        counts += np.bincount(some[(some >= 0) & (some < size)], minlength=size)
    return counts


def _sortable(items: Sequence[bytes]) -> NDArray[Any]:
    """NumPy sorts these without the GIL, where `sorted` would freeze the window."""
    return np.array([item.hex() for item in items], np.dtypes.StringDType())


def _alphabetical_ranks(names: Sequence[str]) -> Integers:
    return np.argsort(np.argsort(names))
