"""What is said about a token in a table or a panel, in words."""

import unicodedata

from engine import utf8
from engine.display.characters import SIGNS, visible, visible_bytes, visible_piece
from engine.display.layers import layer_value
from engine.display.looks import Look, look_of
from engine.encoding import Encoding

COLUMNS = ("#", "Id", "Piece", "Text", "Bytes", "Span", "Kind")
SHOWN_BYTES = 64
MEANINGS = {
    Look.SPECIAL: "A control token of the model, spelled out in the input",
    Look.INSERTED: "Added by the tokenizer: it is not in the input",
    Look.ADDED: "Added to the vocabulary after training, and matched before the text is split",
    Look.BLANK: "Stands for whitespace only",
    Look.BYTE: "A raw byte, or part of a character",
    Look.UNKNOWN: "Stands in for text that the tokenizer cannot encode",
    Look.UNUSED: "An id that has no piece",
    Look.INVALID: "An id outside the vocabulary",
    Look.IGNORED: "The label −100, which training skips",
    Look.DROPPED: "Text that no token covers: the model never sees it",
    Look.TEXT: "Ordinary text",
}
CONTROL_NAMES = {"\t": "TAB", "\n": "LINE FEED", "\r": "CARRIAGE RETURN"}


def table_row(encoding: Encoding, index: int) -> list[str]:
    """The cells under `COLUMNS`, and then one for each layer."""
    token = encoding.token(index)
    byte_start, byte_end = int(encoding.starts[index]), int(encoding.ends[index])
    return [
        str(index),
        str(token.id),
        visible_piece(token.piece),
        visible_bytes(encoding.source, byte_start, byte_end, SHOWN_BYTES),
        hexadecimal(token.bytes),
        span(range(byte_start, byte_end)) if encoding.aligned else "",
        kind(encoding, index),
        *(layer_value(encoding, name, index) for name in encoding.layers),
    ]


def hexadecimal(data: bytes) -> str:
    return data[:SHOWN_BYTES].hex(" ") + (" …" if len(data) > SHOWN_BYTES else "")


def span(source_bytes: range) -> str:
    return f"{source_bytes.start}–{source_bytes.stop}"


def kind(encoding: Encoding, index: int) -> str:
    look = look_of(encoding, index)
    return f"{encoding.token(index).kind}, inserted" if look is Look.INSERTED else look.value


def whole_characters(source: bytes, source_bytes: range, most: int) -> str:
    """The first characters that a stretch has a part in."""
    byte_start = utf8.character_start(source, source_bytes.start)
    count = utf8.count_characters(source, byte_start, min(source_bytes.stop, byte_start + 4 * most))
    return source[byte_start : byte_start + 4 * most].decode(errors="ignore")[: min(count, most)]


def character_facts(character: str) -> tuple[str, str, str]:
    """How it looks, its code point and its name."""
    fallback = CONTROL_NAMES.get(character) or SIGNS.get(character, "no name").strip("⟨⟩")
    return visible(character), f"U+{ord(character):04X}", unicodedata.name(character, fallback)
