"""Any table as CSV or TSV that is safe in a spreadsheet, or as JSON objects."""

import codecs
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice

import numpy as np

from engine import jobs
from engine.arrays import Integers
from engine.export.escapes import json_text, spreadsheet_text
from engine.export.formats import ROWS_AT_ONCE, Chunks, Format

Cell = str | bytes | int | float | bool | None
"""Bytes are written in hexadecimal."""
Column = Integers | Iterable[Cell]

TABLE_FORMATS = (Format.CSV, Format.TSV, Format.JSON, Format.JSONL)
SEPARATORS = {Format.CSV: ",", Format.TSV: "\t"}
REMEMBERED_CELLS = 1 << 16


def export_rows(format: Format, names: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Chunks:
    """`format` is one of `TABLE_FORMATS`."""
    remaining = iter(rows)
    blocks = iter(lambda: list(zip(*islice(remaining, ROWS_AT_ONCE), strict=True)), [])
    return export_columns(format, names, blocks)


def export_columns(format: Format, names: Sequence[str], blocks: Iterable[Sequence[Column]]) -> Chunks:
    """Like `export_rows`, and faster for a long table: each block holds some rows, column by column."""
    if separator := SEPARATORS.get(format):
        spell = partial(_spreadsheet_cell, separator)
        row = separator.encode().join([b"%b"] * len(names)) + b"\r\n"
        # Without the byte-order mark, Excel reads the file in the system's code page.
        yield codecs.BOM_UTF8 + row % tuple(map(spell, names))
        yield from map(b"".join, _lines(blocks, row, spell))
        return
    row = b"{%b}" % b", ".join(_json_cell(name).replace(b"%", b"%%") + b": %b" for name in names)
    if format is Format.JSONL:
        yield from map(b"".join, _lines(blocks, row + b"\n", _json_cell))
    else:
        yield from enclosed(b"[\n", map(b",\n".join, _lines(blocks, row, _json_cell)), b",\n", b"\n]\n")


def enclosed(opening: bytes, parts: Iterable[bytes], separator: bytes, closing: bytes) -> Chunks:
    """`opening + separator.join(parts) + closing`, a part at a time."""
    yield opening
    for index, part in enumerate(parts):
        if index:
            yield separator
        yield part
    yield closing


def _lines(
    blocks: Iterable[Sequence[Column]], row: bytes, spell: Callable[[Cell], bytes]
) -> Iterator[Iterable[bytes]]:
    # A text repeats its tokens, so most cells have been spelled before.
    remembered = lru_cache(REMEMBERED_CELLS, typed=True)(spell)
    for block in blocks:
        jobs.checkpoint()
        columns = (
            map(b"%d".__mod__, column.tolist()) if isinstance(column, np.ndarray) else map(remembered, column)
            for column in block
        )
        yield map(row.__mod__, zip(*columns, strict=True))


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
