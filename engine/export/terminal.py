"""Tokens and tables for a terminal. The only control characters in them are our own."""

import os
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import cycle

from engine.display import Cell, Look
from engine.encoding import Encoding
from engine.export.cells import cell_blocks
from engine.export.formats import Chunks

TEXT_STYLES = tuple(f"38;5;16;48;5;{background}" for background in (153, 157, 229, 218, 189))
"""Both colours are set, so that a token reads the same in a light and in a dark terminal."""
STYLES = {
    Look.SPECIAL: "1;38;5;231;48;5;56",
    Look.INSERTED: "3;4;38;5;135",
    Look.ADDED: "1;38;5;231;48;5;30",
    Look.BLANK: "38;5;240;48;5;254",
    Look.BYTE: "4;38;5;16;48;5;215",
    Look.UNKNOWN: "1;4;38;5;231;48;5;160",
    Look.UNUSED: "3;7",
    Look.INVALID: "1;9;38;5;231;48;5;160",
    Look.IGNORED: "2;3",
    Look.DROPPED: "9;38;5;167",
}


def coloured_tokens(encoding: Encoding) -> Chunks:
    """The text, a colour to a token. Where NO_COLOR is set, bars stand between the tokens instead."""
    coloured, text_styles, at_line_start = not os.environ.get("NO_COLOR"), cycle(TEXT_STYLES), True
    for block in cell_blocks(encoding):
        parts = []
        for cell in block:
            if coloured:
                parts.append(f"\x1b[{STYLES.get(cell.look) or next(text_styles)}m{_label(cell)}\x1b[0m")
            else:
                label = f"⟦{cell.label}⟧" if cell.look is Look.DROPPED else _label(cell)
                parts.append(label if at_line_start else f"│{label}")
            if at_line_start := cell.ends_line:
                parts.append("\n")
        yield "".join(parts).encode()
    if not at_line_start:
        yield b"\n"


def aligned_lines(rows: Iterable[Sequence[str]], widths: Sequence[int]) -> bytes:
    """Visible text in columns. A negative width aligns to the right, and a wider cell pushes the rest on."""
    lines = ("  ".join(map(_padded, row, widths)).rstrip() + "\n" for row in rows)
    return "".join(lines).encode()


def column_widths(rows: Iterable[Sequence[str]]) -> list[int]:
    """The room that the widest cell of each column takes."""
    return [max(map(_width, cells)) for cells in zip(*rows, strict=True)]


def _label(cell: Cell) -> str:
    """A superscript counts the tokens that share a cell."""
    count = str(len(cell.tokens)).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return cell.label + count if len(cell.tokens) > 1 else cell.label


def _padded(text: str, width: int) -> str:
    padding = " " * (abs(width) - _width(text))
    return padding + text if width < 0 else text + padding


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
