"""Where each turn of a rendered chat begins and ends, and what of it the assistant writes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine import utf8
from engine.chat.calls import call_spans
from engine.chat.conversation import ASSISTANT, Message
from engine.chat.marks import Marks, shared_markup
from engine.chat.rendering import Request, Span
from engine.chat.tracing import Fate, Passage


@dataclass(frozen=True)
class Turn:
    byte_end: int
    """Each turn begins where the one before it ends."""
    answer: Span | None = None
    """What the assistant writes, from the end of the prompt to the end of the turn."""
    stop: Span | None = None
    """The control token that ends the answer."""
    calls: Passage | None = None


def find_turns(request: Request, passages: Sequence[Passage], source: bytes, marks: Marks) -> list[Turn]:
    """One for each message."""
    bodies, limits = _bodies(len(request.messages), passages, len(source))
    with_content = {passage.message for passage in passages if passage.noun == "content"}
    turns: list[Turn] = []
    text_end = turn_end = 0
    for index, (message, body, limit) in enumerate(zip(request.messages, bodies, limits, strict=True)):
        is_blank = index not in with_content
        if message["role"] == ASSISTANT and (body or is_blank or message.get("tool_calls")):
            turn = _answer(message, index, body, source, (text_end, limit), turn_end, marks)
            text_end = turn.answer[1] if turn.answer else text_end
        elif body:
            turn, text_end = Turn(_closing_end(source, body[1], limit, marks)), body[1]
        elif is_blank and (found := source.find(marks.opening + marks.closing, text_end, limit)) >= 0:
            text_end = found + len(marks.opening)
            turn = Turn(text_end + len(marks.closing))
        else:
            turn = Turn(turn_end)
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
        start = found + len(shared_markup(marks.prompt, source[found:ceiling]))
    else:
        # After a tool's result some formats write no header, and then the text follows the result's markup.
        closers = marks.controls.finditer(source, turn_start, ceiling) if body else ()
        start = max((closer.end() for closer in closers), default=min(turn_start, ceiling))

    calls = None
    if message.get("tool_calls"):
        spans = tuple(call_spans(message, source, (start, limit), marks))
        calls = Passage(index, "tool calls", "", spans, Fate.KEPT if spans else Fate.DROPPED)
    text_ends = [span[1] for span in (body, *(calls.spans if calls else ())) if span]
    if found < 0 and not text_ends:
        return Turn(turn_start, calls=calls)

    text_end = max(text_ends, default=start)
    if stop := marks.stops.search(source, text_end, limit) or marks.controls.search(source, text_end, limit):
        trailing = marks.ending.partition(stop[0])[2]
        turn_end = stop.end() + len(trailing) * source.startswith(trailing, stop.end(), limit)
        return Turn(turn_end, (start, stop.end()), stop.span(), calls)
    if calls and calls.spans:
        text_end = max(text_end, source.find(marks.ending, text_end, limit))
    end = text_end + utf8.shared_length(marks.ending, source[text_end:limit])
    return Turn(end, (start, end), None, calls)
