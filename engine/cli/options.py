"""The options that commands share, each declared once beside the function that acts on it."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import engine
from engine.cli import streams
from engine.errors import ConsentNeeded, InspectorError
from engine.export.atomic import refuse_to_replace
from engine.export.formats import Format, format_of
from engine.export.saving import own_files
from engine.inputs import Text
from engine.text_files import MAX_TEXT_FILE_BYTES, decode_text, read_text
from engine.tokenizer import Tokenizer
from engine.utf8 import as_utf8

STANDARD_INPUT = "Standard input"

Source = Annotated[
    str,
    typer.Option("-t", "--tokenizer", metavar="SOURCE", help="A built-in, a file, a folder or a Hub id."),
]
Reading = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Another way to read the folder, such as tokenizer.json."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Set an option of the tokenizer. May be repeated."),
]
Trust = Annotated[
    bool, typer.Option("--trust-remote-code", help="Run the tokenizer's own Python code, if it needs that.")
]
InputFile = Annotated[
    Path | None,
    typer.Argument(metavar="FILE", readable=False, help="The file to read. - is standard input."),
]
Charset = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="The file's encoding. Detected if left out."),
]
Output = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", readable=False, help="Write the result to this file."),
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite what is there.")]


def format_option(formats: Sequence[Format]) -> Any:
    """For `Annotated[str | None, ...]`, whose value goes to `chosen_format`."""
    return typer.Option(
        "-f",
        "--format",
        metavar="|".join(formats),
        help="If left out, the ending of the output file decides.",
    )


def chosen_format(
    name: str | None, formats: Sequence[Format], output: Path | None, default: Format
) -> Format:
    if name and name.lower() not in formats:
        raise InspectorError(f"{name!r} is not a format of this command. Its formats: {', '.join(formats)}.")
    format = Format(name.lower()) if name else (output and format_of(output, formats)) or default
    if format.is_binary and streams.goes_to_terminal(output):
        raise InspectorError(f"The format {format} is not text. Name a file with -o.")
    return format


def assigned(assignments: list[str] | None, option: str, example: str) -> dict[str, str]:
    """The values of a repeated `option` that takes NAME=VALUE, by name."""
    values = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InspectorError(f"{option} takes NAME=VALUE, as in {example}, and got {assignment!r}.")
        values[name.strip()] = value
    return values


def open_tokenizer(
    source: str, reading: str | None, settings: list[str] | None, trust: bool, output: Path | None = None
) -> Tokenizer:
    """`output` is the file that the command will write, which must not be one of the tokenizer's."""
    values = assigned(settings, "--set", "add_special=false")
    try:
        tokenizer = engine.load(source, reading=reading, trust_remote_code=trust)
    except ConsentNeeded as error:
        scripts = "".join(f"\n  {script}" for script in error.scripts)
        raise InspectorError(f"{error}{scripts}\nIf you trust that code, add --trust-remote-code.") from None
    refuse_to_replace(output, own_files(tokenizer))
    return tokenizer.with_options(**values)


def origin_of(
    file: Path | None, literal: str | None, literal_option: str, output: Path | None
) -> str | bytes | Path:
    """What came with `literal_option`, the bytes of standard input, or the file to read."""
    if literal is not None:
        if file:
            raise InspectorError(f"Give either a file or {literal_option}, not both.")
        return _as_typed(literal)
    if file and file != streams.STANDARD_STREAM:
        refuse_to_replace(output, [file])
        return file
    if file is None and sys.stdin.isatty():
        raise InspectorError(f"There is nothing to read. Name a file, pipe one in, or use {literal_option}.")
    if len(piped := sys.stdin.buffer.read(MAX_TEXT_FILE_BYTES + 1)) > MAX_TEXT_FILE_BYTES:
        raise _too_large(STANDARD_INPUT)
    return piped


def read_input(
    file: Path | None, literal: str | None, literal_option: str, charset: str | None, output: Path | None
) -> Text:
    """The text of `file`, of standard input, or that came with `literal_option`."""
    match origin_of(file, literal, literal_option, output):
        case str(typed):
            text = Text(as_utf8(typed))
        case bytes(piped):
            text = decode_text(piped, charset, name=STANDARD_INPUT)
        case path:
            text = read_text(path, charset)
    if text.truncated:
        raise _too_large(str(file))
    tell_caveat(text.caveat)
    return text


def tell_caveat(caveat: str) -> None:
    if caveat:
        streams.tell(f"Note: {caveat} --encoding chooses another encoding.")


def _as_typed(argument: str) -> str:
    """In an ASCII locale, the UTF-8 of an argument arrives as a surrogate for each byte."""
    with suppress(UnicodeError):
        return argument.encode(errors="surrogateescape").decode()
    return argument


def _too_large(name: str) -> InspectorError:
    return InspectorError(f"{name} is over {MAX_TEXT_FILE_BYTES // 10**6} MB. Split it into parts.")
