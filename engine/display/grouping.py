"""Groups tokens into cells, from any place in an encoding and at a cost that follows what is taken.

Tokens that share a grapheme share a cell, so that its text can be shaped. Dropped text has cells too.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import regex

from engine import utf8
from engine.arrays import Ids
from engine.display.characters import visible_bytes, visible_piece
from engine.display.looks import LOOKS, Look, dividers, look_of, looks_of
from engine.encoding import IGNORED_ID, Encoding
from engine.vocabulary import Kind, Vocabulary

MOST_SHARING = 24
"""A grapheme has no limit, so a cell needs one."""
SHORTEST_FOLD = 8
LONGEST_FOLD = 1 << 16
LONGEST_LABEL_BYTES = 256
GRAPHEME_CONTEXT_BYTES = 128
READ_AHEAD = 128

_GRAPHEME = regex.compile(r"\X")
_LINES = regex.compile(rb"[^\n]*\n|[^\n]+")
_SOLITARY = frozenset({Look.SPECIAL, Look.INSERTED, Look.UNUSED, Look.INVALID, Look.IGNORED})


@dataclass(frozen=True, slots=True)
class Cell:
    tokens: range
    """For dropped text, an empty range at the token that follows."""
    byte_start: int
    byte_end: int
    look: Look
    label: str
    """The source, made visible. Where there is none, the token's piece."""
    ends_line: bool
    respelled: bool = False
    """The tokens spell something else than the source: it was normalised, rewritten or unknown."""
    folded: bool = False
    """The tokens are a run of one id."""


def cells(
    encoding: Encoding,
    tokens: range | None = None,
    *,
    folds: Collection[int] = (),
    longest: int | None = LONGEST_LABEL_BYTES,
) -> Iterator[Cell]:
    """The cells of `tokens` in order, with the text dropped before each token and after the very last.

    Long runs of an id in `folds` are one cell. A label is cut short past `longest` bytes.
    """
    index, stop = (0, len(encoding)) if tokens is None else (tokens.start, tokens.stop)
    covered = encoding.offset_before(index)
    while index < stop:
        for cell in _some_cells(encoding, index, stop, folds, longest):
            if cell.byte_start > covered:
                yield from _dropped(encoding, cell.tokens.start, covered, cell.byte_start, longest)
            yield cell
            index, covered = cell.tokens.stop, cell.byte_end
    if stop == len(encoding) and encoding.aligned and covered < len(encoding.source):
        yield from _dropped(encoding, stop, covered, len(encoding.source), longest)


def foldable_ids(vocabulary: Vocabulary) -> frozenset[int]:
    """Those that come in long runs: placeholders for pictures, padding and masked labels."""
    blanks = np.flatnonzero(vocabulary.kinds == Kind.BLANK.code).tolist()
    return (vocabulary.literal_ids | {IGNORED_ID}).difference(blanks)


def cell_start(encoding: Encoding, index: int, folds: Collection[int] = ()) -> int:
    """The first token of the cell that holds token `index`."""
    if index >= len(encoding):
        return len(encoding)
    if int(encoding.ids[index]) in folds:
        return index + 1 - _run_length(encoding.ids[index::-1])
    earliest = max(0, index - MOST_SHARING)
    return next(
        cell.tokens.start for cell in cells(encoding, range(earliest, index + 1)) if index in cell.tokens
    )


def as_pieces(encoding: Encoding, grouped: Iterable[Cell]) -> Iterator[Cell]:
    """The same cells with one for each token, labelled with its piece."""
    for cell in grouped:
        if cell.folded or not cell.tokens:
            yield cell
            continue
        for index in cell.tokens:
            look = cell.look if len(cell.tokens) == 1 else look_of(encoding, index)
            label = visible_piece(encoding.token(index).piece) or look.value
            span = int(encoding.starts[index]), int(encoding.ends[index])
            yield Cell(
                range(index, index + 1), *span, look, label, cell.ends_line and index == cell.tokens[-1]
            )


