"""The forms in which a selection is copied. Each is UTF-8, in chunks."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto

import numpy as np

from engine import jobs, utf8
from engine.arrays import Ids
from engine.encoding import Encoding
from engine.export.arrays import json_list
from engine.export.escapes import json_text
from engine.export.string_literals import as_json, as_python
from engine.export.tables import enclosed
from engine.jobs import slices
from engine.vocabulary import Vocabulary

PIECES_AT_ONCE = 1 << 15
BYTES_AT_ONCE = 1 << 17


class Form(Enum):
    TEXT = auto()
    IDS = auto()
    PIECES = auto()
    JSON = auto()
    PYTHON = auto()


def copied(encoding: Encoding, tokens: range, source_bytes: range, form: Form) -> Iterable[bytes]:
    ids = encoding.ids[tokens.start : tokens.stop]
    match form:
        case Form.IDS:
            return json_list(ids)
        case Form.PIECES:
            return enclosed(b"[", _pieces(encoding.vocabulary, ids), b", ", b"]")
    source = encoding.source
    if not source_bytes:
        # Inserted tokens have no source, so they give their own text.
        source = encoding.vocabulary.spell(ids[encoding.vocabulary.holds(ids)])
        source = source.decode(errors="backslashreplace").encode()
    parts = _whole_characters(source, source_bytes or range(len(source)))
    return {Form.JSON: as_json, Form.PYTHON: as_python}.get(form, iter)(parts)


def _whole_characters(source: bytes, stretch: range) -> Iterator[bytes]:
    """All that the stretch has a part in, a few at a time."""
    byte_start, byte_stop = utf8.whole_characters(source, stretch.start, stretch.stop)
    while byte_start < byte_stop:
        jobs.report(byte_start - stretch.start, len(stretch))
        byte_end = min(byte_stop, utf8.character_start(source, byte_start + BYTES_AT_ONCE))
        yield source[byte_start:byte_end]
        byte_start = byte_end


def _pieces(vocabulary: Vocabulary, ids: Ids) -> Iterator[bytes]:
    """Each piece is spelled once, when it is first met. An id outside the vocabulary is null."""
    spellings = np.full(len(vocabulary) + 1, b"null", object)
    is_spelled = np.arange(len(spellings)) == len(vocabulary)
    for some in slices(len(ids), PIECES_AT_ONCE):
        rows = np.where(vocabulary.holds(ids[some]), ids[some], len(vocabulary))
        for token_id in np.unique(rows[~is_spelled[rows]]).tolist():
            spellings[token_id] = json_text(vocabulary.pieces[token_id]).encode(errors="backslashreplace")
        is_spelled[rows] = True
        yield b", ".join(spellings[rows].tolist())
