"""A report for a terminal, as Markdown and as JSON."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import asdict

from engine.check.report import Example, Finding, Report, Status, Table
from engine.export.escapes import json_text, without_controls
from engine.export.formats import Chunks, Format
from engine.wording import counted

REPORT_FORMATS = (Format.MARKDOWN, Format.JSON, Format.TEXT)
MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.")
"""What Markdown, or a site that shows it, would act on in the middle of a line."""
TERMINAL_COLUMNS = 100
TAGS = {Status.FAIL: "FAIL", Status.WARN: "warn", Status.PASS: "pass", Status.NOT_APPLICABLE: "n/a"}


def export_report(report: Report, format: Format) -> Chunks:
    writers = {Format.MARKDOWN: _markdown, Format.JSON: _json, Format.TEXT: _text}
    for line in writers[format](report):
        yield f"{line}\n".encode()


def _text(report: Report) -> Iterator[str]:
    def wrapped(text: str, first: str = "") -> str:
        first = first.ljust(6)
        lines = textwrap.wrap(
            without_controls(text),
            TERMINAL_COLUMNS,
            initial_indent=first,
            subsequent_indent=" " * len(first),
            break_on_hyphens=False,
        )
        return "\n".join(lines)

    yield f"{without_controls(_introduction(report))}\n"
    for result in report.results:
        yield wrapped(result.check.title, TAGS[result.status])
        yield wrapped(result.summary)
        for finding in result.findings:
            yield wrapped(finding.problem, "      - ")
            yield wrapped(f"What to change: {finding.fix}", " " * 8)
            if finding.example:
                yield wrapped(f"Example: {finding.example.excerpt}", " " * 8)
    yield f"\nOf {len(report.results)} checks, {report.verdict}."


def _markdown(report: Report) -> Iterator[str]:
    yield f"# Check of {_literal(report.name)}\n"
    yield f"{_literal(_introduction(report))} Of {len(report.results)} checks, {report.verdict}.\n"
    overview = [[result.check.title, result.status.label] for result in report.results]
    yield from _markdown_table(Table(["Check", "Result"], overview))
    for result in report.results:
        yield f"\n## {result.status.label}: {result.check.title}\n\n{_literal(result.summary)}"
        for finding in result.findings:
            yield f"\n- **{finding.status.label}.** {_literal(finding.problem)}"
            yield f"  - What to change: {_literal(finding.fix)}"
            if finding.example:
                yield f"  - Example: {_literal(finding.example.excerpt)}"
        if result.table:
            yield ""
            yield from _markdown_table(result.table)


def _markdown_table(table: Table) -> Iterator[str]:
    for row in table.columns, ["---"] * len(table.columns), *table.rows:
        yield f"| {' | '.join(map(_literal, row))} |"


def _literal(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", without_controls(text))


def _introduction(report: Report) -> str:
    own = f", on built-in texts and {counted(report.text_bytes, 'byte')} of yours" * bool(report.text_bytes)
    return f"{report.source}, read by {report.library}{own}."


def _json(report: Report) -> Iterator[str]:
    checks = [
        {
            **asdict(result.check),
            "status": result.status,
            "summary": result.summary,
            "findings": list(map(_finding, result.findings)),
            "table": result.table and asdict(result.table),
        }
        for result in report.results
    ]
    about = {key: value for key, value in vars(report).items() if key != "results"}
    yield json_text({**about, "status": report.status, "checks": checks})


def _finding(finding: Finding) -> dict[str, object]:
    return vars(finding) | {"example": finding.example and _example(finding.example)}


def _example(example: Example) -> dict[str, object]:
    return {
        "text": example.source.decode(),
        "byte_start": example.marked_bytes.start,
        "byte_end": example.marked_bytes.stop,
        "options": example.options,
        "other_reading": example.other_reading or None,
    }
