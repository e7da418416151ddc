"""The tokens of a long text, as its blocks come in."""

from dataclasses import replace

import numpy as np

from engine.alignment.cuts import find_seam
from engine.alignment.tokens import Tokens


class Chain:
    """Its arrays grow in place, so that the result is never held twice."""

    def __init__(self, before: Tokens, source_bytes: int) -> None:
        # Enough for most texts. Pages that are never written cost no memory.
        ids, starts, ends = (np.empty(source_bytes // 2, np.int32) for _ in range(3))
        self._store = Tokens(ids, starts, ends, np.empty(len(ids), np.bool_))
        self._before = len(before)
        self._put(0, before)

    def join(self, tokens: Tokens, cut: int) -> bool:
        """Go on with a block that begins at `cut`, if it agrees with the tokens so far."""
        if not cut:
            self._store = replace(self._store, aligned=tokens.aligned)
            self._put(self._before, tokens)
            return True
        if seam := find_seam(self._store[: self._count], tokens, cut):
            self._put(seam.kept, tokens[seam.skipped :])
        return seam is not None

    def finish(self, after: Tokens) -> Tokens:
        self._put(self._count, after)
        self._resize(self._count)
        return self._store

    def _put(self, index: int, tokens: Tokens) -> None:
        self._count = index + len(tokens)
        if self._count > len(self._store):
            self._resize(self._count + self._count // 8)
        for column, values in zip(self._store.columns, tokens.columns, strict=True):
            column[index : self._count] = values

    def _resize(self, count: int) -> None:
        for column in self._store.columns:
            column.resize(count, refcheck=False)
