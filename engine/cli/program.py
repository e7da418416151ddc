"""Parses the command line, runs a command, and turns whatever happens into an exit status."""

import atexit
import gc
import signal
import sys
from importlib import import_module
from threading import Event
from typing import Annotated

import typer

from engine import jobs, waiting
from engine.cli import streams
from engine.cli.commands import COMMANDS
from engine.errors import InspectorError
from engine.export.atomic import AlreadyExists
from engine.version import VERSION

BAD_INPUT = 2
SIGNALLED = 128
BROKEN_PIPE = 141
"""What a shell reports for a program that SIGPIPE ended."""


def run(arguments: list[str], *, owns_process: bool) -> int:
    # Threads and hosts that are still at work after an interrupt learn of it this way.
    ended = Event()
    with jobs.job(cancel=ended):
        status = _status_of(arguments)
    ended.set()
    if owns_process and status > SIGNALLED:
        waiting.insist_on_exit(status)
    return status


def _status_of(arguments: list[str]) -> int:
    # Collecting garbage on the way out would take a seventh of a short command's time.
    atexit.register(gc.freeze)
    streams.tolerate_any_terminal()
    # As an exception, a request to terminate removes half-written files on its way out.
    previous_handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(SIGNALLED + number))
    try:
        with streams.progress_line():
            _application(arguments)(arguments, prog_name="tokinspect")
    except SystemExit as ending:
        return int(ending.code or 0)
    except streams.ReaderGone:
        streams.silence(sys.stdout)
        return BROKEN_PIPE
    except InspectorError as error:
        streams.tell(f"Error: {error}{_way_out(error)}")
        return BAD_INPUT
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    return 0


def _way_out(error: InspectorError) -> str:
    return " Add --force to overwrite." if isinstance(error, AlreadyExists) else ""


def _application(arguments: list[str]) -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    application.callback()(_program)
    # Only the command that runs is imported, so that none pays for another's libraries.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        application.command(name)(import_module(f"engine.cli.{name}").run)
    return application


def _print_version(wanted: bool) -> None:
    if wanted:
        streams.deliver([f"tokinspect {VERSION}\n".encode()], None, force=False)
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """See exactly what a language model receives for a text."""
