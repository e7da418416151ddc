"""A vocabulary at a glance."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.arrays import Integers
from engine.lexicon.table import Lexicon
from engine.libraries.tokenizers import TokenizersModel
from engine.tokenizer import Tokenizer
from engine.vocabulary import KINDS, Kind

MATCHING_FLAGS = ("single_word", "lstrip", "rstrip", "normalized")
"""How `tokenizers` finds an added token in a text."""


@dataclass(frozen=True)
class Summary:
    size: int
    family: str
    algorithm: str
    roles: Mapping[str, int]
    kinds: Mapping[str, int]
    """How many tokens there are of each, the largest first. So too `scripts`."""
    scripts: Mapping[str, int]
    added: Mapping[int, tuple[str, ...]]
    """The flags of each special or added token, by id."""


def summarize(tokenizer: Tokenizer, lexicon: Lexicon) -> Summary:
    vocabulary, model = lexicon.vocabulary, tokenizer.pipeline.model
    declared = model.added_tokens if isinstance(model, TokenizersModel) else {}
    added_ids = np.flatnonzero(vocabulary.is_special | (vocabulary.kinds == Kind.ADDED.code)).tolist()

    def flags(token_id: int) -> tuple[str, ...]:
        matching = (flag for flag in MATCHING_FLAGS if getattr(declared.get(token_id), flag, False))
        return ("special" if token_id in vocabulary.special_ids else "added", *matching)

    return Summary(
        len(vocabulary),
        tokenizer.blueprint.family,
        tokenizer.blueprint.algorithm,
        tokenizer.roles,
        _tally(vocabulary.kinds, KINDS),
        _tally(lexicon.scripts, lexicon.script_names),
        {token_id: flags(token_id) for token_id in sorted({*added_ids, *declared})},
    )


def _tally(codes: Integers, names: tuple[str, ...]) -> dict[str, int]:
    counts = np.bincount(codes).tolist()
    largest_first = sorted(enumerate(counts), key=lambda pair: -pair[1])
    return {str(names[code]): count for code, count in largest_first if count}
