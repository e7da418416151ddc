"""Counting a text that is too long to hold, as one record.

Reading, tokenizing and adding up each have a thread, so that no core waits for another's step.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

import numpy as np

from engine import waiting
from engine.corpus.batches import SPACE, Batch, before_the_text
from engine.corpus.specials import Specials
from engine.corpus.tally import Cost, Tally

Item = TypeVar("Item")
PASSAGES_AHEAD = 6


def count_long_text(tally: Tally, file: int, language: str, passages: Iterator[Batch]) -> Iterator[bool]:
    """Adds the text to the tally a part at a time, and tells for each whether its count is exact."""
    start = part = before_the_text(file)
    text = _Text(tally.specials)
    # Each keeps its thread: the allocator has a heap for every thread, and large arrays would swell them all.
    reader, encoder = ThreadPoolExecutor(1, "reader"), ThreadPoolExecutor(1, "encoder")
    chunks = _ahead(reader, map(text.add, passages), PASSAGES_AHEAD)
    try:
        for encoding in _ahead(encoder, tally.tokenizer.encode_stream(chunks), 1):
            part = part.followed_by(encoding.source)
            tally.add_ids(file, language, encoding.ids)
            tally.add_losses(tally.loss_finder.in_encoding(part, encoding))
            yield not encoding.provisional
    finally:
        reader.shutdown(wait=False)
        encoder.shutdown(wait=False)
        tally.add_cost(file, language, Cost(1, text.size, text.words))
        tally.lengths.add(start, np.array([tally.by_file[file].tokens]))


class _Text:
    """What is counted without tokens."""

    def __init__(self, specials: Specials) -> None:
        self.size = self.words = 0
        self._specials, self._last_byte = specials, SPACE

    def add(self, passage: Batch) -> bytes:
        text = passage.joined
        goes_on_with_a_word = min(self._last_byte, text[0]) > SPACE
        self.words += passage.words - goes_on_with_a_word
        self.size += len(text)
        self._last_byte = text[-1]
        self._specials.add(passage)
        return text


def _ahead(thread: ThreadPoolExecutor, items: Iterator[Item], at_once: int) -> Iterator[Item]:
    """The same items, of which the next are made while the caller works on these."""
    context = copy_context()

    def fetch() -> list[Item]:
        return context.run(lambda: list(islice(items, at_once)))

    coming = thread.submit(fetch)
    while ready := waiting.finish(coming):
        coming = thread.submit(fetch)
        yield from ready
