"""fastokens: the fast path for byte-level BPE, where tests show it equal to the reference."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf
from threading import Lock
from typing import Any

import numpy as np

from engine.alignment.tokens import Tokens
from engine.arrays import Ids, Offsets
from engine.libraries import byte_level
from engine.libraries.tokenizers_stages import BYTE_LEVEL, Stages, split_stage
from engine.pipeline import FastPath
from resources import table

PAYS_FROM_BYTES = 3_000_000
"""Loading takes a second or so, which a short text would never win back."""
MISREAD = ("\u017f", "\u180e")
"""fastokens does not take ſ for the s of a contraction, and its PCRE2 takes U+180E for whitespace."""
SPLIT_PATTERNS = ("llama3", "qwen", "qwen35", "o200k", "tekken")
"""Those of ranks.toml that mean the same in a tokenizer.json."""


class FastModel:
    def __init__(
        self,
        document: Callable[[], dict[str, Any]],
        align: Callable[[bytes, Ids], Tokens | None],
        *,
        declined: Sequence[str] = (),
        longest_bytes: float = inf,
        ids: Callable[[], Ids] | None = None,
    ) -> None:
        """`document` makes a tokenizer.json. `ids` gives the true id for each of its own, if they differ."""
        self._document, self._align, self._make_ids = document, align, ids
        self._declined, self._longest_bytes = declined, longest_bytes
        self._backend: Any = None
        self._ids: Ids | None = None
        self._loading = Lock()
        self._offered_bytes = 0

    def path(self, parse_special: bool) -> FastPath:
        return FastPath(
            partial(self._encode, parse_special), partial(self._encode_batch, parse_special), self._pays_for
        )

    def _pays_for(self, byte_count: int) -> bool:
        self._offered_bytes += byte_count
        return self._offered_bytes >= PAYS_FROM_BYTES

    def _encode(self, parse_special: bool, source: bytes) -> Tokens | None:
        encoded = self._encode_batch(parse_special, [source])
        return None if encoded is None else self._align(source, encoded[0])

    def _encode_batch(self, parse_special: bool, sources: Sequence[bytes]) -> tuple[Ids, Offsets] | None:
        if max(map(len, sources), default=0) > self._longest_bytes:
            return None
        texts = list(map(bytes.decode, sources))
        whole = "\n".join(texts)
        if any(literal in whole for literal in (*MISREAD, *self._declined)) or not self._loaded():
            return None
        try:
            packed, boundaries = self._backend.encode_batch_flat(texts, False, not parse_special)
        except ValueError:
            # A byte with no token, or a run too long for PCRE2.
            return None
        ids = np.frombuffer(packed, np.int32)
        return (
            ids.copy() if self._ids is None else self._ids.take(ids),
            np.frombuffer(boundaries, np.uint64).astype(np.int32),
        )

    def _loaded(self) -> bool:
        import fastokens

        with self._loading:
            if self._backend is None:
                self._ids = self._make_ids() if self._make_ids else None
                try:
                    self._backend = fastokens.Tokenizer.from_json_str(json.dumps(self._document()))
                except ValueError:
                    # It takes less than the reference does, such as no holes in the ids.
                    self._backend = False
        return bool(self._backend)


def can_run(stages: Stages) -> bool:
    """Whether the stages around a BPE model are among those that are tested."""
    if any(stage["type"] != "NFC" for stage in stages.normalizers) or stages.adds_prefix:
        return False
    match stages.pre_tokenizers:
        case [{"type": "ByteLevel", "use_regex": True}]:
            return True
        case [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel", "use_regex": True}]:
            return True
        case [split, {"type": "ByteLevel", "use_regex": False}]:
            return split in (split_stage(table("ranks")["patterns"][name]) for name in SPLIT_PATTERNS)
    return False


def document_of_ranks(ranks: Mapping[bytes, int], specials: Sequence[str], pattern: str) -> dict[str, Any]:
    """A tokenizer.json that does what tiktoken does. Its ids count the ranks in order, then the specials.

    tiktoken merges any two neighbours that spell a token, so every such pair is a merge of that rank.
    """
    pieces = [byte_level.piece_of(spelling) for spelling in sorted(ranks, key=ranks.__getitem__)]
    ids = {piece: number for number, piece in enumerate(pieces)}
    merges = [
        f"{piece[:place]} {piece[place:]}"
        for piece in pieces
        for place in range(1, len(piece))
        if piece[:place] in ids and piece[place:] in ids
    ]
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False) | {"special": True}
    return {
        "added_tokens": [
            {"id": number, "content": name, **flags} for number, name in enumerate(specials, len(pieces))
        ],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split_stage(pattern), BYTE_LEVEL]},
        "model": {"type": "BPE", "vocab": ids, "merges": merges, "ignore_merges": True},
    }
