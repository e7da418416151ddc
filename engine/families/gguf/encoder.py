"""Encoding the text between special tokens, and putting those back in their places."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.alignment.tokens import Tokens
from engine.arrays import Ids, Offsets, flattened
from engine.families.gguf.models import Model
from engine.families.gguf.partition import TAKEN, Match, Partition
from engine.families.gguf.schemes import Scheme
from engine.jobs import checkpoint
from engine.libraries.fastokens import FastModel
from engine.libraries.sentencepiece import SentencePieceModel
from engine.libraries.tokenizers_stages import BYTE_LEVEL, split_stage
from engine.pipeline import FastPath
from engine.vocabulary import Vocabulary
from resources import table

Stretches = list[tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Encoder:
    partition: Partition
    model: Model
    vocabulary: Vocabulary

    def encode(self, source: bytes) -> Tokens:
        matches, stretches = self.partition.split(source)
        if not matches:
            return self.model.encode(source)
        # Gemma's line ends are user-defined tokens, so one call for all stretches matters.
        encoded = self.model.encode_batch([source[start:end] for start, end in stretches])
        tokens = self._end_to_end(source, matches, stretches, *encoded)
        return tokens or Tokens.joined(self._one_by_one(source, matches, stretches))

    def encode_batch(self, texts: Sequence[bytes]) -> tuple[Ids, Offsets]:
        if self.partition.occurs_in(TAKEN.join(texts)):
            return flattened([self.encode(text).ids for text in texts])
        return self.model.encode_batch(texts)

    def fast_path(self, plain: FastPath) -> FastPath:
        """From the model's own, which knows of no special tokens."""

        def encode(source: bytes) -> Tokens | None:
            if not self.partition.occurs_in(source):
                return plain.encode(source)
            if not plain.encode_batch:
                return None
            matches, stretches = self.partition.split(source)
            encoded = plain.encode_batch([source[start:end] for start, end in stretches])
            return encoded and self._end_to_end(source, matches, stretches, *encoded)

        def encode_batch(texts: Sequence[bytes]) -> tuple[Ids, Offsets] | None:
            assert plain.encode_batch
            return None if self.partition.occurs_in(TAKEN.join(texts)) else plain.encode_batch(texts)

        return FastPath(encode, encode_batch if plain.encode_batch else None, plain.pays_for)

    def _end_to_end(
        self, source: bytes, matches: list[Match], stretches: Stretches, ids: Ids, boundaries: Offsets
    ) -> Tokens | None:
        """The matches among the ids of the stretches, if all together spell the source."""
        match_starts, _, match_ids = zip(*matches, strict=True)
        places = boundaries[np.searchsorted([start for start, _ in stretches], match_starts)]
        ids = np.insert(ids, places, match_ids)
        is_exact = self.vocabulary.spell(ids) == source
        return Tokens.end_to_end(ids, self.vocabulary.lengths.take(ids)) if is_exact else None

    def _one_by_one(self, source: bytes, matches: list[Match], stretches: Stretches) -> Iterator[Tokens]:
        for start, end, *token_id in sorted((*matches, *stretches)):
            checkpoint()
            if token_id:
                yield Tokens.single(token_id[0], start, end)
            else:
                yield self.model.encode(source[start:end]).shifted(start)


def plain_fast_path(model: Model, scheme: Scheme) -> FastPath | None:
    if isinstance(model, SentencePieceModel):
        return model.fast_path()
    if not scheme.fast_as:
        return None

    def document() -> dict[str, Any]:
        if pattern := table("ranks")["patterns"].get(scheme.fast_as):
            stages = [split_stage(pattern), BYTE_LEVEL]
        else:
            digits = [{"type": "Digits", "individual_digits": True}] * (scheme.fast_as == "digits")
            stages = [*digits, BYTE_LEVEL | {"use_regex": True}]
        splitter = {"type": "Sequence", "pretokenizers": stages}
        return {"added_tokens": [], "pre_tokenizer": splitter, "model": json.loads(model.document)["model"]}

    return FastModel(document, model.align).path(parse_special=True)
