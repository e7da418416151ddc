"""Where each turn of a rendered chat begins and ends, and what of it the assistant writes."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.chat.conversation import ASSISTANT, Message, calls_of
from engine.chat.formats import Format, Request, Span, model_file, render_stock
from engine.chat.tracing import Fate, Passage, shared_start, stand_in
from engine.literals import any_of
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind


@dataclass(frozen=True)
class Marks:
    """What a format writes around the texts, as learned from a few tiny chats."""

    closing: bytes
    """After a user's text."""
    prompt: bytes
    """What the model is given just before it answers."""
    header: bytes
    """As much of `prompt` as stays before an earlier answer."""
    ending: bytes
    """After the last answer."""
    end_of_turn: int | None
    controls: re.Pattern[bytes]
    stops: re.Pattern[bytes]
    """The controls that can end an answer."""


@dataclass(frozen=True)
class Turn:
    byte_end: int
    """Each turn begins where the one before it ends."""
    answer: Span | None = None
    """What the assistant writes, from the end of the prompt to the end of the turn."""
    stop: Span | None = None
    """The control token that ends the answer."""
    calls: Passage | None = None


def learn_marks(format: Format, request: Request, tokenizer: Tokenizer) -> Marks:
    system, question, answer, further = (stand_in(number) for number in range(4))
    has_system = request.messages[0]["role"] == "system"
    asked: tuple[Message, ...] = (
        *([{"role": "system", "content": system}] if has_system else []),
        {"role": "user", "content": question},
    )
    answered = (*asked, {"role": ASSISTANT, "content": answer})
    bare = Request(asked, request.tools, request.variables)
    probes = (
        bare,
        replace(bare, generation_prompt=True),
        replace(bare, messages=answered),
        replace(bare, messages=(*answered, {"role": "user", "content": further})),
    )
    unprompted, prompted, finished, continued = (text or b"" for text in render_stock(format, probes))
    opener = _between(prompted, question)
    closing = shared_start(_between(unprompted, question), opener)
    # Some formats have no generation prompt: the user's turn itself ends in one.
    skipped = len(closing) if len(opener) > len(closing) else 0
    header = shared_start(opener[skipped:], _between(continued, question, answer)[skipped:])
    ending = _between(finished, answer)

    vocabulary = tokenizer.vocabulary
    ids = {
        vocabulary.spellings[token_id]: token_id
        for token_id in vocabulary.special_ids | vocabulary.added_ids
        if vocabulary.kinds[token_id] != Kind.BLANK.code
    }
    controls = any_of(frozenset(ids))
    first = controls.search(ending) or controls.search(_between(continued, answer, further))
    end_of_turn = ids[first[0]] if first else None
    stop_ids = {end_of_turn, tokenizer.pipeline.roles.get("EOS"), *generation_stops(tokenizer)}
    stops = any_of(frozenset(spelling for spelling, token_id in ids.items() if token_id in stop_ids))
    return Marks(closing, opener[skipped:], header, ending, end_of_turn, controls, stops)


def generation_stops(tokenizer: Tokenizer) -> list[int]:
    """The ids at which the model's generation_config.json stops."""
    stops = model_file(tokenizer, "generation_config.json").get("eos_token_id")
    return [stop for stop in (stops if isinstance(stops, list) else [stops]) if type(stop) is int]


def find_turns(request: Request, passages: Sequence[Passage], source: bytes, marks: Marks) -> list[Turn]:
    """One for each message."""
    bodies, limits = _bodies(len(request.messages), passages, len(source))
    with_content = {passage.message for passage in passages if passage.noun == "content"}
    turns: list[Turn] = []
    text_end = turn_end = 0
    for index, (message, body, limit) in enumerate(zip(request.messages, bodies, limits, strict=True)):
        is_dropped = index in with_content and not message.get("tool_calls")
        if not body and (is_dropped or message["role"] != ASSISTANT):
            turns.append(Turn(turn_end))
            continue
        if message["role"] == ASSISTANT:
            turn = _answer(message, index, body, source, (text_end, limit), turn_end, marks)
            text_end = turn.answer[1] if turn.answer else text_end
        else:
            assert body
            turn, text_end = Turn(_closing_end(source, body[1], limit, marks)), body[1]
        turn_end = max(turn_end, turn.byte_end)
        turns.append(replace(turn, byte_end=turn_end))
    return [*turns[:-1], replace(turns[-1], byte_end=len(source))]


