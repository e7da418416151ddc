"""The cells of a whole encoding, for the exports that show tokens rather than list them."""

from collections.abc import Iterator
from itertools import islice

from engine import jobs
from engine.display import Cell, cells
from engine.encoding import Encoding

CELLS_AT_ONCE = 1024


def cell_blocks(encoding: Encoding) -> Iterator[list[Cell]]:
    """A few at a time, with progress, and with no label cut short."""
    remaining = cells(encoding, longest=None)
    while block := list(islice(remaining, CELLS_AT_ONCE)):
        jobs.report(block[0].tokens.start, len(encoding))
        yield block
