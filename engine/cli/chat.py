from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from engine.chat import Chat, ChatEncoding, Conversation, PixelLimits, render
from engine.chat.parsing import parse_json, parse_tools, parse_value
from engine.chat.pictures import fetch_picture, pictures_in
from engine.chat.records import open_records, records_in
from engine.cli import options, streams
from engine.cli.encode import EncodingFormat, deliver_encoding, encoding_format
from engine.errors import InspectorError
from engine.export.atomic import refuse_to_replace
from engine.export.formats import Format
from engine.loading.builtins import DEFAULT
from engine.loading.chat_templates import read_template_file
from engine.text_files import read_text


def _flag(name: str, help_text: str) -> object:
    return typer.Option(name, help=help_text)


def run(
    file: options.InputFile = None,
    record: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Which chat of the file, counting from 1.")
    ] = None,
    generation_prompt: Annotated[
        bool, _flag("--generation-prompt", "End with the header of the assistant's next turn.")
    ] = False,
    continue_final: Annotated[
        bool, _flag("--continue-final-message", "Leave the last message open, for the model to go on.")
    ] = False,
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A Jinja template to use instead of the model's.")
    ] = None,
    template_name: Annotated[
        str | None, typer.Option(metavar="NAME", help="One of the model's named templates.")
    ] = None,
    tools: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A JSON list of tools, instead of the chat's own.")
    ] = None,
    variables: Annotated[
        list[str] | None,
        typer.Option("--var", metavar="NAME=VALUE", help="A variable for the template. May be repeated."),
    ] = None,
    min_pixels: Annotated[int | None, typer.Option(metavar="N", help="Enlarge smaller pictures.")] = None,
    max_pixels: Annotated[int | None, typer.Option(metavar="N", help="Shrink larger pictures.")] = None,
    fetch_images: Annotated[bool, _flag("--fetch-images", "Download the pictures that are URLs.")] = False,
    positions: Annotated[
        bool, _flag("--positions", "Add the three-part positions of a chat with pictures. Needs PyTorch.")
    ] = False,
    rendered: Annotated[bool, _flag("--rendered", "Give the rendered text instead of its tokens.")] = False,
    format: EncodingFormat = None,
    source: options.Source = DEFAULT,
    reading: options.Reading = None,
    settings: options.Settings = None,
    charset: options.Charset = None,
    output: options.Output = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """Tokenize a chat, in OpenAI's or ShareGPT's JSON, as the model's template renders it."""
    chosen = encoding_format(format, output)
    if template and template_name:
        raise InspectorError("Give either --template or --template-name, not both.")
    refuse_to_replace(output, [template, tools])
    conversation = read_conversation(file, record, charset, output)
    if tools:
        listed = parse_json(read_text(tools).source.decode(), tools.name)
        conversation = replace(conversation, tools=parse_tools(listed))
    typed_variables = options.assigned(variables, "--var", "enable_thinking=false")
    urls = {picture.address for picture in pictures_in(conversation, {}) if picture.awaits_fetching}
    chat = Chat(
        conversation,
        read_template_file(template) if template else None,
        template_name,
        generation_prompt,
        continue_final,
        {name: parse_value(value) for name, value in typed_variables.items()},
        PixelLimits(min_pixels, max_pixels),
        {url: fetch_picture(url) for url in urls if fetch_images},
        positions,
    )
    tokenizer = options.open_tokenizer(source, reading, settings, trust, output)
    if rendered:
        streams.deliver([render(tokenizer, chat).encode()], output, force)
        return
    encoding = chat.encode(tokenizer)
    deliver_encoding(tokenizer, encoding, chosen, output, force)
    _tell_more(encoding, chosen)


def read_conversation(
    file: Path | None, number: int | None, charset: str | None, output: Path | None
) -> Conversation:
    if file and file != streams.STANDARD_STREAM:
        refuse_to_replace(output, [file])
        records = open_records(file, charset)
    else:
        piped = options.read_input(file, None, "-", charset, output)
        records = records_in(replace(piped, caveat=""), options.STANDARD_INPUT)
    if not (record := records.read((number or 1) - 1)):
        raise InspectorError(
            f"{records.name} has no record {number or 1:,}. Its last is {records.count():,}."
        )
    options.tell_caveat(record.caveat)
    if not number and records.has(1):
        streams.tell(f"Note: This is the first chat of {records.name}. --record chooses another.")
    return replace(record, caveat="")


def _tell_more(encoding: ChatEncoding, format: Format) -> None:
    if format not in (Format.IDS, Format.NPY):
        streams.tell(f"{encoding.mask_in_words()}.")
    for placed in encoding.pictures:
        if placed.grid:
            streams.tell(f"{placed.picture.name}: {'; '.join(placed.facts())}.")
    if any(placed.picture.awaits_fetching for placed in encoding.pictures):
        streams.tell("--fetch-images downloads the pictures that are URLs.")