def _bodies(count: int, passages: Sequence[Passage], size: int) -> tuple[list[Span | None], list[int]]:
    """The stretch that holds each message's texts, and where the next one begins.

    A text that was moved into a later turn, as a system prompt may be, is left out.
    """
    spans: list[list[Span]] = [[] for _ in range(count)]
    for passage in passages:
        spans[passage.message] += passage.spans
    bodies: list[Span | None] = [None] * count
    limits, limit = [size] * count, size
    for index in reversed(range(count)):
        limits[index] = limit
        if own := [span for span in spans[index] if span[1] <= limit]:
            limit = min(own)[0]
            bodies[index] = limit, max(own)[1]
    return bodies, limits


def _closing_end(source: bytes, text_end: int, limit: int, marks: Marks) -> int:
    if marks.closing and (found := source.find(marks.closing, text_end, limit)) >= 0:
        return found + len(marks.closing)
    control = marks.controls.search(source, text_end, limit) if marks.closing else None
    return control.end() if control else text_end


def _answer(
    message: Message, index: int, body: Span | None, source: bytes, room: Span, turn_start: int, marks: Marks
) -> Turn:
    """`room` reaches from the text before this message to the text after it."""
    floor, limit = room
    ceiling = body[0] if body else limit
    found = (source.rfind if body else source.find)(marks.header, floor, ceiling) if marks.header else -1
    if found >= 0:
        start = found + len(shared_start(marks.prompt, source[found:ceiling]))
    else:
        start = min(turn_start, ceiling)

    calls = None
    if message.get("tool_calls"):
        spans = tuple(_call_spans(message, source, start, limit, marks))
        calls = Passage(index, "tool calls", "", spans, Fate.KEPT if spans else Fate.DROPPED)
    text_ends = [span[1] for span in (body, *(calls.spans if calls else ())) if span]
    if found < 0 and not text_ends:
        return Turn(turn_start, calls=calls)

    text_end = max(text_ends, default=start)
    if stop := marks.stops.search(source, text_end, limit) or marks.controls.search(source, text_end, limit):
        trailing = marks.ending.partition(stop[0])[2]
        turn_end = stop.end() + len(trailing) * source.startswith(trailing, stop.end(), limit)
        return Turn(turn_end, (start, stop.end()), stop.span(), calls)
    end = text_end + len(shared_start(marks.ending, source[text_end:limit]))
    return Turn(end, (start, end), None, calls)


def _call_spans(message: Message, source: bytes, start: int, limit: int, marks: Marks) -> Iterator[Span]:
    """The names, ids and arguments of the calls, in whatever order and syntax the format writes them."""
    cursor = start
    for call, function in calls_of(message):
        arguments = function.get("arguments")
        name, call_id = (
            _find_word(word, source, cursor, limit) for word in (function.get("name"), call.get("id"))
        )
        if not (named := name or call_id):
            continue
        spans = [span for span in (name, call_id) if span]
        if whole := _find_value(arguments, source, named[1], limit):
            spans.append(whole)
        elif isinstance(arguments, dict):
            after = named[1]
            for item in (item for pair in arguments.items() for item in pair):
                if span := _find_word(item, source, after, limit) or _find_value(item, source, after, limit):
                    spans.append(span)
                    after = span[1]
        # What lies past the end of the turn belongs to a result, or to a later call.
        stop = marks.stops.search(source, whole[1] if whole else named[1], limit)
        own = [span for span in spans if not stop or span[1] <= stop.start()]
        yield from own
        cursor = whole[1] if whole else named[1]


def _find_word(word: object, source: bytes, start: int, limit: int) -> Span | None:
    if not isinstance(word, str) or not word:
        return None
    spelling = word.encode(errors="replace")
    while (found := source.find(spelling, start, limit)) >= 0:
        end = found + len(spelling)
        if not any(
            edge.isalnum() or edge == b"_" for edge in (source[found - 1 : found], source[end : end + 1])
        ):
            return found, end
        start = end
    return None


def _find_value(value: object, source: bytes, start: int, limit: int) -> Span | None:
    spellings = (
        json.dumps(value, ensure_ascii=False),
        json.dumps(value, ensure_ascii=False, separators=(",", ":")),
        str(value),
    )
    found = (
        (at, at + len(spelling))
        for spelling in (text.encode(errors="replace") for text in spellings)
        if spelling and (at := source.find(spelling, start, limit)) >= 0
    )
    return min(found, default=None)


def _between(text: bytes, first: str, second: str | None = None) -> bytes:
    rest = text.partition(first.encode())[2]
    return rest.partition(second.encode())[0] if second else rest
