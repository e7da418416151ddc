"""What differs between two vocabularies. A token is known by the text that it stands for."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Flags, Ids
from engine.jobs import checkpoint
from engine.vocabulary import Kind, Vocabulary

SAMPLED_IDS = 500
SAME_ID_SHARE = 0.6
"""Unrelated vocabularies may begin with the same bytes, but part ways long before this."""
SAME_TOKEN_SHARE = 0.95
NO_ID = -1
CONTINUATION = "##"

_verdicts: WeakKeyDictionary[Vocabulary, WeakKeyDictionary[Vocabulary, bool]] = WeakKeyDictionary()


class Change(StrEnum):
    REPLACED = "replaced"
    KIND = "special_in_one"
    MOVED = "moved"
    ONLY_FIRST = "only_in_first"
    ONLY_SECOND = "only_in_second"

    def caption(self, first: str, second: str) -> str:
        return {
            Change.REPLACED: "Same id, another token",
            Change.KIND: "Special in only one",
            Change.MOVED: "Same token, another id",
            Change.ONLY_FIRST: f"Only in {first}",
            Change.ONLY_SECOND: f"Only in {second}",
        }[self]


@dataclass(frozen=True, eq=False)
class Pairs:
    """Ids in the first and in the second vocabulary, side by side. `NO_ID` where one lacks the token."""

    first: Ids
    second: Ids

    def __len__(self) -> int:
        return len(self.first)


def share_vocabulary(one: Vocabulary, other: Vocabulary) -> bool:
    """Whether one may be a conversion or a fine-tune of the other, so that their ids should agree."""
    known = _verdicts.setdefault(one, WeakKeyDictionary({one: True}))
    if other not in known:
        known[other] = _ids_agree(one, other) or _tokens_agree(one, other)
    return known[other]


def token_changes(first: Vocabulary, second: Vocabulary) -> dict[Change, Pairs]:
    """Holes in the ids, and the fillers that converters put there, are no tokens."""
    partners = _partners(first, second)
    own = np.arange(len(first), dtype=np.int32)
    is_paired = partners != NO_ID
    is_lone, is_new = _is_token(first) & ~is_paired, _is_token(second)
    is_new[partners[is_paired]] = False
    shared = min(len(first), len(second))
    replaced = own[:shared][is_lone[:shared] & is_new[:shared]]
    # Between unrelated vocabularies that is chance, and no replacement.
    replaced = replaced if share_vocabulary(first, second) else replaced[:0]
    is_lone[replaced] = is_new[replaced] = False
    rekinded = own[is_paired & (first.is_special != second.is_special[partners])]
    moved = own[is_paired & (partners != own)]
    lone, new = own[is_lone], np.flatnonzero(is_new).astype(np.int32)
    return {
        Change.REPLACED: Pairs(replaced, replaced),
        Change.KIND: Pairs(rekinded, partners[rekinded]),
        Change.MOVED: Pairs(moved, partners[moved]),
        Change.ONLY_FIRST: Pairs(lone, np.full_like(lone, NO_ID)),
        Change.ONLY_SECOND: Pairs(np.full_like(new, NO_ID), new),
    }


def texts_of(vocabulary: Vocabulary) -> Sequence[bytes]:
    """The spellings, where WordPiece's beginnings of words have the space that other algorithms give them."""
    if not _marks_continuations(vocabulary):
        return vocabulary.spellings
    tokens = enumerate(zip(vocabulary.pieces, vocabulary.spellings, strict=True))
    return [
        spelling if token_id in vocabulary.literal_ids or piece.encode() != spelling else b" " + spelling
        for token_id, (piece, spelling) in tokens
    ]


def _marks_continuations(vocabulary: Vocabulary) -> bool:
    tokens = zip(vocabulary.pieces, vocabulary.spellings, strict=True)
    marked = ((piece, text) for piece, text in tokens if piece.startswith(CONTINUATION))
    return any(text and piece.removeprefix(CONTINUATION).encode() == text for piece, text in marked)


def _is_token(vocabulary: Vocabulary) -> Flags:
    return np.asarray(vocabulary.kinds != Kind.UNUSED.code)


def _ids_agree(one: Vocabulary, other: Vocabulary) -> bool:
    size = min(len(one), len(other))
    sample = np.flatnonzero(_is_token(one)[:size] & _is_token(other)[:size])
    sample = sample[:: max(1, len(sample) // SAMPLED_IDS)].tolist()
    same = sum(one.spellings[i].strip(b" ") == other.spellings[i].strip(b" ") for i in sample)
    return same > SAME_ID_SHARE * len(sample)


def _tokens_agree(one: Vocabulary, other: Vocabulary) -> bool:
    """A broken conversion may have moved every id."""
    if min(len(one), len(other)) < SAME_TOKEN_SHARE * max(len(one), len(other)):
        return False
    ours, theirs = set(one.spellings), set(other.spellings)
    return len(ours & theirs) >= SAME_TOKEN_SHARE * max(len(ours), len(theirs))


def _partners(first: Vocabulary, second: Vocabulary) -> Ids:
    """For each id of the first, the id of the same token in the second.

    Several tokens may stand for one text, as `A` and `<0x41>` do, so the closest likeness goes first.
    """
    partners = np.full(len(first), NO_ID, np.int32)
    ours, theirs = (np.flatnonzero(_is_token(each)).tolist() for each in (first, second))
    for our_keys, their_keys in zip(_likenesses(first), _likenesses(second), strict=True):
        checkpoint()
        free = {their_keys(token_id): token_id for token_id in reversed(theirs)}
        partners[ours] = found = [free.pop(our_keys(token_id), NO_ID) for token_id in ours]
        ours = [token_id for token_id, partner in zip(ours, found, strict=True) if partner == NO_ID]
        theirs = sorted(set(theirs).difference(found))
    return partners


def _likenesses(vocabulary: Vocabulary) -> tuple[Callable[[int], Hashable], ...]:
    pieces, texts = vocabulary.pieces, texts_of(vocabulary)
    return (
        lambda token_id: (token_id, texts[token_id]),
        lambda token_id: (token_id, pieces[token_id]),
        lambda token_id: (pieces[token_id], texts[token_id]),
        texts.__getitem__,
    )
