"""Ranked byte strings with a split pattern: what tiktoken runs."""

import binascii
import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from engine.alignment.cuts import AT_WORD_ENDS
from engine.alignment.matching import Matcher
from engine.alignment.tokens import Tokens
from engine.arrays import Ids, Offsets, flattened
from engine.errors import InspectorError, library_errors
from engine.libraries.fastokens import FastModel, document_of_ranks
from engine.literals import prefixes_of_others
from engine.options import Settings
from engine.pipeline import Pipeline
from engine.vocabulary import MAX_SIZE, Vocabulary
from resources import table

RANKS_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:[A-Za-z0-9+/]+={0,2}[ \t]+\d+\s+){3}")
SURE_TO_SPLIT_BYTES = 900_000
"""tiktoken fails on a run of a million, and the fast path must not hide that."""
Ranks = Mapping[bytes, int]


def is_rank_file(head: bytes) -> bool:
    return bool(RANKS_START.match(head)) and b"==" in head


def parse_ranks(data: bytes, origin: str) -> dict[bytes, int]:
    """tiktoken's own loader takes only a path, and caches a copy of the file by that path."""
    ranks = {}
    for number, line in enumerate(data.removeprefix(codecs.BOM_UTF8).splitlines(), 1):
        if fields := line.split():
            try:
                token, rank = fields
                ranks[binascii.a2b_base64(token)] = int(rank)
            except ValueError:
                raise InspectorError(
                    f"Line {number:,} of {origin} is not a base64 token and its rank. Is the file cut short?"
                ) from None
    return ranks


def rank_file(ranks: Iterable[tuple[bytes, int]]) -> bytes:
    return b"".join(b"%b %d\n" % (binascii.b2a_base64(token, newline=False), rank) for token, rank in ranks)


def library() -> str:
    import tiktoken

    return f"tiktoken {tiktoken.__version__}"


def vocabulary_of(ranks: Ranks, specials: Mapping[str, int], origin: str, first_rank: int = 0) -> Vocabulary:
    """`first_rank` is the id of rank 0, where the special tokens come first."""
    ids = [*ranks.values(), *specials.values()]
    if not ranks or min(ids) < 0 or max(ids) >= MAX_SIZE:
        raise InspectorError(f"The ranks in {origin} must be whole numbers from 0 to {MAX_SIZE:,}.")
    if len(set(ids)) < len(ids):
        raise InspectorError(f"{origin} gives the same id to two tokens.")
    spellings = [b""] * (max(ids) + 1)
    for spelling, token_id in zip((*ranks, *map(str.encode, specials)), ids, strict=True):
        spellings[token_id] = spelling
    scores = np.full(len(spellings), np.nan)
    scores[ids[: len(ranks)]] = np.subtract(ids[: len(ranks)], first_rank)
    pieces = [spelling.decode(errors="backslashreplace") for spelling in spellings]
    return Vocabulary(pieces, spellings, special=specials.values(), scores=scores, score_name="rank")


class RankModel:
    def __init__(
        self, ranks: Ranks, specials: Mapping[str, int], pattern: str, vocabulary: Vocabulary
    ) -> None:
        import tiktoken

        self.ranks, self.specials, self.pattern, self.vocabulary = ranks, specials, pattern, vocabulary
        with library_errors("tiktoken cannot use this split pattern"):
            self._backend: Any = tiktoken.Encoding(
                "inspected", pat_str=pattern, mergeable_ranks=dict(ranks), special_tokens=dict(specials)
            )
        # A pattern of the user's own may look any distance ahead or behind.
        self._is_known = pattern in table("ranks")["patterns"].values()
        self._hosted = None if self._is_known else _in_host(ranks, specials, pattern)
        self._fast = FastModel(
            partial(document_of_ranks, ranks, list(specials), pattern),
            self.align,
            declined=prefixes_of_others(specials),
            longest_bytes=SURE_TO_SPLIT_BYTES,
            ids=lambda: np.array([*sorted(ranks.values()), *specials.values()], np.int32),
        )

    def pipeline(self, settings: Settings, roles: Mapping[str, int]) -> Pipeline:
        """With `add_special`, it adds BOS if `roles` has one."""
        return Pipeline(
            self.vocabulary,
            roles,
            encode=partial(self.encode, parse_special=settings["parse_special"]),
            decode=self.decode,
            before=(roles["BOS"],) if settings["add_special"] and "BOS" in roles else (),
            cuts=AT_WORD_ENDS if self._is_known else None,
            fast_path=self._fast.path(settings["parse_special"]) if self._is_known else None,
            encode_batch=partial(self.encode_batch, parse_special=settings["parse_special"]),
            is_verbatim=True,
            model=self,
        )

    def encode(self, source: bytes, parse_special: bool = True) -> Tokens:
        return self.align(source, *self._rows([source], parse_special))

    def align(self, source: bytes, ids: Ids) -> Tokens:
        tokens = Tokens.end_to_end(ids, lengths := self.vocabulary.lengths.take(ids))
        if lengths.sum() == len(source):
            return tokens
        # tiktoken drops whatever the pattern does not match.
        matched = Matcher().align(source, ids, lengths, self.vocabulary.spell(ids))
        return Tokens.unaligned(ids) if matched is None else matched

    def encode_batch(self, texts: Sequence[bytes], parse_special: bool = True) -> tuple[Ids, Offsets]:
        return flattened(self._rows(texts, parse_special))

    def decode(self, ids: Ids) -> str:
        return self.vocabulary.spell(ids).decode(errors="replace")

    def _rows(self, texts: Sequence[bytes], parse_special: bool) -> list[Ids]:
        if self._hosted:
            return self._hosted(texts, parse_special)
        return [self._ids(text, parse_special) for text in texts]

    def _ids(self, source: bytes, parse_special: bool) -> Ids:
        allowed = "all" if parse_special else frozenset()
        with library_errors("tiktoken cannot encode this text"):
            try:
                ids: Ids = self._backend.encode_to_numpy(
                    source.decode(), allowed_special=allowed, disallowed_special=()
                )
            except ValueError as error:
                if "stack size" not in str(error):
                    raise
                raise InspectorError(
                    "tiktoken cannot split about a million blanks or marks in a row, and so a model that "
                    "is served with it cannot take this text. Shorten that run."
                ) from error
        return ids.view(np.int32)


def _in_host(
    ranks: Ranks, specials: Mapping[str, int], pattern: str
) -> Callable[[Sequence[bytes], bool], list[Ids]]:
    from engine.libraries.hosted_ranks import HostedRanks

    return HostedRanks(lambda: rank_file(ranks.items()), specials, pattern).encode
