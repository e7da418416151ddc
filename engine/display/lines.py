"""Line numbers in a text of any size."""

import numpy as np

BLOCK_BYTES = 1 << 18
BLOCKS_AT_ONCE = 32
LINE_FEED = ord("\n")


class Lines:
    """Counts only as far as it is asked to, and only so much in one call."""

    def __init__(self, source: bytes) -> None:
        self._source = np.frombuffer(source, np.uint8)
        self._before_block = [0]

    def number_at(self, byte_offset: int) -> int | None:
        """The line that holds this offset, from 1. None if it takes another call to count that far."""
        block = byte_offset // BLOCK_BYTES
        for _ in range(min(BLOCKS_AT_ONCE, block + 1 - len(self._before_block))):
            byte_end = len(self._before_block) * BLOCK_BYTES
            self._before_block.append(
                self._before_block[-1] + self.breaks_in(byte_end - BLOCK_BYTES, byte_end)
            )
        if block >= len(self._before_block):
            return None
        return 1 + self._before_block[block] + self.breaks_in(block * BLOCK_BYTES, byte_offset)

    def breaks_in(self, byte_start: int, byte_end: int) -> int:
        return int(np.count_nonzero(self._source[byte_start:byte_end] == LINE_FEED))
