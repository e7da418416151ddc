"""Tables, with whichever separator, and whatever a spreadsheet put above the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from pydantic_core import from_json

from engine.chat.parsing import MESSAGE_KEYS
from engine.corpus.fields import USUAL_NAMES, plain_name
from engine.corpus.formats.lines import whole_lines
from engine.corpus.source import CHUNK_BYTES, MAX_RECORD_BYTES, Rows, Source

SEPARATORS = ",;\t|"
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
LINES_LOOKED_AT = 400
CHARACTERS_LOOKED_AT = 4_000_000
MAX_TITLE_ROWS = 20
MAX_COLUMNS = 100_000
NOT_A_NAME = re.compile(r"[-+]?[\d.,]+|.{60,}|.*\n.*|.* .*[.!。]", re.DOTALL)

Row = tuple[int, list[str] | csv.Error]
"""The line that a row begins on, and its cells or why there are none."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    has_quotes: bool = True
    is_spaced: bool = False
    """A space follows each separator, and is not part of the cell."""

    def read(self, lines: Iterable[str]) -> Iterator[Row]:
        """The rows that are not blank."""
        reader = csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            skipinitialspace=self.is_spaced,
            strict=True,
        )
        while True:
            line = reader.line_num + 1
            try:
                if any(map(str.strip, cells := next(reader))):
                    yield line, cells
            except csv.Error as error:
                yield line, error
            except StopIteration:
                return


@dataclass(frozen=True)
class Shape:
    dialect: Dialect
    header_line: int
    header: Sequence[str]
    merit: tuple[bool, float, int]
    """Whether it has a column of a known name, the share of rows that fit, and how many columns."""


def rows(source: Source) -> Iterator[Rows]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    blocks = (block.decode(errors="surrogateescape") for block in whole_lines(source, source.passages()))
    lines = chain.from_iterable(io.StringIO(block, newline="") for block in blocks)
    head = _head(lines)
    dialects = [*map(Dialect, SEPARATORS), Dialect("\t", has_quotes=False)]
    if head and (declared := SEPARATOR_LINE.fullmatch(head[0])):
        head[0], dialects = "\n", [Dialect(declared[1])]
    known = {plain_name(source.method.field)} if source.method.field else set(USUAL_NAMES)
    shapes = [shape for dialect in dialects if (shape := _shape(dialect, head, known))]
    if not shapes:
        if any(map(str.strip, head)):
            source.complain(None, "It has no row of cells. Check its quotation marks.")
        return
    shape = max(shapes, key=lambda shape: shape.merit)
    names, first_line = shape.header, shape.header_line + 1
    if len(names) > MAX_COLUMNS:
        source.complain(shape.header_line, f"The table has over {MAX_COLUMNS:,} columns.")
        return
    if not shape.merit[0] and any(map(NOT_A_NAME.fullmatch, names)):
        source.notes.append(f"{source.file.name} seems to have no header, so its columns are numbered.")
        names, first_line = [""] * len(names), shape.header_line
    body = (row for row in shape.dialect.read(chain(head, lines)) if row[0] >= first_line)
    yield from _records(source, _distinct(names), body)


def _head(lines: Iterator[str]) -> list[str]:
    head, characters = [], 0
    for line in islice(lines, LINES_LOOKED_AT):
        head.append(line)
        if (characters := characters + len(line)) > CHARACTERS_LOOKED_AT:
            break
    return head


def _shape(dialect: Dialect, head: list[str], known: set[str]) -> Shape | None:
    found = list(dialect.read(head))
    table = [(line, cells) for line, cells in found if isinstance(cells, list)]
    if not table:
        return None
    width = max(Counter(len(cells) for _, cells in table).items(), key=lambda item: item[::-1])[0]
    top = table[:MAX_TITLE_ROWS]
    named = [row for row in top if known & set(map(plain_name, row[1][:MAX_COLUMNS]))]
    # A title has fewer cells than the table, or is padded with empty ones.
    most_filled = max(_filled(cells) for _, cells in top)
    full = [row for row in top if len(row[1]) == width and _filled(row[1]) > most_filled / 2]
    line, header = min([*named[:1], *full[:1]] or top, key=lambda row: (row not in named, row[0]))
    if len(header) > 1 and all(name.startswith(" ") for name in header[1:]) and not dialect.is_spaced:
        return _shape(replace(dialect, is_spaced=True), head, known)
    below = [cells for row_line, cells in found if row_line >= line]
    fitting = sum(isinstance(cells, list) and len(cells) == len(header) for cells in below) / len(below)
    # With the wrong separator every row fits too, as one cell.
    return Shape(dialect, line, header, (bool(named), fitting - 0.4 * (len(header) == 1), len(header)))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _distinct(header: Sequence[str]) -> list[str]:
    """A column with no name, or with that of an earlier one, goes by its number."""
    names = [name.strip() for name in header]
    firsts = {name: i for i, name in reversed(list(enumerate(names)))}
    return [name if name and firsts[name] == i else str(i + 1) for i, name in enumerate(names)]


def _records(source: Source, names: list[str], body: Iterable[Row]) -> Iterator[Rows]:
    chat_names = [name for name in names if plain_name(name) in MESSAGE_KEYS]
    lines, records, characters = [], [], 0
    for line, cells in body:
        if isinstance(cells, csv.Error):
            source.complain(line, f"The row is not valid CSV ({cells}). Check its quotation marks.")
        elif any(cells[len(names) :]):
            source.complain(line, f"The row has {len(cells)} cells, and the header has {len(names)}.")
        else:
            record = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
            for name in chat_names:
                with suppress(ValueError, TypeError, KeyError):
                    record[name] = from_json(record[name])
            lines.append(line)
            records.append(record)
            if (characters := characters + sum(map(len, cells)) + 8 * len(cells)) >= CHUNK_BYTES:
                yield Rows(lines, records)
                lines, records, characters = [], [], 0
    yield Rows(lines, records)
