"""GPT-2's byte alphabet, in which byte-level BPE spells its pieces: `Ġ` is a space."""

import codecs
from collections.abc import Sequence

_PRINTABLE = {*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)}
_STAND_INS = {byte: 0x100 + n for n, byte in enumerate(b for b in range(256) if b not in _PRINTABLE)}
ALPHABET = "".join(chr(_STAND_INS.get(byte, byte)) for byte in range(256))
_TO_BYTES = codecs.charmap_build(ALPHABET)


def spellings_of(pieces: Sequence[str]) -> list[bytes]:
    """A piece that is not in the alphabet stands for itself, as in the library's decoder."""
    spellings = []
    for piece in pieces:
        try:
            spellings.append(codecs.charmap_encode(piece, "strict", _TO_BYTES)[0])
        except UnicodeEncodeError:
            spellings.append(piece.encode())
    return spellings


def piece_of(spelling: bytes) -> str:
    return codecs.charmap_decode(spelling, "strict", ALPHABET)[0]
