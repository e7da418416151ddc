"""Where a message's tool calls stand in a rendered chat, in whatever order and syntax they are written."""

import json
from collections.abc import Iterator

from engine.chat.conversation import Message, calls_of
from engine.chat.marks import Marks
from engine.chat.rendering import Span
from engine.chat.tracing import spelled

JSON_STYLES = ((False, (", ", ": ")), (False, (",", ":")), (True, (", ", ": ")))


def call_spans(message: Message, source: bytes, room: Span, marks: Marks) -> Iterator[Span]:
    """Of their names, ids and arguments. `room` reaches from the answer's start to the next text."""
    cursor, limit = room
    for call, function in calls_of(message):
        words = (_find_word(word, source, cursor, limit) for word in (function.get("name"), call.get("id")))
        if not (labels := sorted(filter(None, words))):
            continue
        arguments = list(_argument_spans(function.get("arguments"), source, labels[0][1], limit))
        # A name past the end of the turn, with no arguments, only heads the result.
        if not arguments and marks.stops.search(source, cursor, labels[0][0]):
            continue
        cursor = (arguments or labels[:1])[-1][1]
        # The call's result may repeat its name or id.
        stop = marks.stops.search(source, cursor, limit)
        yield from (span for span in (*labels, *arguments) if not stop or span[1] <= stop.start())


def _argument_spans(arguments: object, source: bytes, start: int, limit: int) -> Iterator[Span]:
    """Written as one value, or else key by key."""
    if whole := _find_value(arguments, source, start, limit):
        yield whole
    elif isinstance(arguments, dict):
        for item in (item for pair in arguments.items() for item in pair):
            if span := _find_word(item, source, start, limit) or _find_value(item, source, start, limit):
                yield span
                start = span[1]


def _find_word(word: object, source: bytes, start: int, limit: int) -> Span | None:
    if not isinstance(word, str) or not word:
        return None
    while (found := source.find(spelled(word), start, limit)) >= 0:
        start = found + len(spelled(word))
        neighbours = source[found - 1 : found], source[start : start + 1]
        if not any(byte.isalnum() or byte == b"_" for byte in neighbours):
            return found, start
    return None


def _find_value(value: object, source: bytes, start: int, limit: int) -> Span | None:
    texts = (json.dumps(value, ensure_ascii=escaped, separators=pair) for escaped, pair in JSON_STYLES)
    spellings = filter(None, map(spelled, (*texts, str(value))))
    places = ((source.find(spelling, start, limit), len(spelling)) for spelling in spellings)
    return min(((found, found + length) for found, length in places if found >= 0), default=None)
