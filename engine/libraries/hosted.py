"""A tokenizer that exists only as a Python class, and so stays in the host."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from engine.alignment.matching import Matcher
from engine.alignment.tokens import Tokens
from engine.arrays import Flags, Ids
from engine.errors import InspectorError
from engine.host import JobFailed
from engine.host.process import time_limit_for
from engine.host.staging import StagedFolder
from engine.libraries import byte_level
from engine.libraries.byte_fallback import BYTE_PIECE, byte_of
from engine.options import Settings
from engine.vocabulary import Vocabulary, pieces_by_id

ACCENT_AS_BYTES = "é".encode().decode("latin-1")


def _without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", text.lower()) if unicodedata.category(c) != "Mn")


NORMALIZERS = (
    str,
    partial(unicodedata.normalize, "NFC"),
    partial(unicodedata.normalize, "NFKC"),
    str.lower,
    _without_accents,
)
"""A class does not tell how it normalises, so these are tried in turn."""


class HostedModel:
    def __init__(self, folder: StagedFolder, overrides: Settings, origin: str, unknown: str | None) -> None:
        self.folder, self._overrides, self._origin = folder, overrides, origin
        answer = self._ask("vocabulary")
        pieces = pieces_by_id(answer["ids"], origin)
        self.unknown_id: int | None = answer["ids"].get(unknown)
        spellings = _spellings(pieces, ACCENT_AS_BYTES in answer["accent"])
        added, special = ([i for i in answer[kind] if i < len(pieces)] for kind in ("added", "special"))
        for token_id in (*added, *special):
            spellings[token_id] = pieces[token_id].encode()
        self.vocabulary = Vocabulary(
            pieces,
            spellings,
            unknown=[] if self.unknown_id is None else [self.unknown_id],
            special=special,
            added=added,
            byte_fallback=[i for i, piece in enumerate(pieces) if BYTE_PIECE.fullmatch(piece)],
        )
        self._matchers = [Matcher(normalize) for normalize in NORMALIZERS]

    def encode(self, source: bytes, *, add_special: bool, parse_special: bool) -> Tokens:
        """With what the class adds, since that may depend on the text."""
        answer = self._ask(
            "encode", len(source), text=source.decode(), add_special=add_special, parse_special=parse_special
        )
        ids, (first, last) = np.array(answer["ids"], np.int64), answer["own"]
        if not self.vocabulary.holds(ids).all():
            raise InspectorError(f"The class of {self._origin} gives ids that its get_vocab() does not list.")
        own = ids[first:last].astype(np.int32)
        tokens = self._align(source, own)
        if tokens is None:
            inserted = np.ones(len(ids), np.bool_)
            inserted[first:last] = False
            return replace(Tokens.unaligned(ids.astype(np.int32)), inserted=inserted)
        before, after = answer["ids"][:first], answer["ids"][last:]
        return Tokens.joined([Tokens.inserted_at(0, before), tokens, Tokens.inserted_at(len(source), after)])

    def decode(self, ids: Ids) -> str:
        return str(self._ask("decode", len(ids), ids=ids.tolist()))

    def _ask(self, job: str, size: int = 0, **arguments: object) -> Any:
        try:
            return self.folder.ask(job, self._overrides, time_limit_for(size), **arguments)
        except JobFailed as error:
            raise InspectorError(f"The class of {self._origin} raises {error.kind}: {error}") from None

    def _align(self, source: bytes, ids: Ids) -> Tokens | None:
        """An unknown token spells nothing, so it is matched as empty and then given the text passed over."""
        unknown = ids == self.unknown_id
        lengths = np.where(unknown, 0, self.vocabulary.lengths.take(ids))
        spelled = self.vocabulary.spell(ids[~unknown])
        aligned = (matcher.align(source, ids, lengths, spelled) for matcher in self._matchers)
        tokens = next((tokens for tokens in aligned if tokens is not None), None)
        return _with_unknown_spans(tokens, unknown, source) if tokens and unknown.any() else tokens


def _with_unknown_spans(tokens: Tokens, unknown: Flags, source: bytes) -> Tokens:
    """Neighbouring unknown tokens share their text by words or characters, if it has as many."""
    starts, ends = tokens.starts.copy(), tokens.ends.copy()
    edges = np.flatnonzero(np.diff(unknown, prepend=False, append=False)).reshape(-1, 2)
    for first, last in edges.tolist():
        byte_start = int(ends[first - 1]) if first else 0
        gap = source[byte_start : starts[last] if last < len(starts) else len(source)]
        characters = [c.encode() for c in gap.decode(errors="ignore") if not c.isspace()]
        whole = [gap.strip(), *[b""] * (last - first - 1)]
        parts = next(parts for parts in (gap.split(), characters, whole) if len(parts) == last - first)
        for index, part in enumerate(parts, first):
            starts[index] = source.find(part, byte_start)
            ends[index] = byte_start = starts[index] + len(part)
    return replace(tokens, starts=starts, ends=ends)


def _spellings(pieces: Sequence[str], are_bytes: bool) -> list[bytes]:
    """Undo the usual conventions: a byte alphabet, byte pieces, `▁`, `##`, `@@` and `</w>`."""
    if are_bytes and " " in pieces:
        return [piece.encode("latin-1" if max(piece, default="") <= "ÿ" else "utf-8") for piece in pieces]
    if are_bytes:
        return byte_level.spellings_of(pieces)
    bare = (piece.removeprefix("##").removesuffix("@@").replace("</w>", " ") or piece for piece in pieces)
    return [
        byte_of(piece) if BYTE_PIECE.fullmatch(piece) else piece.replace("▁", " ").encode() for piece in bare
    ]
