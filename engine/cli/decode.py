from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, streams
from engine.cli.encode import tell_notes
from engine.encoding import Note
from engine.export.encodings import ENCODING_FORMATS, export_encoding
from engine.export.escapes import json_text, without_controls
from engine.export.formats import Format
from engine.loading.builtins import DEFAULT
from engine.pasted import Listing, Pasted, load_ids, parse_ids, read_ids
from engine.pasted.decoding import decoded_rows
from engine.pasted.drift import Drift
from engine.pasted.input import examine

FORMATS = (Format.TEXT, *ENCODING_FORMATS)


def run(
    file: options.InputFile = None,
    ids: Annotated[str | None, typer.Option(metavar="IDS", help="The ids themselves: '1, 2, 3'.")] = None,
    skip_special: Annotated[
        bool, typer.Option("--skip-special", help="Leave out special tokens, and -100.")
    ] = False,
    format: Annotated[str | None, options.format_option(FORMATS)] = None,
    source: options.Source = DEFAULT,
    reading: options.Reading = None,
    settings: options.Settings = None,
    charset: options.Charset = None,
    output: options.Output = None,
    force: options.Force = False,
    trust: options.Trust = False,
) -> None:
    """Turn ids back into text, and find their drift.

    Drift is where the text would encode to other ids.
    The ids are a list, tensor, array or dict as Python prints it, JSON, or a .npy, .npz or .pt file.
    A file or a pipe gets exactly the text, with a line feed between the rows of a batch and none at the end.
    """
    chosen = options.chosen_format(format, FORMATS, output, Format.TEXT)
    listing = _read_listing(file, ids, charset, output)
    tokenizer = options.open_tokenizer(source, reading, settings, trust, output)
    if chosen in (Format.TEXT, Format.JSON):
        rows = decoded_rows(tokenizer, listing, skip_special=skip_special)
        drifts, notes = examine(tokenizer, listing)
        text = _document(rows, listing, drifts, notes) if chosen is Format.JSON else _plain(rows, output)
        streams.deliver([text.encode()], output, force)
    else:
        encoding = Pasted(listing, skip_special).encode(tokenizer)
        notes = encoding.notes
        streams.deliver(export_encoding(encoding, chosen, tokenizer.name), output, force)
    tell_notes(notes)


def _read_listing(file: Path | None, ids: str | None, charset: str | None, output: Path | None) -> Listing:
    match options.origin_of(file, ids, "--ids", output):
        case str(literal):
            return parse_ids(literal)
        case bytes(piped):
            return load_ids(piped, charset, name=options.STANDARD_INPUT)
        case path:
            return read_ids(path, charset)


def _plain(rows: Sequence[str], output: Path | None) -> str:
    text = "\n".join(rows)
    if streams.goes_to_terminal(output):
        return without_controls(text, keep="\n\t").removesuffix("\n") + "\n"
    return text


def _document(
    rows: Sequence[str], listing: Listing, drifts: Sequence[Drift] | None, notes: Sequence[Note]
) -> str:
    def place(drift: Drift) -> dict[str, object]:
        pasted = listing.ids[drift.tokens.start : drift.tokens.stop].tolist()
        return {"index": drift.tokens.start, "pasted": pasted, "encoded": drift.ids}

    document = {
        "text": "\n".join(rows),
        **({"rows": rows} if len(rows) > 1 else {}),
        "count": len(listing.ids),
        "drift": None if drifts is None else list(map(place, drifts)),
        "notes": [note.message for note in notes],
    }
    return json_text(document) + "\n"
