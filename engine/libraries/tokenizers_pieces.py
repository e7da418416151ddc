"""The pieces of a `tokenizers` model itself, before any added token."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from engine.libraries import byte_level
from engine.libraries.byte_fallback import BYTE_PIECE, BYTE_PIECES, byte_of
from engine.vocabulary import pieces_by_id


@dataclass(frozen=True, eq=False)
class OwnPieces:
    pieces: list[str]
    spellings: list[bytes]
    scores: list[float] | None
    """Only Unigram has any."""
    unknown_id: int | None
    fallback_ids: list[int]
    has_every_byte: bool
    """It is byte-level, with the whole alphabet."""

    @property
    def spells_any_text(self) -> bool:
        return self.has_every_byte or len(self.fallback_ids) == len(BYTE_PIECES)


def own_pieces(
    backend: Any,
    unigram: dict[str, Any] | None,
    origin: str,
    spell: Callable[[Sequence[str]], list[bytes]],
    is_byte_level: bool,
) -> OwnPieces:
    model, scores = backend.model, None
    if unigram:
        pieces, scores = [entry[0] for entry in unigram["vocab"]], [entry[1] for entry in unigram["vocab"]]
        unknown_id, falls_back = unigram.get("unk_id"), unigram.get("byte_fallback")
    else:
        # Asking by id takes half the time of `get_vocab`, and finds every piece if there is no hole.
        pieces = list(map(model.id_to_token, range(backend.get_vocab_size(with_added_tokens=False))))
        if not all(pieces):
            pieces = pieces_by_id(backend.get_vocab(with_added_tokens=False), origin)
        unknown_id = model.token_to_id(model.unk_token) if model.unk_token else None
        falls_back = getattr(model, "byte_fallback", False)
    spellings = spell(pieces)
    fallback_ids = [i for i, piece in enumerate(pieces) if BYTE_PIECE.fullmatch(piece)] if falls_back else []
    for token_id in fallback_ids:
        spellings[token_id] = byte_of(pieces[token_id])
    has_every_byte = is_byte_level and None not in map(model.token_to_id, byte_level.ALPHABET)
    return OwnPieces(pieces, spellings, scores, unknown_id, fallback_ids, has_every_byte)
