"""Where a long text may be cut, and how the tokens on both sides of a cut are joined.

A block begins at a cut and runs on past the next one. Halfway into that overlap, both blocks are far
from their own edges. If they have the same tokens there, so has one call on the whole.
"""

import re
from typing import NamedTuple

import numpy as np

from engine.alignment.tokens import Tokens
from engine.literals import find_first

Cuts = re.Pattern[bytes]
AT_SPACES = re.compile(rb"(?<=\S) ")
"""For a model that sees each space-separated word by itself."""
AT_WORD_ENDS = re.compile(r"(?<=\S)\s|[,.;:/]|、|。|，".encode())
"""For BPE and WordPiece, where the tokens that two blocks agree on settle their neighbours."""

OVERLAP_BYTES = 512
LONGEST_CROSSING_BYTES = OVERLAP_BYTES // 4
"""A longer special or added token could hide a whole seam, so a tokenizer that has one has no cuts."""
AGREED_TOKENS = 3


class Seam(NamedTuple):
    """How many tokens of the earlier block are kept, and how many of the later one are skipped."""

    kept: int
    skipped: int


def cut_from(source: bytes, cuts: Cuts | None, byte_offset: int) -> int:
    """The first cut at or after `byte_offset` with room for an overlap, or else the end of the text."""
    match = cuts and find_first(cuts, source, byte_offset)
    return match.start() if match and match.start() + OVERLAP_BYTES < len(source) else len(source)


def find_seam(earlier: Tokens, later: Tokens, cut: int) -> Seam | None:
    """Where to go over to the block that begins at `cut`. None if the two disagree."""
    middle = cut + OVERLAP_BYTES // 2
    kept, skipped = earlier.ending_by(middle), later.ending_by(middle)
    if min(kept, skipped) < AGREED_TOKENS or not (earlier.aligned and later.aligned):
        return None
    ours, theirs = earlier[kept - AGREED_TOKENS : kept], later[skipped - AGREED_TOKENS : skipped]
    return Seam(kept, skipped) if all(map(np.array_equal, ours.columns, theirs.columns)) else None
