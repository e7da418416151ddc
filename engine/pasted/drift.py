"""Drift: where encoding the decoded text gives other ids than were pasted.

A model may sample `▁Hel`, `lo` where its tokenizer writes `▁Hello`. A trainer that keeps only the text
then learns from other tokens than the model made.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, takewhile

import numpy as np

from engine import jobs, utf8
from engine.arrays import Ids
from engine.encoding import Layer
from engine.pasted.decoding import runs_of
from engine.pasted.listing import Listing
from engine.tokenizer import Tokenizer

MAX_DRIFTS = 1000
"""The search ends here. Ids from another tokenizer drift everywhere."""
NEARBY_TOKENS = 32


@dataclass(frozen=True)
class Drift:
    tokens: range
    """Indices of pasted ids. Empty where encoding only adds some."""
    ids: tuple[int, ...]
    """What encoding gives in their place."""


def find_drift(tokenizer: Tokenizer, listing: Listing) -> tuple[Drift, ...]:
    """Padding, and ids that stand for no token, divide a row into texts that are encoded apart."""
    return tuple(islice(_drifts(tokenizer, listing), MAX_DRIFTS))


def _drifts(tokenizer: Tokenizer, listing: Listing) -> Iterator[Drift]:
    vocabulary, framed = tokenizer.vocabulary, tokenizer.with_options(add_special=True).pipeline

    @cache
    def encoder(has_special: bool) -> Tokenizer:
        return tokenizer.with_options(add_special=False, **({"parse_special": True} if has_special else {}))

    is_text = vocabulary.holds(listing.ids) & (listing.layers.get(Layer.ATTENTION, 1) != 0)
    for run in runs_of(np.where(is_text, listing.rows, -1)):
        if is_text[run.start]:
            # BOS and the like were added to the text, so encoding them as part of it would be unfair.
            is_special = vocabulary.is_special[listing.ids[run]]
            leading = len(list(takewhile(bool, is_special[: len(framed.before)])))
            trailing = len(list(takewhile(bool, is_special[leading:][::-1][: len(framed.after)])))
            start, stop = run.start + leading, run.stop - trailing
            pasted, text = listing.ids[start:stop], tokenizer.decode(listing.ids[start:stop])
            encoded = encoder(bool(vocabulary.is_special[pasted].any())).encode(text).ids
            yield from _differences(pasted, encoded, vocabulary.spellings, start)


def _differences(pasted: Ids, encoded: Ids, spellings: Sequence[bytes], first_index: int) -> Iterator[Drift]:
    pasted_bytes, encoded_bytes, size = pasted.tobytes(), encoded.tobytes(), pasted.itemsize
    index = other = 0
    while True:
        jobs.checkpoint()
        same = utf8.shared_length(pasted_bytes, encoded_bytes, index * size, other * size) // size
        index, other = index + same, other + same
        if index == len(pasted) and other == len(encoded):
            return
        rests = pasted[index:], encoded[other:]
        lost, gained = _same_text(*rests, spellings) or _up_to_shared_id(*rests)
        tokens = range(first_index + index, first_index + index + lost)
        yield Drift(tokens, tuple(encoded[other : other + gained].tolist()))
        index, other = index + lost, other + gained


def _same_text(left: Ids, right: Ids, spellings: Sequence[bytes]) -> tuple[int, int] | None:
    """How many tokens of each it takes to spell one text, if the two only split it differently."""
    texts, counts = [b"", b""], [0, 0]
    while not any(counts) or len(texts[0]) != len(texts[1]):
        behind = int(len(texts[1]) < len(texts[0]))
        ids = (left, right)[behind]
        if counts[behind] == min(len(ids), NEARBY_TOKENS):
            return None
        texts[behind] += spellings[ids[counts[behind]]]
        counts[behind] += 1
    return (counts[0], counts[1]) if texts[0] == texts[1] else None


def _up_to_shared_id(left: Ids, right: Ids) -> tuple[int, int]:
    """The fewest tokens to pass over until both go on with one id."""
    reach = NEARBY_TOKENS
    while True:
        _, in_left, in_right = np.intersect1d(left[:reach], right[:reach], return_indices=True)
        if len(in_left):
            nearest = (in_left + in_right).argmin()
            return int(in_left[nearest]), int(in_right[nearest])
        if reach >= max(len(left), len(right)):
            return len(left), len(right)
        reach *= 4
