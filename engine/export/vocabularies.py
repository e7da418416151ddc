"""A vocabulary, or some of it, in each of its export formats."""

from collections.abc import Iterator
from dataclasses import asdict

from engine.arrays import Integers
from engine.display import visible_bytes, visible_piece
from engine.export.escapes import json_text
from engine.export.formats import ROWS_AT_ONCE, Chunks, Format
from engine.export.tables import TABLE_FORMATS, Cell, enclosed, export_rows
from engine.export.terminal import aligned_lines
from engine.jobs import slices
from engine.lexicon import Field, Lexicon, Summary
from engine.vocabulary import Vocabulary

VOCABULARY_FORMATS = (*TABLE_FORMATS, Format.MAP, Format.TABLE)
TERMINAL_COLUMNS = {"id": -7, "piece": 24, "text": 24, "kind": 7, "script": 12, "role": 0}


def export_vocabulary(
    lexicon: Lexicon, ids: Integers, format: Format, counts: Integers | None = None
) -> Chunks:
    """The tokens `ids`, in that order. With `counts`, there is a column of them."""
    if format is Format.TABLE:
        return _terminal_table(lexicon, ids)
    if format is Format.MAP:
        return enclosed(b"{\n", filter(None, _map_members(lexicon.vocabulary, ids)), b",\n", b"\n}\n")
    fields = [field for field in Field if field is not Field.COUNT or counts is not None]
    names = [lexicon.vocabulary.score_name if field is Field.SCORE else field for field in fields]
    return export_rows(format, names, _rows(lexicon, ids, counts))


def export_summary(summary: Summary, vocabulary: Vocabulary, format: Format) -> Chunks:
    """As JSON, or else for a terminal."""
    pieces = vocabulary.pieces
    if format is Format.JSON:
        added = [{"id": i, "piece": pieces[i], "flags": flags} for i, flags in summary.added.items()]
        yield f"{json_text(asdict(summary) | {'added': added})}\n".encode()
        return
    yield f"{summary.size:,} tokens, {summary.algorithm} ({summary.family})\n".encode()
    sections = {
        "Roles": [(str(i), visible_piece(pieces[i]), role) for role, i in summary.roles.items()],
        "Kinds": [(f"{n:,}", kind, f"{n / summary.size:6.1%}") for kind, n in summary.kinds.items()],
        "Scripts": [(f"{n:,}", name, f"{n / summary.size:6.1%}") for name, n in summary.scripts.items()],
        "Special and added tokens": [
            (str(i), visible_piece(pieces[i]), ", ".join(flags)) for i, flags in summary.added.items()
        ],
    }
    for heading, rows in sections.items():
        if rows:
            yield f"\n{heading}\n".encode() + aligned_lines(rows, (-9, 28, 0))


def _rows(lexicon: Lexicon, ids: Integers, counts: Integers | None) -> Iterator[list[Cell]]:
    vocabulary = lexicon.vocabulary
    for some in slices(len(ids), ROWS_AT_ONCE):
        for token in map(vocabulary.get, ids[some].tolist()):
            is_rank = token.score is not None and vocabulary.score_name == "rank"
            yield [
                token.id,
                token.piece,
                token.bytes.decode(errors="backslashreplace"),
                token.bytes,
                token.kind,
                lexicon.roles.get(token.id),
                lexicon.script_of(token.id),
                len(token.bytes),
                int(token.score or 0) if is_rank else token.score,
                *(() if counts is None else [int(counts[token.id])]),
            ]


def _map_members(vocabulary: Vocabulary, ids: Integers) -> Chunks:
    """Holes have no piece. Of ids that share one, the map has the id that `id_of` gives."""
    for some in slices(len(ids), ROWS_AT_ONCE):
        pairs = ((vocabulary.pieces[token_id], token_id) for token_id in ids[some].tolist())
        kept = (f"{json_text(piece)}: {i}" for piece, i in pairs if vocabulary.ids_by_piece.get(piece) == i)
        yield ",\n".join(kept).encode()


def _terminal_table(lexicon: Lexicon, ids: Integers) -> Chunks:
    widths = list(TERMINAL_COLUMNS.values())
    yield aligned_lines([list(TERMINAL_COLUMNS)], widths)
    for some in slices(len(ids), ROWS_AT_ONCE):
        rows = (
            (
                str(token.id),
                visible_piece(token.piece),
                visible_bytes(token.bytes),
                token.kind,
                lexicon.script_of(token.id),
                lexicon.roles.get(token.id, ""),
            )
            for token in map(lexicon.vocabulary.get, ids[some].tolist())
        )
        yield aligned_lines(rows, widths)
