"""A fast path for models whose tokens never cross from one word to the next: each word is encoded once.

A word is a run of separators, and all up to the next separator. The library still makes every token.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count, islice
from threading import local

import numpy as np

from engine.alignment.tokens import Tokens
from engine.arrays import Integers, boundaries_of, lengths_of, ranges_of
from engine.literals import any_of
from engine.pipeline import Encoder, FastPath

MARK = 0xFF
"""No UTF-8 has this byte."""
PADDING = b" 0"
"""Keeps the words to remember from the ends of the text, where prefixes are added and blanks stripped."""
REMEMBERED_TOKENS = 1_500_000


def separators_of(spellings: Sequence[bytes]) -> bytes:
    """The blanks that have a token, and that no token has after anything but such a blank."""
    packed = bytes([MARK]).join(spellings)
    for blanks in (b" \n", b" "):
        have_tokens = all(bytes([blank]) in spellings for blank in blanks)
        if have_tokens and not re.search(b"[%b](?<=[^%b\xff][%b])" % (blanks, blanks, blanks), packed):
            return blanks
    return b""


def by_words(encode: Encoder, separators: bytes, exceptions: frozenset[bytes]) -> FastPath | None:
    """A text that holds one of the `exceptions`, which may affect the words beside it, is declined."""
    if not separators:
        return None
    memory = _Memory(encode, separators)

    def encode_words(source: bytes) -> Tokens | None:
        return None if any_of(exceptions).search(source) else memory.encode(source)

    return FastPath(encode_words)


class _Memory(local):
    """The words that one thread has seen. It ends with that thread, and so with the long text."""

    def __init__(self, encode: Encoder, separators: bytes) -> None:
        self._encode = encode
        self._is_separator = bytes(byte in separators for byte in range(256))
        self._forget()

    def _forget(self) -> None:
        self._numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
        self._tokens = Tokens.inserted_at(0, ())
        """Of all the words, in order of number. Spans count from the start of the word."""
        self._counts = np.empty(0, np.int32)

    def encode(self, source: bytes) -> Tokens | None:
        is_separator = np.frombuffer(source.translate(self._is_separator), np.bool_)
        word_starts = np.flatnonzero(is_separator[1:] > is_separator[:-1]) + 1
        if len(word_starts) < 2:
            return None
        marked = np.insert(np.frombuffer(source, np.uint8), word_starts, MARK).tobytes()
        first, *words, last = marked.split(bytes([MARK]))
        # A cancel or an error between numbering the words and learning them leaves the two apart.
        if len(self._numbers) != len(self._counts) or len(self._tokens) > REMEMBERED_TOKENS:
            self._forget()
        numbers = np.fromiter(map(self._numbers.__getitem__, words), np.intp, len(words))
        if not (ends := self._learn(first, last)):
            return None
        head, tail = ends
        middle = self._recall(numbers, word_starts[:-1].astype(np.int32))
        return Tokens.joined([head, middle, tail.shifted(len(source) - len(last))])

    def _learn(self, first: bytes, last: bytes) -> tuple[Tokens, Tokens] | None:
        """Encode the new words, and return the tokens of the text's first and last one."""
        words = [first, PADDING, *islice(self._numbers, len(self._counts), None), PADDING, last]
        tokens = self._encode(b"".join(words))
        edges = boundaries_of(lengths_of(words))
        firsts = np.append(0, tokens.ends.searchsorted(edges[1:], "right"))
        counts = np.diff(firsts).astype(np.int32)
        tokens = tokens.shifted(-np.repeat(edges[:-1], counts))
        if not tokens.aligned or (tokens.starts < 0).any() or tokens.inserted[firsts[1] :].any():
            return None
        self._tokens = Tokens.joined([self._tokens, tokens[firsts[2] : firsts[-3]]])
        self._counts = np.append(self._counts, counts[2:-2])
        return tokens[: firsts[1]], tokens[firsts[-2] :]

    def _recall(self, numbers: Integers, word_starts: Integers) -> Tokens:
        counts = self._counts.take(numbers)
        places = ranges_of(boundaries_of(self._counts).take(numbers), counts)
        return self._tokens[places].shifted(np.repeat(word_starts, counts))
