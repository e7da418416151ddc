import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from engine.chat import Chat
from engine.cli import options, streams
from engine.cli.chat import read_conversation
from engine.compare import find_differences
from engine.compare.readings import read_as, rivals
from engine.compare.report import REPORT_FORMATS, Report
from engine.compare.sides import LETTERS, PastedIds, Side
from engine.errors import InspectorError
from engine.export.atomic import refuse_to_replace
from engine.export.formats import Format
from engine.inputs import Input
from engine.loading.builtins import DEFAULT
from engine.loading.environments import reading_in
from engine.pasted import read_ids
from engine.tokenizer import Tokenizer

FOR_ONE_SIDE = re.compile(rf"([{LETTERS}]):(.*)", re.IGNORECASE | re.DOTALL)


def _repeated(*names: str, metavar: str, help: str) -> object:
    return typer.Option(*names, metavar=metavar, help=f"{help} May be repeated.")


Sources = Annotated[
    list[str] | None,
    _repeated(
        "-t", "--tokenizer", metavar="SOURCE", help="A side: a built-in, a file, a folder or a Hub id."
    ),
]
Readings = Annotated[
    list[str] | None,
    _repeated("--reading", metavar="[SIDE:]NAME", help="How to read all sides, one side, or each in turn."),
]
Settings = Annotated[
    list[str] | None,
    _repeated("--set", metavar="[SIDE:]NAME=VALUE", help="Set an option of all sides, or of one."),
]
Pythons = Annotated[
    list[str] | None,
    _repeated(
        "--python", metavar="PATH", help="A side: the first tokenizer, as this Python's libraries read it."
    ),
]
IdFiles = Annotated[
    list[Path] | None,
    _repeated("--ids", metavar="FILE", help="A side: ids in the first tokenizer's vocabulary."),
]


def run(
    file: options.InputFile = None,
    text: Annotated[str | None, typer.Option(metavar="TEXT", help="The text itself.")] = None,
    chat: Annotated[bool, typer.Option("--chat", help="FILE is a chat, for each side's template.")] = False,
    record: Annotated[int | None, typer.Option(metavar="N", min=1, help="Which chat of the file.")] = None,
    generation_prompt: Annotated[
        bool, typer.Option("--generation-prompt", help="End the chat with the assistant's header.")
    ] = False,
    sources: Sources = None,
    readings: Readings = None,
    settings: Settings = None,
    pythons: Pythons = None,
    id_files: IdFiles = None,
    limit: Annotated[
        int, typer.Option(min=0, max=10**9, metavar="N", help="How many differences to show.")
    ] = 5,
    format: Annotated[str | None, options.format_option(REPORT_FORMATS)] = None,
    charset: options.Charset = None,
    output: options.Output = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """Compare tokenizers on a text. Exit 0 if the ids are identical, and 1 if not.

    The sides are called A, B, C and so on. One tokenizer alone is compared with its other readings.
    """
    chosen = options.chosen_format(format, REPORT_FORMATS, output, Format.TEXT)
    wanted = _paired(sources or [DEFAULT], readings or [])
    wanted += [(wanted[0][0], reading_in(python)) for python in pythons or ()]
    _check_sides(len(wanted), id_files or [], settings or [])
    refuse_to_replace(output, id_files or [])
    content: Input
    if chat or record or generation_prompt:
        if text is not None:
            raise InspectorError("A chat comes from a file or from standard input, not from --text.")
        content = Chat(read_conversation(file, record, charset, output), generation_prompt=generation_prompt)
    else:
        content = options.read_input(file, text, "--text", charset, output)
    pasted = [PastedIds(path.name, read_ids(path)) for path in id_files or ()]
    tokenizers = [
        options.open_tokenizer(source, reading, list(_for_side(letter, settings or [])), trust, output)
        for letter, (source, reading) in zip(LETTERS, wanted, strict=False)
    ]
    lead = tokenizers[0]
    if len(tokenizers) == 1 and not pasted:
        tokenizers += _other_readings(lead)
    sides = [
        _side(letter, tokenizer, content) for letter, tokenizer in zip(LETTERS, tokenizers, strict=False)
    ]
    for each in pasted:
        sides.append(each.beside(lead))
        for remark in each.listing.remarks:
            streams.tell(f"Note: {each.name}: {remark}")
    found = find_differences([side.encoding for side in sides])
    streams.deliver(Report(sides, found, limit).export(chosen), output, force)
    if not found.identical:
        raise typer.Exit(1)


def _side(letter: str, tokenizer: Tokenizer, content: Input) -> Side:
    try:
        return Side(tokenizer, content.encode(tokenizer))
    except InspectorError as error:
        raise InspectorError(f"Side {letter}: {error}") from None


def _paired(sources: list[str], readings: list[str]) -> list[tuple[str, str | None]]:
    """Each side's source and reading."""
    in_turn: list[str | None] = [reading for reading in readings if not FOR_ONE_SIDE.fullmatch(reading)]
    if len(sources) == 1:
        sources = sources * max(1, len(in_turn))
    if len(in_turn) <= 1:
        in_turn = (in_turn or [None]) * len(sources)
    if len(in_turn) != len(sources):
        raise InspectorError(
            f"There are {len(sources)} tokenizers and {len(in_turn)} readings. Give one for each, or name "
            "the side, as in --reading B:tokenizer.json."
        )
    for letter, name in _addressed(readings, len(sources)):
        in_turn[LETTERS.index(letter)] = name
    return list(zip(sources, in_turn, strict=True))


def _check_sides(tokenizers: int, id_files: list[Path], settings: list[str]) -> None:
    if (count := tokenizers + len(id_files)) > len(LETTERS):
        raise InspectorError(f"These are {count} sides. At most {len(LETTERS)} are compared at a time.")
    _addressed(settings, tokenizers)


def _addressed(values: list[str], sides: int) -> list[tuple[str, str]]:
    """The values that are for one side, each after its letter."""
    found = [(match[1].upper(), match[2]) for match in map(FOR_ONE_SIDE.fullmatch, values) if match]
    for letter, value in found:
        if letter not in LETTERS[:sides]:
            raise InspectorError(f"{letter}:{value} is for side {letter}, but no tokenizer is that side.")
    return found


def _for_side(letter: str, settings: list[str]) -> Iterator[str]:
    yield from (setting for setting in settings if not FOR_ONE_SIDE.fullmatch(setting))
    yield from (value for side, value in _addressed(settings, len(LETTERS)) if side == letter)


def _other_readings(lead: Tokenizer) -> list[Tokenizer]:
    if not (names := rivals(lead)):
        raise InspectorError(
            f"{lead.name} has no other reading, so there is nothing to compare it with. "
            "Add another tokenizer with -t, a Python with --python, or ids with --ids."
        )
    return [read_as(lead, name) for name in names[: len(LETTERS) - 1]]
