"""Where each message's text went in a rendered chat.

Searching for the text would find "user" in a header. So the chat is rendered once more with a stand-in
for each text. That skeleton shows what the template writes itself, and is laid over the real rendering.
It stays the same while the user types, so it is seldom rendered.
"""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from engine import jobs, utf8
from engine.chat.conversation import REASONING_KEYS, Message, is_text
from engine.chat.formats import Format, render_stock
from engine.chat.rendering import Request, Span

STAND_IN = re.compile(rb"(?:[Zz][Qq])?7305(\d{7})5037")
STRUCTURE = re.compile(r"(</?(?:think|tool_response)>)")
"""Templates look for these inside a text, so the skeleton keeps them."""
ANCHOR_BYTES = 16
NEVER_WRITTEN = b"\xff"


class Fate(Enum):
    KEPT = auto()
    TRIMMED = auto()
    REWRITTEN = auto()
    CUT = auto()
    DROPPED = auto()


@dataclass(frozen=True)
class Passage:
    """One string of a message, and what became of it."""

    message: int
    noun: str
    text: str
    spans: tuple[Span, ...] = ()
    fate: Fate = Fate.DROPPED


class Anchor(NamedTuple):
    """A stretch that the template writes itself, by its byte offsets."""

    skeleton_start: int
    chat_start: int
    length: int


@dataclass(frozen=True)
class Trace:
    passages: Sequence[Passage]
    skeleton: Request
    skeleton_source: bytes | None
    anchors: Sequence[Anchor]

    def in_chat(self, skeleton_offset: int) -> int:
        """The chat's byte offset for one of the skeleton. Within a stand-in, where its text begins."""
        index = bisect_right(self.anchors, skeleton_offset, key=lambda anchor: anchor.skeleton_start) - 1
        skeleton_start, chat_start, length = self.anchors[index] if index >= 0 else (0, 0, 0)
        return chat_start + min(skeleton_offset - skeleton_start, length)


def stand_in(number: int, *, as_json: bool = False) -> str:
    """Some formats parse a tool's result if they can, so JSON is stood in for by JSON."""
    return f"{'' if as_json else 'Zq'}7305{number:07}5037"


def shared_start(first: bytes, second: bytes) -> bytes:
    return first[: utf8.shared_length(first, second)]


def trace(format: Format, request: Request, source: bytes) -> Trace:
    slots = _Slots()
    messages = tuple(slots.hollow(message, index) for index, message in enumerate(request.messages))
    skeleton = replace(request, messages=messages)
    (skeleton_source,) = render_stock(format, [skeleton])
    # A template that refuses the stand-ins leaves only the search for each text in turn.
    searched = NEVER_WRITTEN.join([b"", *(stand_in(n).encode() for n in range(len(slots.texts))), b""])
    fills, anchors = _overlay(searched if skeleton_source is None else skeleton_source, source, slots.texts)
    passages = [_settled(passage, [fills[slot] for slot in own], source) for passage, own in slots.passages]
    return Trace(passages, skeleton, skeleton_source, anchors)


