"""Names for the NumPy arrays that the engine passes around."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Offsets = NDArray[np.int32]
Flags = NDArray[np.bool_]
Integers = NDArray[np.integer[Any]]


def lengths_of(items: Sequence[Sized]) -> Offsets:
    return np.fromiter(map(len, items), np.int32, len(items))


def boundaries_of(lengths: Integers) -> Offsets:
    """Where items of these lengths begin when laid end to end, and where the last one ends."""
    boundaries = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=boundaries[1:])
    return boundaries


def flattened(rows: Sequence[Ids]) -> tuple[Ids, Offsets]:
    """The rows end to end, and the boundaries between them."""
    return np.concatenate([np.empty(0, np.int32), *rows]), boundaries_of(lengths_of(rows))


def ranges_of(starts: Integers, lengths: Integers) -> Integers:
    """The indices of several ranges, end to end."""
    boundaries = boundaries_of(lengths)
    indices = np.arange(boundaries[-1])
    indices += np.repeat(starts - boundaries[:-1], lengths)
    return indices


def count_below(ascending: Integers, limit: int) -> int:
    """How many values are less than `limit`, in logarithmic time."""
    # With a plain int, searchsorted first converts the whole array to 64 bits.
    return int(ascending.searchsorted(ascending.dtype.type(limit)))
