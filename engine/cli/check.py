from typing import Annotated

import typer

from engine.check import Status, run_checks
from engine.check.export import REPORT_FORMATS, export_report
from engine.cli import options, streams
from engine.export.formats import Format
from engine.loading.builtins import DEFAULT


def run(
    file: options.InputFile = None,
    text: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A text of your own, instead of FILE.")
    ] = None,
    format: Annotated[str | None, options.format_option(REPORT_FORMATS)] = None,
    source: options.Source = DEFAULT,
    reading: options.Reading = None,
    settings: options.Settings = None,
    charset: options.Charset = None,
    output: options.Output = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """Check a tokenizer, and its fit with its model. FILE is a text of your own to try it on.

    The exit status is 1 if a check fails. Warnings leave it 0.
    """
    chosen = options.chosen_format(format, REPORT_FORMATS, output, Format.TEXT)
    own = options.read_input(file, text, "--text", charset, output).source if file or text else b""
    report = run_checks(options.open_tokenizer(source, reading, settings, trust, output), own)
    streams.deliver(export_report(report, chosen), output, force)
    if report.status is Status.FAIL:
        raise typer.Exit(1)
