"""A file of any layout as batches of texts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from engine import utf8
from engine.chat import Conversation, parse_record
from engine.chat.conversation import text_of
from engine.corpus.batches import Batch, before_the_text
from engine.corpus.fields import Keys, is_chat, values_at
from engine.corpus.files import Layout
from engine.corpus.formats import csv, json, lines, parquet
from engine.corpus.source import NOT_UTF8, Rows, Source
from engine.errors import Cancelled, InspectorError

READERS = {
    Layout.TEXT: lines.rows,
    Layout.JSON: json.rows,
    Layout.CSV: csv.rows,
    Layout.PARQUET: parquet.rows,
}
JSON_NAMES = {dict: "an object", list: "a list", int: "a number", float: "a number", bool: "true or false"}


def read_batches(source: Source, file: int) -> Iterator[Batch]:
    """What is wrong with the file goes to `source.problems`. All that was read before it stands."""
    try:
        if source.file.layout is Layout.TEXT and not source.method.by_line:
            yield from _passages(source, file)
            return
        first = 0
        for rows in READERS[source.file.layout](source):
            if rows.records:
                yield from _batches(source, file, rows, range(first, first + len(rows.records)))
                first += len(rows.records)
    except Cancelled:
        raise
    except InspectorError as error:
        source.complain(None, str(error))


def _passages(source: Source, file: int) -> Iterator[Batch]:
    passage = empty = before_the_text(file)
    for text in source.passages():
        if (stray := utf8.first_invalid_byte(text)) is not None:
            line = passage.followed_by(text).place_at(stray).line
            source.complain(line, f"{NOT_UTF8} U+FFFD is counted for each stray byte.")
            text = text.decode(errors="replace").encode()
        yield (passage := passage.followed_by(text))
    if passage is empty:
        yield empty


def _batches(source: Source, file: int, rows: Rows, positions: range) -> Iterator[Batch]:
    fields = source.choose_fields(rows.records)
    values = values_at(rows.records, fields.text)
    languages = values_at(rows.records, fields.language) if fields.language else None
    chats: dict[int, Conversation] = {}
    try:
        texts, kept = list(map(str.encode, values)), list(range(len(values)))
    except (TypeError, UnicodeEncodeError):
        texts, kept = [b""] * len(values), []
        for index, value in enumerate(values):
            try:
                if is_chat(value):
                    chats[index] = _conversation(source, rows.records[index], fields.text, value)
                    value = "\n".join(map(text_of, chats[index].messages))
                texts[index] = _as_text(value, fields.name)
                kept.append(index)
            except InspectorError as error:
                source.complain(rows.lines[index], str(error))

    batch = Batch(file, texts, positions, rows.lines)
    if languages is None and not chats:
        if kept:
            yield batch.only(kept)
        return
    groups: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for index in kept:
        language = languages[index] if languages else None
        groups[language if isinstance(language, str) else "", index in chats].append(index)
    for (language, are_chats), indices in groups.items():
        conversations = [chats[index] for index in indices] if are_chats else ()
        yield replace(batch.only(indices), chats=conversations, language=language)


def _conversation(source: Source, record: Any, keys: Keys, messages: list[Any]) -> Conversation:
    """Tools, a system prompt and pictures stand beside the messages."""
    beside = values_at([record], keys[:-1])[0] if keys else {}
    return parse_record({**beside, "body": None, "messages": messages}, source.file.path.parent)


def _as_text(value: object, name: str) -> bytes:
    if isinstance(value, str):
        try:
            return value.encode()
        except UnicodeEncodeError as error:
            is_stray_byte = "\udc80" <= value[error.start] <= "\udcff"
            message = NOT_UTF8 if is_stray_byte else f"The record holds {utf8.LONE_SURROGATE}."
            raise InspectorError(message) from None
    if isinstance(value, bytes):
        if utf8.first_invalid_byte(value) is not None:
            raise InspectorError(NOT_UTF8)
        return value
    if value is None:
        raise InspectorError(f"The record has no {name!r}." if name else "The record is null.")
    what = f"The field {name!r}" if name else "The record"
    raise InspectorError(f"{what} is {JSON_NAMES.get(type(value), 'something else')}, not text or messages.")