def _some_cells(
    encoding: Encoding, first: int, stop: int, folds: Collection[int], longest: int | None
) -> Iterator[Cell]:
    """The next few cells. Reading ahead into lists spares the cost of NumPy's scalars."""
    last = min(stop, first + READ_AHEAD + MOST_SHARING)
    ids, starts, ends = (
        column[first:last].tolist() for column in (encoding.ids, encoding.starts, encoding.ends)
    )
    looks = [LOOKS[code] for code in looks_of(encoding, first, last).tolist()]
    source, spellings = encoding.source, encoding.vocabulary.spellings
    head = 0
    while head < min(READ_AHEAD, len(ids)):
        tail = head + 1
        if ids[head] in folds and (run := _run_length(encoding.ids[first + head : stop])) >= SHORTEST_FOLD:
            tokens = range(first + head, first + head + run)
            label = f"{_own_label(encoding, tokens.start, looks[head])} × {run:,}"
            yield Cell(
                tokens, starts[head], int(encoding.ends[tokens[-1]]), looks[head], label, False, folded=True
            )
            head += run
            continue
        if looks[head] not in _SOLITARY and starts[head] < ends[head]:
            while (
                tail < len(ids)
                and tail - head < MOST_SHARING
                and looks[tail] not in _SOLITARY
                and starts[tail] == ends[tail - 1]
                and (starts[tail] == ends[tail] or _splits_grapheme(source, starts[head], starts[tail]))
            ):
                tail += 1
        tokens, byte_start, byte_end = range(first + head, first + tail), starts[head], ends[tail - 1]
        look = looks[head] if tail == head + 1 else _shared_look(looks[head:tail])
        if byte_start == byte_end or look in (Look.INVALID, Look.IGNORED):
            ends_line = not encoding.aligned and b"\n" in encoding.token(tokens.start).bytes
            yield Cell(
                tokens, byte_start, byte_end, look, _own_label(encoding, tokens.start, look), ends_line
            )
        else:
            spelled = b"".join([spellings[token_id] for token_id in ids[head:tail]])
            respelled = len(spelled) != byte_end - byte_start or not source.startswith(spelled, byte_start)
            label = visible_bytes(source, byte_start, byte_end, longest)
            ends_line = source.find(b"\n", byte_start, byte_end) >= 0
            yield Cell(tokens, byte_start, byte_end, look, label, ends_line, respelled)
        head = tail


def _own_label(encoding: Encoding, index: int, look: Look) -> str:
    token = encoding.token(index)
    if look is Look.TEXT or look is Look.BLANK:
        return visible_bytes(token.bytes)
    return visible_piece(token.piece) or look.value


def _shared_look(looks: list[Look]) -> Look:
    return next((look for look in (Look.UNKNOWN, Look.BYTE, Look.TEXT) if look in looks), looks[0])


def _splits_grapheme(source: bytes, cell_byte_start: int, byte_offset: int) -> bool:
    # No grapheme goes on with an ASCII character but CR LF, and those two are clearer apart.
    if source[byte_offset] < 0x80:
        return False
    if utf8.is_continuation(source[byte_offset]):
        return True
    before = source[max(cell_byte_start, byte_offset - GRAPHEME_CONTEXT_BYTES) : byte_offset]
    following = source[byte_offset : byte_offset + 4].decode(errors="ignore")[:1]
    return bool(_GRAPHEME.findall(before.decode(errors="replace") + following)[-1] != following)


def _run_length(ids: Ids) -> int:
    """How often the first id repeats, up to `LONGEST_FOLD`."""
    for count in (SHORTEST_FOLD, LONGEST_FOLD):
        if len(others := np.flatnonzero(ids[:count] != ids[0])):
            return int(others[0])
    return min(len(ids), LONGEST_FOLD)


def _dropped(
    encoding: Encoding, index: int, byte_start: int, byte_end: int, longest: int | None
) -> Iterator[Cell]:
    """A cell for each line of a dropped stretch, or one for all if it is long."""
    source, spans = encoding.source, [(byte_start, byte_end)]
    if longest is None or byte_end - byte_start <= longest:
        spans = [line.span() for line in _LINES.finditer(source, byte_start, byte_end)]
    for start, end in spans:
        label = visible_bytes(source, start, end, longest)
        divides = end - start <= 2 and source[start] in dividers(encoding)
        look = Look.BLANK if divides else Look.DROPPED
        yield Cell(range(index, index), start, end, look, label, source.find(b"\n", start, end) >= 0)
