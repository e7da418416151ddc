from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, streams
from engine.corpus import Method, Report, count, remarks, tables
from engine.corpus.export import export_report, export_table
from engine.corpus.files import find_files
from engine.errors import InspectorError
from engine.export.atomic import AlreadyExists, refuse_to_replace
from engine.export.formats import Chunks, Format
from engine.export.tables import TABLE_FORMATS
from engine.loading.builtins import DEFAULT

FORMATS = (Format.TABLE, *TABLE_FORMATS)
TOLD_AT_MOST = 20
MAX_CONTEXT = 10**9
Shown = StrEnum("Shown", "totals files languages lengths cut tokens words characters special problems")


def run(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="FILE|FOLDER...", readable=False, help="Text, JSON Lines, CSV or Parquet."),
    ],
    sources: Annotated[
        list[str] | None,
        typer.Option("-t", "--tokenizer", metavar="SOURCE", help="A tokenizer. May be repeated."),
    ] = None,
    field: Annotated[
        str, typer.Option(metavar="NAME", help="The field or column to count, such as text or data.body.")
    ] = "",
    lines: Annotated[bool, typer.Option("--lines", help="Each line of a text file is a record.")] = False,
    context: Annotated[
        int | None,
        typer.Option(
            metavar="TOKENS", min=1, max=MAX_CONTEXT, help="Say which records this length would cut."
        ),
    ] = None,
    show: Annotated[Shown | None, typer.Option(case_sensitive=False, help="Print only this table.")] = None,
    format: Annotated[str | None, options.format_option(FORMATS)] = None,
    reading: options.Reading = None,
    settings: options.Settings = None,
    charset: options.Charset = None,
    output: options.Output = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """Count the tokens of files and folders, with one tokenizer or several."""
    chosen = options.chosen_format(format, FORMATS, output, Format.TABLE)
    if streams.STANDARD_STREAM in paths:
        raise InspectorError("count reads files and folders, not standard input. Save the text as a file.")
    if output and output.is_file():
        refuse_to_replace(output, (file.path for file in find_files(paths)))
        if not force:
            raise AlreadyExists([output])
    tokenizers = [
        options.open_tokenizer(each, reading, settings, trust, output) for each in sources or [DEFAULT]
    ]
    report = count(paths, tokenizers, Method(field, charset or "", lines))
    if not report.is_empty:
        streams.deliver(_result(report, show, context, chosen), output, force)
    _tell_remarks(report)
    if show == "words" and report.sampled_share < 1:
        streams.tell(f"Note: {remarks.on_words(report, report.tallies[0])}")
    if report.is_empty:
        raise InspectorError(
            "Nothing could be counted." if report.problems.count else "There are no records."
        )


def _result(report: Report, show: str | None, context: int | None, format: Format) -> Chunks:
    limit = context or tables.context_of(report)
    named = tables.all_tables(report, limit)
    if show:
        return export_table(named[show](), format)
    if format is Format.JSON:
        return export_report(report, limit)
    if format is not Format.TABLE:
        return export_table(named["files"](), format)
    total = report.tallies[0].total
    is_telling = {
        "files": len(report.files) > 1,
        "lengths": bool(context) or total.records > len(report.files),
        "totals": True,
    }
    texts = [b"".join(export_table(named[name](), format)) for name in is_telling if is_telling[name]]
    return iter([b"\n".join(texts)])


def _tell_remarks(report: Report) -> None:
    for note in report.notes[:TOLD_AT_MOST]:
        streams.tell(f"Note: {note}")
    if report.notes:
        streams.tell("--field and --encoding choose how the files are read.")
    for problem in report.problems.listed[:TOLD_AT_MOST]:
        streams.tell(f"Problem: {problem}")
    if (untold := report.problems.count - TOLD_AT_MOST) > 0:
        streams.tell(f"There are {untold:,} more problems. --show problems lists them.")
