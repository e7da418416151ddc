"""The ids of many texts at once, without spans."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from engine import jobs
from engine.alignment.blocks import encode_text, is_worthwhile
from engine.alignment.breaks import RUN_CHARS
from engine.arrays import Ids, Offsets, boundaries_of, flattened
from engine.pipeline import Pipeline

LONGEST_BATCHED_BYTES = RUN_CHARS
"""No reference breaks a text of this length."""


def encode_records(pipeline: Pipeline, texts: Sequence[bytes]) -> tuple[Ids, Offsets]:
    """The ids end to end, and the boundaries between the texts."""
    if not pipeline.encode_batch:
        return flattened([_encode_one(pipeline, text) for text in texts])
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    long_ones = np.flatnonzero(sizes > LONGEST_BATCHED_BYTES).tolist()
    short_texts = list(texts)
    for index in long_ones:
        short_texts[index] = b""
    ids, boundaries = _encode_short(pipeline, short_texts, int(sizes.sum()))
    if long_ones:
        rows = [ids[start:end] for start, end in pairwise(boundaries.tolist())]
        for index in long_ones:
            rows[index] = _encode_one(pipeline.unframed, texts[index])
        ids, boundaries = flattened(rows)
    return _framed(pipeline, ids, boundaries)


def _encode_one(pipeline: Pipeline, text: bytes) -> Ids:
    jobs.checkpoint()
    return encode_text(pipeline, text).ids


def _encode_short(pipeline: Pipeline, texts: Sequence[bytes], byte_count: int) -> tuple[Ids, Offsets]:
    assert pipeline.encode_batch
    fast = pipeline.fast_path
    if fast and fast.encode_batch and is_worthwhile(fast, byte_count):
        return fast.encode_batch(texts) or pipeline.encode_batch(texts)
    return pipeline.encode_batch(texts)


def _framed(pipeline: Pipeline, ids: Ids, boundaries: Offsets) -> tuple[Ids, Offsets]:
    if not (frame := pipeline.before + pipeline.after):
        return ids, boundaries
    edges = np.column_stack([boundaries[:-1], boundaries[1:]])
    places = np.repeat(edges, [len(pipeline.before), len(pipeline.after)], axis=1).ravel()
    lengths = np.diff(boundaries) + len(frame)
    return np.insert(ids, places, np.tile(frame, len(lengths))), boundaries_of(lengths)
