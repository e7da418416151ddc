"""An encoding in each of its export formats."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from engine import utf8
from engine.arrays import Integers
from engine.encoding import IGNORED_ID, Encoding, Layer
from engine.export import arrays
from engine.export.escapes import json_text
from engine.export.formats import ROWS_AT_ONCE, Chunks, Format
from engine.export.page import html_page
from engine.export.tables import Cell, Column, Derived, export_columns
from engine.export.terminal import coloured_tokens
from engine.jobs import slices
from engine.vocabulary import Vocabulary

ENCODING_FORMATS = tuple(map(Format, ["color", "ids", "json", "jsonl", "csv", "tsv", "html", "npy", "pt"]))
TOKEN_FIELDS = ("id", "piece", "text", "bytes", "kind", "inserted")
SPAN_FIELDS = ("byte_start", "byte_end", "char_start", "char_end")
POSITION_FIELDS = ("position_time", "position_row", "position_column")
LAYER_NAMES: dict[str, str] = {
    Layer.LOSS: "labels",
    Layer.ATTENTION: "attention_mask",
    Layer.TYPE_ID: "token_type_ids",
    Layer.POSITION: "position_ids",
}
"""What models call them."""


def export_encoding(encoding: Encoding, format: Format, title: str = "") -> Chunks:
    """`format` is one of `ENCODING_FORMATS`. `title` names the tokenizer."""
    match format:
        case Format.COLOR:
            yield from coloured_tokens(encoding)
        case Format.HTML:
            yield from html_page(encoding, title)
        case Format.IDS:
            yield from arrays.json_list(encoding.ids)
            yield b"\n"
        case Format.NPY:
            yield from arrays.npy_file(encoding.ids)
        case Format.PT:
            layers = exported_layers(encoding)
            yield from arrays.pt_file({"input_ids": encoding.ids, **layers} if layers else encoding.ids)
        case Format.JSON:
            yield f'{{"count": {len(encoding)},\n"aligned": {json_text(encoding.aligned)},\n'.encode()
            yield from arrays.json_members({"ids": encoding.ids, **exported_layers(encoding)})
            yield b',\n"tokens": '
            yield from _token_table(encoding, format)
            yield b"}\n"
        case _:
            yield from _token_table(encoding, format)


def exported_layers(encoding: Encoding) -> dict[str, Integers]:
    """The layers as a training loop takes them: the loss becomes labels, with -100 where none is taken."""
    return {
        LAYER_NAMES.get(name, str(name)): (
            np.where(layer, encoding.ids, IGNORED_ID) if name == Layer.LOSS else layer
        )
        for name, layer in encoding.layers.items()
    }


def _token_table(encoding: Encoding, format: Format) -> Chunks:
    layers = exported_layers(encoding)
    if (positions := layers.pop(LAYER_NAMES[Layer.POSITION], None)) is not None:
        layers.update(zip(POSITION_FIELDS, positions.T, strict=True))
    token_fields = Derived(TOKEN_FIELDS, partial(_token_cells, encoding.vocabulary))
    return export_columns(format, ["index", token_fields, *SPAN_FIELDS, *layers], _blocks(encoding, layers))


def _token_cells(vocabulary: Vocabulary, key: tuple[int, bytes, bool]) -> tuple[Cell, ...]:
    token_id, covered, inserted = key
    token = vocabulary.get(token_id)
    return token_id, token.piece, covered.decode(errors="backslashreplace"), token.bytes, token.kind, inserted


def _blocks(encoding: Encoding, layers: dict[str, Integers]) -> Iterator[list[Column]]:
    source = encoding.source
    bytes_passed = characters_passed = 0
    for some in slices(len(encoding), ROWS_AT_ONCE):
        starts, ends = encoding.starts[some], encoding.ends[some]
        covered = [source[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

        # The byte after the last token tells whether a character goes on there.
        begins = utf8.begins_character(source[bytes_passed : int(ends[-1]) + 1] + b" ")
        begun_before = characters_passed + np.cumsum(begins) - begins
        char_ends = begun_before[ends - bytes_passed]
        inside_character = ~begins[starts - bytes_passed] & (starts < ends)
        char_starts = begun_before[starts - bytes_passed] - inside_character
        bytes_passed, characters_passed = int(ends[-1]), int(char_ends[-1])

        yield [
            np.arange(some.start, some.stop),
            zip(encoding.ids[some].tolist(), covered, encoding.inserted[some].tolist(), strict=True),
            starts,
            ends,
            char_starts,
            char_ends,
            *(layer[some] for layer in layers.values()),
        ]
