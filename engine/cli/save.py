from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, streams
from engine.export.escapes import json_text, without_controls
from engine.export.formats import Format
from engine.export.saving import save
from engine.lexicon.what_if import extended
from engine.loading.builtins import DEFAULT

FORMATS = (Format.TEXT, Format.JSON)


def run(
    folder: Annotated[Path, typer.Option("-o", "--output", metavar="FOLDER", help="Where to save.")],
    prefix: Annotated[str, typer.Option(metavar="TEXT", help="Put this in front of each file's name.")] = "",
    ordinary: Annotated[
        list[str] | None, typer.Option("--add", metavar="TOKEN", help="Add a token first. May be repeated.")
    ] = None,
    special: Annotated[
        list[str] | None, typer.Option("--add-special", metavar="TOKEN", help="Likewise, a special token.")
    ] = None,
    format: Annotated[str | None, options.format_option(FORMATS)] = None,
    source: options.Source = DEFAULT,
    reading: options.Reading = None,
    settings: options.Settings = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """Save the tokenizer in its family's own files, and list them."""
    chosen = options.chosen_format(format, FORMATS, None, Format.TEXT)
    tokenizer = options.open_tokenizer(source, reading, settings, trust)
    tokenizer = extended(tokenizer, ordinary or (), special or ())
    paths = list(map(str, save(tokenizer, folder, prefix=prefix, overwrite=force)))
    listing = (
        json_text({"files": paths}) if chosen is Format.JSON else "\n".join(map(without_controls, paths))
    )
    streams.deliver([f"{listing}\n".encode()], None, force)
