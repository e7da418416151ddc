"""The pieces that stand for one raw byte each, such as `<0x0A>`."""

import re

BYTE_PIECE = re.compile(r"<0x[0-9A-F]{2}>")
BYTE_PIECES = tuple(f"<0x{byte:02X}>" for byte in range(256))


def byte_of(piece: str) -> bytes:
    return bytes([int(piece[1:-1], 16)])
