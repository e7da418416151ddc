"""What adding tokens would do to an input."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.encoding import Encoding
from engine.inputs import Input
from engine.lexicon import count_ids
from engine.tokenizer import Tokenizer


@dataclass(frozen=True)
class Addition:
    text: str
    id: int | None
    """None if the library left it out."""
    is_new: bool
    """False if the vocabulary had it already, and so keeps its id."""
    count: int


@dataclass(frozen=True)
class Trial:
    tokenizer: Tokenizer
    encoding: Encoding
    additions: tuple[Addition, ...]
    first_use: int | None
    """The index of the first token that is one of the additions."""


def extended(tokenizer: Tokenizer, ordinary: Sequence[str], special: Sequence[str]) -> Tokenizer:
    """The ordinary tokens get their ids first."""
    if ordinary:
        tokenizer = tokenizer.with_added_tokens(ordinary)
    return tokenizer.with_added_tokens(special, special=True) if special else tokenizer


def try_tokens(
    tokenizer: Tokenizer, subject: Input, ordinary: Sequence[str], special: Sequence[str]
) -> Trial:
    changed = extended(tokenizer, ordinary, special).prepared()
    encoding = subject.encode(changed)
    counts = count_ids(encoding.ids, len(changed.vocabulary))
    ids = changed.vocabulary.ids_by_piece
    additions = tuple(
        Addition(
            text,
            ids.get(text),
            is_new=text not in tokenizer.vocabulary.ids_by_piece,
            count=int(counts[ids[text]]) if text in ids else 0,
        )
        for text in dict.fromkeys([*ordinary, *special])
    )
    is_use = np.isin(encoding.ids, [ids[addition.text] for addition in additions if addition.count])
    return Trial(changed, encoding, additions, int(is_use.argmax()) if is_use.any() else None)
