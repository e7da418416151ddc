"""Many short strings, laid end to end so that one pass reads them all."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Flags, Integers, boundaries_of, lengths_of


class Strings:
    def __init__(self, items: Sequence[str]) -> None:
        self.items = items
        self.joined = "\n".join([*items, ""])
        self.starts = boundaries_of(lengths_of(items) + 1).astype(np.intp)
        """Where each item begins in `joined`, in characters, and then the length of `joined`."""

    @cached_property
    def code_points(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.joined.encode("utf-32-le", "surrogatepass"), "<u4")

    @cached_property
    def alphabet(self) -> str:
        """Each character that occurs, once."""
        occurs = np.zeros(0x110000, np.bool_)
        occurs[self.code_points] = True
        return "".join(map(chr, np.flatnonzero(occurs).tolist()))

    def translated(self, values: Sequence[int] | Integers) -> NDArray[np.int32]:
        """`joined`, with each character of `alphabet` replaced by its number in `values`."""
        table = np.zeros(0x110000, np.int32)
        table[list(map(ord, self.alphabet))] = values
        return table.take(self.code_points)

    def owners(self, char_offsets: Integers) -> NDArray[np.intp]:
        """The item at each offset. The line feed after an item counts as part of it."""
        return self.starts.searchsorted(char_offsets, "right") - 1

    def marked(self, indices: Integers) -> Flags:
        flags = np.zeros(len(self.items), np.bool_)
        flags[indices] = True
        return flags
