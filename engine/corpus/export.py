"""A report, or one of its tables, for a file or a terminal."""

from engine.corpus.columns import Table
from engine.corpus.report import Report
from engine.corpus.tables import all_tables
from engine.export.escapes import json_text
from engine.export.formats import Chunks, Format
from engine.export.tables import export_rows
from engine.export.terminal import aligned_lines, column_widths

WIDEST_COLUMN = 48


def export_table(table: Table, format: Format) -> Chunks:
    if format is Format.TABLE:
        return _for_a_terminal(table)
    return export_rows(format, [column.key for column in table.columns], (row.cells for row in table.rows))


def export_report(report: Report, context: int) -> Chunks:
    """One JSON document with every table."""
    summary = {
        "tokenizers": [tally.label for tally in report.tallies],
        "total_tokens": [tally.total.tokens for tally in report.tallies],
        "problem_count": report.problems.count,
        "notes": report.notes,
        "words_sampled_share": report.sampled_share,
    }
    yield b"{\n" + ",\n".join(f'"{key}": {json_text(value)}' for key, value in summary.items()).encode()
    for name, make in all_tables(report, context).items():
        yield f',\n"{name}": '.encode() + b"".join(export_table(make(), Format.JSON)).rstrip()
    yield b"\n}\n"


def _for_a_terminal(table: Table) -> Chunks:
    lines = [[column.title for column in table.columns]]
    lines += [[c.spell(cell) for c, cell in zip(table.columns, row.cells, strict=True)] for row in table.rows]
    widths = [min(WIDEST_COLUMN, width) for width in column_widths(lines)]
    signed = [-width if c.is_numeric else width for c, width in zip(table.columns, widths, strict=True)]
    yield aligned_lines(lines, signed)
