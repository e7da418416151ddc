"""The stretch of a text that the editor's document holds, and positions in both."""

from dataclasses import dataclass

from engine import utf8

STAND_INS = {
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\t\n"},
    **dict.fromkeys((0xFDD0, 0xFDD1, 0xFEFF, 0xFFFC, 0xFFFE), "▯"),
    0x7F: "␡",
    0x2028: "␤",
    0x2029: "¶",
}
"""For characters that a Qt document would change, drop or hide. Each takes one UTF-16 unit, as they do."""
LINE_SEARCH_BYTES = 1000


@dataclass(frozen=True)
class Excerpt:
    byte_start: int
    data: bytes

    @classmethod
    def around(cls, source: bytes, byte_offset: int, size_bytes: int) -> "Excerpt":
        byte_start = max(0, min(byte_offset - size_bytes // 2, len(source) - size_bytes))
        byte_end = utf8.character_start(source, byte_start + size_bytes)
        if byte_start < LINE_SEARCH_BYTES:
            return cls(0, source[:byte_end])
        line_start = source.rfind(b"\n", byte_start - LINE_SEARCH_BYTES, byte_start) + 1
        byte_start = line_start or utf8.character_start(source, byte_start)
        return cls(byte_start, source[byte_start:byte_end])

    @property
    def byte_end(self) -> int:
        return self.byte_start + len(self.data)

    @property
    def shown(self) -> str:
        return self.data.decode().translate(STAND_INS)

    def holds(self, byte_offset: int) -> bool:
        return self.byte_start <= byte_offset <= self.byte_end

    def utf16_offset(self, byte_offset: int, *, round_up: bool = False) -> int:
        """The nearest place in the document to an offset in the whole text."""
        before = self.data[: max(0, byte_offset - self.byte_start)]
        characters = before.decode(errors="ignore")
        if round_up and len(characters.encode()) < len(before):
            characters = self.data.decode()[: len(characters) + 1]
        return len(characters.encode("utf-16-le")) // 2

    def byte_offset(self, utf16_offset: int) -> int:
        return self.byte_start + len(_before_utf16(self.data.decode(), utf16_offset).encode())

    def changed_bytes(self, shown: str, new: str, utf16_start: int, utf16_end: int) -> range:
        """What an edit replaced, if it turned the document from `shown` into `new` within those bounds.

        The bounds may be wide: while an input method composes, Qt reports the whole paragraph.
        """
        before, after = len(_before_utf16(new, utf16_start)), len(new) - len(_before_utf16(new, utf16_end))
        before += _shared_start(shown[before : len(shown) - after], new[before : len(new) - after])
        after += _shared_start(shown[before : len(shown) - after][::-1], new[before : len(new) - after][::-1])
        true = self.data.decode()
        return range(
            self.byte_start + len(true[:before].encode()),
            self.byte_end - len(true[len(true) - after :].encode()),
        )


def _before_utf16(text: str, utf16_offset: int) -> str:
    return text.encode("utf-16-le", "replace")[: 2 * utf16_offset].decode("utf-16-le", "ignore")


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((number for number, (a, b) in pairs if a != b), min(len(one), len(other)))
