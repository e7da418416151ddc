"""Gives every character a visible form. The result is one line, with no control characters."""

from functools import lru_cache

import regex

from engine import utf8

SIGNS = {
    " ": "·",
    "\t": "→",
    "\n": "↵",
    "\r": "⟨CR⟩",
    "\0": "⟨NUL⟩",
    "\x1b": "⟨ESC⟩",
    "\x7f": "⟨DEL⟩",
    "\xa0": "⟨NBSP⟩",
    "\xad": "⟨SHY⟩",
    "\u200b": "⟨ZWSP⟩",
    "\u200c": "⟨ZWNJ⟩",
    "\u200d": "⟨ZWJ⟩",
    "\u200e": "⟨LRM⟩",
    "\u200f": "⟨RLM⟩",
    "\u2028": "⟨LS⟩",
    "\u2029": "⟨PS⟩",
    "\u202f": "⟨NNBSP⟩",
    "\u2060": "⟨WJ⟩",
    "\ufe0f": "⟨VS16⟩",
    "\ufeff": "⟨BOM⟩",
}
MARK_CARRIER = "◌"
ESCAPED_BYTES = range(0xDC80, 0xDD00)
"""Where the error handler "surrogateescape" puts bytes that are no character."""

_UNSEEN = regex.compile(
    r"""
    # Joiners, selectors and tags that shape an emoji or a conjunct are seen in that shape.
    (?P<shaping>
        (?<=[\p{Emoji}\ufe0f]) \u200d (?=\p{Extended_Pictographic})
      | (?<=\p{ccc=Virama}) \u200d (?=\p{L})
      | (?<=\p{Emoji}) \ufe0f
      | (?<=\U0001f3f4) [\U000e0020-\U000e007e]{1,8} \U000e007f
    )
    | [\p{White_Space}\p{Cc}\p{Cs}\p{Default_Ignorable_Code_Point}\p{Noncharacter_Code_Point}\ufff9-\ufffc]
    | (?<=^|[\p{White_Space}\p{C}]) (?P<mark>\p{M})
    """,
    regex.VERBOSE,
)


def visible(text: str) -> str:
    return _UNSEEN.sub(_sign, text)


def visible_piece(piece: str) -> str:
    """A piece as its file spells it. Only what could not be seen is replaced."""
    return _visible_short(piece.encode(errors="surrogatepass"))


def visible_bytes(
    data: bytes, byte_start: int = 0, byte_end: int | None = None, longest: int | None = None
) -> str:
    r"""A stretch of UTF-8, with `\xNN` for part of a character. Past `longest` bytes, it is cut short."""
    byte_end = len(data) if byte_end is None else byte_end
    if longest is None:
        return visible(data[byte_start:byte_end].decode(errors="surrogateescape"))
    if byte_end - byte_start <= longest:
        return _visible_short(data[byte_start:byte_end])
    beginning = data[byte_start : utf8.character_start(data, byte_start + min(longest, 24))]
    return f"{_visible_short(beginning)}… {byte_end - byte_start:,} bytes"


@lru_cache(maxsize=1 << 14)
def _visible_short(data: bytes) -> str:
    return visible_bytes(data)


def _sign(match: regex.Match[str]) -> str:
    if match["shaping"]:
        return match[0]
    if match["mark"]:
        return MARK_CARRIER + match[0]
    code_point = ord(match[0])
    if code_point in ESCAPED_BYTES:
        return f"\\x{code_point & 0xFF:02x}"
    return SIGNS.get(match[0]) or f"⟨U+{code_point:04X}⟩"
