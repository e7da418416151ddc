"""What each id stands for."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from engine import utf8
from engine.arrays import Flags, Integers, Offsets, boundaries_of, lengths_of, ranges_of
from engine.errors import InspectorError

MAX_SIZE = 4_000_000
SPELLED_AT_ONCE = 1 << 17
Scores = NDArray[np.floating]


class Kind(StrEnum):
    """A token is of the first kind that fits it."""

    UNKNOWN = "unknown"
    BLANK = "blank"
    SPECIAL = "special"
    ADDED = "added"
    BYTE = "byte"
    UNUSED = "unused"
    TEXT = "text"

    @property
    def code(self) -> int:
        """What stands for this kind in an array: its index in `KINDS`."""
        return KINDS.index(self)


KINDS = tuple(Kind)


@dataclass(frozen=True, slots=True)
class Token:
    id: int
    piece: str
    """As its file spells it."""
    bytes: bytes
    """The text that it stands for."""
    kind: Kind
    score: float | None = None


class UnknownId(InspectorError, IndexError):
    def __init__(self, token_id: int, size: int) -> None:
        super().__init__(f"The id {token_id} is outside the vocabulary, which runs from 0 to {size - 1}.")


class Vocabulary:
    """Pieces and the bytes that they spell, by id. A hole in the ids has an empty piece."""

    def __init__(
        self,
        pieces: Sequence[str],
        spellings: Sequence[bytes],
        *,
        unknown: Collection[int] = (),
        special: Collection[int] = (),
        added: Collection[int] = (),
        byte_fallback: Collection[int] = (),
        scores: Scores | Callable[[], Scores] | None = None,
        score_name: str = "score",
    ) -> None:
        self.pieces = pieces
        self.spellings = spellings
        self._scores = scores
        self.score_name = score_name
        self.special_ids = frozenset((*special, *unknown))
        self.added_ids = frozenset(added)
        self.literal_ids = self.special_ids | self.added_ids
        """Of the tokens that are matched whole, before the model sees the text."""
        self.is_special: Flags = np.zeros(len(pieces), np.bool_)
        self.is_special[list(self.special_ids)] = True
        self.lengths: Offsets = lengths_of(spellings)

        # A line feed after each spelling keeps the bytes of neighbours from forming a character.
        self._packed = np.frombuffer(b"\n".join((*spellings, b"")), np.uint8)
        self._packed_starts = boundaries_of(self.lengths + 1)[:-1]

        self.kinds = np.full(len(pieces), Kind.TEXT.code, np.uint8)
        """Each id's `Kind.code`."""
        for kind, ids in (
            (Kind.UNUSED, [i for i in np.flatnonzero(self.lengths == 0).tolist() if not pieces[i]]),
            (Kind.BYTE, [*byte_fallback, *self._partial_characters()]),
            (Kind.ADDED, added),
            (Kind.SPECIAL, special),
            (Kind.BLANK, self._blanks()),
            (Kind.UNKNOWN, unknown),
        ):
            self.kinds[list(ids)] = kind.code

    @cached_property
    def scores(self) -> Scores | None:
        """NaN for a token that has none."""
        return self._scores() if callable(self._scores) else self._scores

    def __len__(self) -> int:
        return len(self.pieces)

    def __iter__(self) -> Iterator[Token]:
        return map(self.get, range(len(self)))

    def __getitem__(self, token_id: SupportsIndex) -> Token:
        if not 0 <= int(token_id) < len(self):
            raise UnknownId(int(token_id), len(self))
        return self.get(token_id)

    def get(self, token_id: SupportsIndex) -> Token:
        """Like indexing, but an id outside the vocabulary, such as a pasted -100, is an unused token."""
        index = int(token_id)
        if not 0 <= index < len(self):
            return Token(index, "", b"", Kind.UNUSED)
        score = None if self.scores is None or np.isnan(self.scores[index]) else float(self.scores[index])
        return Token(index, self.pieces[index], self.spellings[index], KINDS[self.kinds[index]], score)

    def id_of(self, piece: str) -> int:
        if piece not in self.ids_by_piece:
            raise InspectorError(f"The vocabulary has no piece {piece!r}.")
        return self.ids_by_piece[piece]

    @cached_property
    def ids_by_piece(self) -> Mapping[str, int]:
        return {piece: token_id for token_id, piece in enumerate(self.pieces) if piece}

    @cached_property
    def special_spellings(self) -> frozenset[bytes]:
        return frozenset(self.spellings[token_id] for token_id in self.special_ids)

    def holds(self, ids: Integers) -> Flags:
        return (ids >= 0) & (ids < len(self))

    def kinds_of(self, ids: Integers) -> NDArray[np.uint8]:
        """The `Kind.code` of each id. Those outside the vocabulary are unused."""
        kinds = self.kinds.take(ids, mode="clip")
        kinds[~self.holds(ids)] = Kind.UNUSED.code
        return kinds

    def spell(self, ids: Integers) -> bytes:
        """The bytes of these tokens, end to end."""
        parts = []
        for first in range(0, len(ids), SPELLED_AT_ONCE):
            some = ids[first : first + SPELLED_AT_ONCE]
            places = ranges_of(self._packed_starts.take(some), self.lengths.take(some))
            parts.append(self._packed.take(places).tobytes())
        return b"".join(parts)

    def _partial_characters(self) -> list[int]:
        strays = utf8.stray_bytes(self._packed.tobytes())
        return list((np.searchsorted(self._packed_starts, strays, "right") - 1).tolist())

    def _blanks(self) -> list[int]:
        last_bytes = self._packed[self._packed_starts + self.lengths - 1]
        candidates = np.flatnonzero(np.isin(last_bytes, [blank.encode()[-1] for blank in WHITESPACE]))
        texts = ((i, self.spellings[i].decode(errors="replace")) for i in candidates.tolist())
        return [token_id for token_id, text in texts if text and not text.strip(WHITESPACE)]


WHITESPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
"""Unicode's White_Space. `str.isspace` also accepts four control characters."""


def pieces_by_id(ids: Mapping[str, Any], origin: str) -> list[str]:
    """A `{piece: id}` map from the file `origin` as a list, with an empty string for each hole."""
    for piece, token_id in ids.items():
        if type(token_id) is not int or not 0 <= token_id < MAX_SIZE:
            raise InspectorError(
                f"{origin} gives {piece!r} the id {token_id!r}. An id is a whole number below {MAX_SIZE:,}."
            )
    pieces = [""] * (max(ids.values(), default=-1) + 1)
    for piece, token_id in ids.items():
        pieces[token_id] = piece
    return pieces


def merge_ranks(made: Iterable[int], size: int) -> Scores:
    """For each id, the rank of the first merge that makes it. `made` has each merge's id, or -1 for none."""
    ids, first_ranks = np.unique(np.fromiter(made, np.int32), return_index=True)
    ranks = np.full(size, np.nan)
    ranks[ids[ids >= 0]] = first_ranks[ids >= 0]
    return ranks