class _Slots:
    """Hands out stand-ins, and remembers what each stands for."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.passages: list[tuple[Passage, range]] = []

    def hollow(self, message: Message, index: int) -> Message:
        hollow: dict[str, Any] = dict(message)
        if keys := [key for key in REASONING_KEYS if isinstance(message.get(key), str)]:
            hollow |= dict.fromkeys(keys, self._replace(Passage(index, "reasoning", message[keys[0]])))
        content = message.get("content")
        if isinstance(content, str):
            as_json = message["role"] == "tool" and _json_value(content) is not None
            hollow["content"] = self._replace(Passage(index, "content", content), as_json)
        elif isinstance(content, list):
            hollow["content"] = [
                {**part, "text": self._replace(Passage(index, "content", part["text"]))}
                if is_text(part)
                else part
                for part in content
            ]
        return hollow

    def _replace(self, passage: Passage, as_json: bool = False) -> str:
        first, pieces = len(self.texts), STRUCTURE.split(passage.text)
        if as_json or not any(pieces[::2]):
            pieces = [passage.text]
        for index in range(0, len(pieces), 2):
            if pieces[index]:
                self.texts.append(pieces[index])
                pieces[index] = stand_in(len(self.texts) - 1, as_json=as_json)
        if len(self.texts) > first:
            self.passages.append((passage, range(first, len(self.texts))))
        return "".join(pieces)


Fill = tuple[Span, Fate]


def _overlay(
    skeleton: bytes, source: bytes, texts: Sequence[str]
) -> tuple[dict[int, list[Fill]], list[Anchor]]:
    """What fills each slot, and the anchors. Where the template's own text differs, a search recovers."""
    matches = [match for match in STAND_IN.finditer(skeleton) if int(match[1]) < len(texts)]
    starts = [0, *(match.end() for match in matches)]
    ends = [*(match.start() for match in matches), len(skeleton)]
    literals = [skeleton[start:end] for start, end in zip(starts, ends, strict=True)]
    fills: dict[int, list[Fill]] = defaultdict(list)
    anchors, cursor = [], 0
    for index, literal in enumerate(literals):
        jobs.checkpoint()
        in_step = source.startswith(literal, cursor)
        anchors.append(Anchor(starts[index], cursor, len(literal) if in_step else 0))
        if index == len(matches):
            break
        slot = int(matches[index][1])
        start = cursor + len(literal) if in_step else _recover(source, cursor, literal, texts[slot])
        if start is not None and (fill := _fill(source, start, texts[slot], literals[index + 1])):
            fills[slot].append(fill)
            cursor = fill[0][1]
        elif start is not None:
            cursor = start
    return fills, anchors


def _recover(source: bytes, cursor: int, literal: bytes, text: str) -> int | None:
    for lead in (literal[-ANCHOR_BYTES:], b""):
        for spelling in (*_spellings(text), spelled(text.strip())):
            if spelling and (found := source.find(lead + spelling, cursor)) >= 0:
                return found + len(lead)
    return None


def _fill(source: bytes, start: int, text: str, following: bytes) -> Fill | None:
    """The text's span from `start`, given what the template writes next."""
    whole = [start + len(spelling) for spelling in _spellings(text) if source.startswith(spelling, start)]
    if confirmed := [end for end in whole if source.startswith(following, end)]:
        return (start, confirmed[0]), Fate.KEPT
    core, latest = spelled(text.strip()), start + len(spelled(text))
    if (found := source.find(core, start, latest)) >= 0:
        end = source.find(following, found + len(core), latest + len(following))
        if end >= 0 or not whole:
            return (start, max(end, found + len(core))), Fate.TRIMMED
    if whole:
        return (start, whole[0]), Fate.KEPT
    if not following or (end := source.find(following, start)) <= start:
        return None
    # Writing the same JSON with other spacing loses nothing.
    value = _json_value(text)
    is_same = value is not None and value == _json_value(source[start:end].decode(errors="replace"))
    return (start, end), Fate.KEPT if is_same else Fate.REWRITTEN


def _settled(passage: Passage, fills: Sequence[list[Fill]], source: bytes) -> Passage:
    """The passage with the spans and the fate of all its slots together."""
    spans = tuple(span for slot in fills for span, _ in slot)
    if not spans:
        return passage
    if STRUCTURE.search(passage.text):
        # The tags are the message's own if the whole text stands there, even where the template remade it.
        whole = spelled(passage.text)
        found = source.find(whole, max(0, spans[-1][1] - len(whole)), spans[0][0] + len(whole))
        if found >= 0 and all(fills):
            return replace(passage, spans=((found, found + len(whole)),), fate=Fate.KEPT)
    fates = [fate for slot in fills for _, fate in slot] if all(fills) else [Fate.CUT]
    return replace(passage, spans=spans, fate=max(fates, key=lambda fate: fate.value))


def _spellings(text: str) -> Iterator[bytes]:
    yield spelled(text)
    yield spelled(json.dumps(text, ensure_ascii=False)[1:-1])


def spelled(text: str) -> bytes:
    """Text that the template drops may hold a lone surrogate."""
    return text.encode(errors="replace")


def _json_value(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
