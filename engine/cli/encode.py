from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, streams
from engine.encoding import Encoding, Note
from engine.export.encodings import ENCODING_FORMATS, export_encoding
from engine.export.formats import Format
from engine.loading.builtins import DEFAULT
from engine.options import assignment
from engine.tokenizer import Tokenizer
from engine.wording import counted

EncodingFormat = Annotated[str | None, options.format_option(ENCODING_FORMATS)]


def run(
    file: options.InputFile = None,
    text: Annotated[str | None, typer.Option(metavar="TEXT", help="The text itself.")] = None,
    format: EncodingFormat = None,
    source: options.Source = DEFAULT,
    reading: options.Reading = None,
    settings: options.Settings = None,
    charset: options.Charset = None,
    output: options.Output = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """Tokenize a text. A terminal gets coloured tokens, and a pipe gets the ids."""
    chosen = encoding_format(format, output)
    content = options.read_input(file, text, "--text", charset, output)
    tokenizer = options.open_tokenizer(source, reading, settings, trust, output)
    deliver_encoding(tokenizer, content.encode(tokenizer), chosen, output, force)


def encoding_format(name: str | None, output: Path | None) -> Format:
    default = Format.COLOR if streams.goes_to_terminal(output) else Format.IDS
    return options.chosen_format(name, ENCODING_FORMATS, output, default)


def deliver_encoding(
    tokenizer: Tokenizer, encoding: Encoding, format: Format, output: Path | None, force: bool
) -> None:
    """The result, and then what the user should know about it."""
    streams.deliver(export_encoding(encoding, format, tokenizer.name), output, force)
    if format is Format.COLOR:
        streams.tell(counted(len(encoding), "token"))
    tell_notes(tokenizer.review(encoding))


def tell_notes(notes: tuple[Note, ...]) -> None:
    for note in notes:
        remedy = " ".join(f"--set {assignment(name, value)}" for name, value in note.remedy.items())
        streams.tell(f"Note: {note.message}" + (f" Try {remedy}." if remedy and not note.automatic else ""))
