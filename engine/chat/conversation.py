"""A conversation in OpenAI's shape, which is the one that templates read."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Message = Mapping[str, Any]
"""JSON as it was written, since a template may read any key."""
Part = Mapping[str, Any]

ASSISTANT = "assistant"
ROLES = ("system", "user", ASSISTANT, "tool", "developer")
REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")


@dataclass(frozen=True)
class Conversation:
    messages: tuple[Message, ...]
    tools: tuple[Mapping[str, Any], ...] = ()
    variables: Mapping[str, Any] = field(default_factory=dict)
    """What the record itself passes to the template."""
    folder: Path | None = None
    """What the paths of pictures are relative to."""
    caveat: str = ""
    """What the user must be told about how its file was read."""

    def as_json(self) -> str:
        record = {"messages": self.messages, "tools": self.tools, "chat_template_kwargs": self.variables}
        filled = {key: value for key, value in record.items() if value or key == "messages"}
        return json.dumps(filled, indent=2, ensure_ascii=False)


SAMPLE = Conversation(
    (
        {"role": "user", "content": "What is the capital of France?"},
        {"role": ASSISTANT, "content": "Paris."},
        {"role": "user", "content": "And of Japan?"},
        {"role": ASSISTANT, "content": "Tokyo (東京)."},
    )
)


def parts_of(message: Message) -> list[Part]:
    """The content as a list, however it was written."""
    content = message.get("content")
    if isinstance(content, list):
        return content
    return [text_part(content)] if isinstance(content, str) else []


def text_part(text: str) -> Part:
    return {"type": "text", "text": text}


def is_text(part: Part) -> bool:
    return isinstance(part.get("text"), str)


def is_picture(part: Part) -> bool:
    return part.get("type") in ("image", "image_url") or "image" in part or "image_url" in part


def text_of(message: Message) -> str:
    """Text parts are joined as servers join them."""
    return "\n".join(part["text"] for part in parts_of(message) if is_text(part))


def calls_of(message: Message) -> Iterator[tuple[Mapping[str, Any], Mapping[str, Any]]]:
    """Each tool call with its function. Some logs have no level between the two."""
    for call in message.get("tool_calls") or ():
        yield call, call["function"] if isinstance(call.get("function"), dict) else call


def as_served(message: Message) -> Message:
    """As a template gets it: transformers drops null values, and servers parse tool arguments."""
    served = {key: value for key, value in message.items() if value is not None}
    if served.get("tool_calls"):
        served["tool_calls"] = [
            _parsed(call) if function is call else {**call, "function": _parsed(function)}
            for call, function in calls_of(message)
        ]
    if isinstance(served.get("content"), list):
        served["content"] = [{"type": "image"} if is_picture(part) else part for part in served["content"]]
    return served


def with_string_content(message: Message) -> Message:
    """As servers pass it to a template that takes neither a list nor null."""
    return message if isinstance(message.get("content"), dict) else {**message, "content": text_of(message)}


def _parsed(function: Mapping[str, Any]) -> Mapping[str, Any]:
    arguments = function.get("arguments")
    if not isinstance(arguments, str):
        return function
    try:
        return {**function, "arguments": json.loads(arguments or "{}")}
    except (ValueError, RecursionError):
        # A model's broken call is worth seeing as it stands.
        return function
