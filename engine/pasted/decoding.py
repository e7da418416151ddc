"""The text of pasted ids, some of which may stand for no token."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from engine import jobs
from engine.arrays import Ids, Integers
from engine.encoding import IGNORED_ID
from engine.pasted.listing import Listing
from engine.tokenizer import Tokenizer


def decoded_rows(tokenizer: Tokenizer, listing: Listing, *, skip_special: bool = False) -> list[str]:
    """What the tokenizer decodes each row to, with a mark in the place of each id that it cannot."""
    return ["".join(_parts(tokenizer, listing.row(row), skip_special)) for row in range(listing.row_count)]


def runs_of(values: Integers) -> Iterator[slice]:
    """The stretches in which a value repeats."""
    edges = np.flatnonzero(values[1:] != values[:-1]) + 1
    for start, stop in pairwise([0, *edges.tolist(), len(values)] if len(values) else []):
        jobs.checkpoint()
        yield slice(start, stop)


def _parts(tokenizer: Tokenizer, ids: Ids, skip_special: bool) -> Iterator[str]:
    vocabulary = tokenizer.vocabulary
    if skip_special:
        is_special = vocabulary.holds(ids) & vocabulary.is_special.take(ids, mode="clip")
        ids = ids[~is_special & (ids != IGNORED_ID)]
    is_token = vocabulary.holds(ids)
    for run in runs_of(np.where(is_token, 0, ids)):
        first_id, count = int(ids[run.start]), run.stop - run.start
        if is_token[run.start]:
            text = tokenizer.decode(ids[run])
            # A decoder strips the space before the first word, but this one is not the row's first.
            lost_space = run.start and vocabulary.spellings[first_id][:1] == b" " and text[:1] != " "
            yield f" {text}" if lost_space else text
        else:
            name = "ignored" if first_id == IGNORED_ID else f"invalid id {first_id}"
            yield f"⟨{name} × {count:,}⟩" if count > 1 else f"⟨{name}⟩"
