"""A conversation as rows to edit: one for each text, picture and tool call. No edit touches another key."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from engine.chat.conversation import (
    ASSISTANT,
    REASONING_KEYS,
    Conversation,
    Message,
    Part,
    calls_of,
    is_picture,
    is_text,
    parts_of,
    text_part,
)
from engine.chat.pictures import address_of, picture_name


class Field(Enum):
    TEXT = "text"
    REASONING = "reasoning"
    PICTURE = "picture"
    CALL = "call"
    OTHER = "other"


Step = str | int


@dataclass(frozen=True)
class Row:
    message: int
    field: Field
    path: tuple[Step, ...]
    """The keys and indices that lead to its value within the message."""
    text: str
    name: str = ""
    """The function that is called."""

    @property
    def part(self) -> int | None:
        """Its index in list content."""
        match self.path:
            case "content", int(index), *_:
                return index
        return None


def rows_of(conversation: Conversation) -> list[Row]:
    return [row for index, message in enumerate(conversation.messages) for row in _rows(index, message)]


def with_text(conversation: Conversation, row: Row, text: str) -> Conversation:
    """Tool arguments become a string, as logs have them, so they may be broken JSON while being typed."""
    return _with_message(conversation, row.message, _put(conversation.messages[row.message], row.path, text))


def with_role(conversation: Conversation, index: int, role: str) -> Conversation:
    return _with_message(conversation, index, {**conversation.messages[index], "role": role})


def with_new_message(conversation: Conversation, index: int) -> Conversation:
    """An empty message at `index`, from whoever's turn it is."""
    before, after = conversation.messages[:index], conversation.messages[index:]
    role = ASSISTANT if before and before[-1]["role"] in ("user", "tool") else "user"
    return replace(conversation, messages=(*before, {"role": role, "content": ""}, *after))


def with_picture(conversation: Conversation, index: int, picture: Part) -> Conversation:
    """After the message's leading pictures and before its text, where models expect it."""
    message = conversation.messages[index]
    parts = parts_of(message) or [text_part("")]
    place = next((place for place, part in enumerate(parts) if not is_picture(part)), len(parts))
    return _with_message(
        conversation, index, {**message, "content": [*parts[:place], picture, *parts[place:]]}
    )


def with_reasoning(conversation: Conversation, index: int) -> Conversation:
    message = conversation.messages[index]
    if any(isinstance(message.get(key), str) for key in REASONING_KEYS):
        return conversation
    return _with_message(conversation, index, {**message, REASONING_KEYS[0]: ""})


def without(conversation: Conversation, row: Row) -> Conversation:
    """Without the row. A message's only row, or its whole content, takes the message with it."""
    messages, message = conversation.messages, dict(conversation.messages[row.message])
    if row.path == ("content",) or len(list(_rows(row.message, message))) == 1:
        return replace(conversation, messages=messages[: row.message] + messages[row.message + 1 :])
    key = str(row.path[0])
    if row.field is Field.REASONING:
        del message[key]
    elif kept := [item for index, item in enumerate(message.pop(key)) if index != row.path[1]]:
        is_plain = key == "content" and len(kept) == 1 and kept[0] == text_part(kept[0].get("text"))
        message[key] = kept[0]["text"] if is_plain else kept
    return _with_message(conversation, row.message, message)


def swapped(conversation: Conversation, first: int, second: int) -> Conversation:
    messages = list(conversation.messages)
    messages[first], messages[second] = messages[second], messages[first]
    return replace(conversation, messages=tuple(messages))


def _rows(index: int, message: Message) -> Iterator[Row]:
    if key := next((key for key in REASONING_KEYS if isinstance(message.get(key), str)), None):
        yield Row(index, Field.REASONING, (key,), message[key])
    content = message.get("content")
    if isinstance(content, dict):
        yield Row(index, Field.OTHER, ("content",), _as_text(content))
    elif content and isinstance(content, list):
        for place, part in enumerate(content):
            if is_picture(part):
                yield Row(index, Field.PICTURE, ("content", place), picture_name(address_of(part)))
            elif is_text(part):
                yield Row(index, Field.TEXT, ("content", place, "text"), part["text"])
            else:
                yield Row(index, Field.OTHER, ("content", place), _as_text(part))
    elif isinstance(content, str) or not message.get("tool_calls"):
        yield Row(index, Field.TEXT, ("content",), content or "")
    for place, (call, function) in enumerate(calls_of(message)):
        within = ("arguments",) if function is call else ("function", "arguments")
        path: tuple[Step, ...] = ("tool_calls", place, *within)
        yield Row(index, Field.CALL, path, _as_text(function.get("arguments", {})), str(function.get("name")))


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _put(container: Any, path: tuple[Step, ...], value: object) -> Any:
    copy = container.copy()
    copy[path[0]] = _put(container[path[0]], path[1:], value) if path[1:] else value
    return copy


def _with_message(conversation: Conversation, index: int, message: Message) -> Conversation:
    messages = conversation.messages
    return replace(conversation, messages=(*messages[:index], message, *messages[index + 1 :]))
