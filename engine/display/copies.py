"""The forms in which a selection is copied. Each is UTF-8, in chunks."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto

import numpy as np

from engine import escaped, utf8
from engine.arrays import Ids
from engine.encoding import Encoding
from engine.export.arrays import json_list
from engine.export.escapes import json_text
from engine.export.formats import slices
from engine.export.tables import enclosed
from engine.vocabulary import Vocabulary

PIECES_AT_ONCE = 1 << 15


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
    text = _text(encoding, ids, source_bytes)
    return (
        [text]
        if form is Form.TEXT
        else escaped.as_json(text)
        if form is Form.JSON
        else escaped.as_python(text)
    )


def _text(encoding: Encoding, ids: Ids, source_bytes: range) -> bytes:
    """The whole characters that the selection has a part in. Tokens with no source give their own text."""
    source, byte_end = encoding.source, source_bytes.stop
    if not source_bytes:
        return (
            encoding.vocabulary.spell(ids[encoding.vocabulary.holds(ids)])
            .decode(errors="backslashreplace")
            .encode()
        )
    while byte_end < len(source) and utf8.is_continuation(source[byte_end]):
        byte_end += 1
    return source[utf8.character_start(source, source_bytes.start) : byte_end]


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
