"""What sets a token apart on screen: its kind, or how it came to be there."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from engine.encoding import IGNORED_ID, Encoding, Layer
from engine.vocabulary import KINDS


class Look(StrEnum):
    SPECIAL = "special"
    INSERTED = "inserted"
    ADDED = "added"
    BLANK = "blank"
    BYTE = "byte"
    UNKNOWN = "unknown"
    UNUSED = "unused"
    INVALID = "invalid"
    """An id outside the vocabulary."""
    IGNORED = "ignored"
    DROPPED = "dropped"
    """Source that no token covers."""
    TEXT = "text"

    @property
    def code(self) -> int:
        """What stands for this look in an array: its index in `LOOKS`."""
        return LOOKS.index(self)


LOOKS = tuple(Look)
_CODES_BY_KIND = np.array([Look(kind.value).code for kind in KINDS], np.uint8)


def looks_of(encoding: Encoding, first: int, stop: int) -> NDArray[np.uint8]:
    """The `Look.code` of each token from `first` up to `stop`."""
    ids, vocabulary = encoding.ids[first:stop], encoding.vocabulary
    codes = _CODES_BY_KIND.take(vocabulary.kinds.take(ids, mode="clip"))
    codes[encoding.inserted[first:stop]] = Look.INSERTED.code
    codes[~vocabulary.holds(ids)] = Look.INVALID.code
    codes[ids == IGNORED_ID] = Look.IGNORED.code
    return codes


def dividers(encoding: Encoding) -> bytes:
    """What stands between the texts of a batch. No token covers it, yet it was not dropped."""
    return b"\t\r\n" if Layer.ATTENTION in encoding.layers else b""


def look_of(encoding: Encoding, index: int) -> Look:
    return LOOKS[int(looks_of(encoding, index, index + 1)[0])]
