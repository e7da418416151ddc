"""Any table as CSV or TSV that is safe in a spreadsheet, or as JSON objects."""

import codecs
import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice
from typing import Any

import numpy as np

from engine import jobs
from engine.arrays import Integers
from engine.export.escapes import json_text, spreadsheet_text
from engine.export.formats import ROWS_AT_ONCE, Chunks, Format

Cell = str | bytes | int | float | bool | None
"""Bytes are written in hexadecimal."""
Column = Integers | Iterable[Hashable]
"""Cells, or the keys of a `Derived`."""

TABLE_FORMATS = (Format.CSV, Format.TSV, Format.JSON, Format.JSONL)
SEPARATORS = {Format.CSV: ",", Format.TSV: "\t"}
REMEMBERED_CELLS = 1 << 16


@dataclass(frozen=True)
class Derived:
    """Adjacent columns that all follow from one key. A block holds one column of keys for them."""

    names: Sequence[str]
    cells_of: Callable[[Any], Sequence[Cell]]


@dataclass(frozen=True)
class _Syntax:
    cell: Callable[[Cell], bytes]
    label: Callable[[str], bytes]
    """What stands before a cell of the column with that name."""
    separator: bytes


def export_rows(format: Format, names: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Chunks:
    """`format` is one of `TABLE_FORMATS`."""
    remaining = iter(rows)
    blocks = iter(lambda: list(zip(*islice(remaining, ROWS_AT_ONCE), strict=True)), [])
    return export_columns(format, names, blocks)


def export_columns(
    format: Format, heads: Sequence[str | Derived], blocks: Iterable[Sequence[Column]]
) -> Chunks:
    """Like `export_rows`, and faster for a long table: each block holds some rows, column by column."""
    if separator := SEPARATORS.get(format):
        syntax = _Syntax(partial(_spreadsheet_cell, separator), lambda _: b"", separator.encode())
        names = (name for head in heads for name in _names(head))
        # Without the byte-order mark, Excel reads the file in the system's code page.
        yield codecs.BOM_UTF8 + syntax.separator.join(map(syntax.cell, names)) + b"\r\n"
        yield from map(b"".join, _lines(heads, blocks, syntax, b"", b"\r\n"))
        return
    syntax = _Syntax(_json_cell, lambda name: _json_cell(name) + b": ", b", ")
    if format is Format.JSONL:
        yield from map(b"".join, _lines(heads, blocks, syntax, b"{", b"}\n"))
    else:
        objects = map(b",\n".join, _lines(heads, blocks, syntax, b"{", b"}"))
        yield from enclosed(b"[\n", objects, b",\n", b"\n]\n")


def enclosed(opening: bytes, parts: Iterable[bytes], separator: bytes, closing: bytes) -> Chunks:
    """`opening + separator.join(parts) + closing`, a part at a time."""
    yield opening
    for index, part in enumerate(parts):
        if index:
            yield separator
        yield part
    yield closing


def _names(head: str | Derived) -> Sequence[str]:
    return head.names if isinstance(head, Derived) else [head]


def _lines(
    heads: Sequence[str | Derived],
    blocks: Iterable[Sequence[Column]],
    syntax: _Syntax,
    opening: bytes,
    closing: bytes,
) -> Iterator[Iterable[bytes]]:
    # A text repeats its tokens, so most cells have been spelled before.
    spellers = [lru_cache(REMEMBERED_CELLS, typed=True)(_speller(head, syntax)) for head in heads]
    for block in blocks:
        jobs.checkpoint()
        slots, columns = [], list[Iterable[object]]()
        for head, spell, column in zip(heads, spellers, block, strict=True):
            if isinstance(head, str) and isinstance(column, np.ndarray):
                slots.append(syntax.label(head).replace(b"%", b"%%") + b"%d")
                columns.append(column.tolist())
            else:
                slots.append(b"%b")
                columns.append(map(spell, column))
        row = opening + syntax.separator.join(slots) + closing
        yield map(row.__mod__, zip(*columns, strict=True))


def _speller(head: str | Derived, syntax: _Syntax) -> Callable[[Any], bytes]:
    labels = [syntax.label(name) for name in _names(head)]
    if isinstance(head, str):
        return lambda cell: labels[0] + syntax.cell(cell)
    return lambda key: syntax.separator.join(map(bytes.__add__, labels, map(syntax.cell, head.cells_of(key))))


def _spreadsheet_cell(separator: str, cell: Cell) -> bytes:
    match cell:
        case None:
            return b""
        case bytes():
            # Unspaced, the bytes 2e 31 would be read as the number 2E+31.
            return cell.hex(" ").encode()
        case str():
            text = spreadsheet_text(cell)
            # Some spreadsheets split at semicolons too, and trim what is not quoted.
            needs_quotes = separator in text or '"' in text or ";" in text or text != text.strip()
            return ('"{}"'.format(text.replace('"', '""')) if needs_quotes else text).encode()
    return str(cell).lower().encode()


def _json_cell(cell: Cell) -> bytes:
    if cell is None or (isinstance(cell, float) and not math.isfinite(cell)):
        return b"null"
    if type(cell) is int or type(cell) is float:
        return b"%r" % cell
    return json_text(cell.hex() if isinstance(cell, bytes) else cell).encode()
