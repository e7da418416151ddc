"""JSON Lines, and the same records as one array or spread over several lines each."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

# On short records the standard parser takes longer than tokenizing them.
from pydantic_core import from_json

from engine import utf8
from engine.corpus.formats.lines import filled_lines
from engine.corpus.source import MAX_RECORD_BYTES, NOT_UTF8, Rows, Source

ONE_RECORD_A_LINE = re.compile(rb"\s*(\[[^\r\n]*\][ \t]*[\r\n]\s*[\[{]|[^\[{\s]|\{[ \t]*[^\s])")
ARRAY_OF_RECORDS = re.compile(rb'\A\s*\[(?!\s*\{(?:[^{}]*"role"\s*:|\s*"from"\s*:[^{}]*"value"\s*:))')
"""The opening bracket, unless the array is the messages of one chat."""
BETWEEN_RECORDS = re.compile(r"[\s,\]]*")
HALF_A_CHARACTER = re.compile(rb"\\ud[89a-f]", re.IGNORECASE)


def rows(source: Source) -> Iterator[Rows]:
    passages = source.passages(guess=False)
    first = next(passages, b"")
    if ONE_RECORD_A_LINE.match(first):
        yield from _lines(source, chain([first], passages))
    else:
        unopened = ARRAY_OF_RECORDS.sub(lambda opening: opening[0][:-1], first)
        yield from _document(source, chain([unopened], passages))


def _lines(source: Source, passages: Iterable[bytes]) -> Iterator[Rows]:
    for block in filled_lines(source, passages):
        try:
            parsed = Rows(block.lines, list(map(from_json, block.records)))
        except ValueError:
            parsed = _one_by_one(source, block)
        yield parsed


def _one_by_one(source: Source, block: Rows) -> Rows:
    lines, records = [], []
    for line, spelled in zip(block.lines, block.records, strict=True):
        try:
            records.append(from_json(spelled))
            lines.append(line)
        except ValueError as error:
            source.complain(line, _fault(spelled, error))
    return Rows(lines, records)


def _fault(spelled: bytes, error: ValueError) -> str:
    if utf8.first_invalid_byte(spelled) is not None:
        return NOT_UTF8
    if HALF_A_CHARACTER.search(spelled) and re.search("hex escape|surrogate", str(error)):
        return f"The line holds {utf8.LONE_SURROGATE}."
    return f"The line is not JSON: {str(error).replace(' line 1 ', ' ')}."


def _document(source: Source, passages: Iterable[bytes]) -> Iterator[Rows]:
    """There is no telling where the record after a damaged one begins, so that ends the file."""
    decode = json.JSONDecoder().raw_decode
    text, line = "", 1
    for passage in chain(passages, [None]):
        text += (passage or b"").decode(errors="surrogateescape")
        lines, records, char_start = [], [], 0
        while True:
            gap = BETWEEN_RECORDS.match(text, char_start)
            assert gap
            line, char_start = line + gap[0].count("\n"), gap.end()
            try:
                record, char_end = decode(text, char_start)
            except (ValueError, RecursionError) as error:
                fault = getattr(error, "msg", "Nested too deeply, or a number is too long")
                break
            lines.append(line)
            records.append(record)
            line, char_start = line + text.count("\n", char_start, char_end), char_end
        yield Rows(lines, records)
        text = text[char_start:]
        if text and (passage is None or len(text) > MAX_RECORD_BYTES):
            source.complain(
                line,
                f"The record is over {MAX_RECORD_BYTES // 10**6} MB or is not JSON ({fault}). "
                "The rest of the file is not counted.",
            )
            return
