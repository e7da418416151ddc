"""One record of a log or a data set, in OpenAI's or ShareGPT's shape, as a `Conversation`."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from engine.chat.conversation import ASSISTANT, Conversation, Message, Part, parts_of, text_part
from engine.errors import InspectorError

MAX_MESSAGES = 10_000
MAX_NESTING = 64
MESSAGE_KEYS = ("messages", "conversations", "conversation")
SHAREGPT_ROLES = {
    "human": "user",
    "gpt": ASSISTANT,
    "chatgpt": ASSISTANT,
    "bard": ASSISTANT,
    "bing": ASSISTANT,
    "model": ASSISTANT,
    "function_call": ASSISTANT,
    "observation": "tool",
    "function_response": "tool",
}
PICTURE_TAG = "<image>"
ASSIGNMENT = re.compile(r"(\w+)\s*=\s*('[^']*'|[^\s,]+)")
SLIPS = {
    ("```",): "remove the Markdown fence",
    ("//", "/*", "#"): "JSON has no comments",
    ("'", "None", "True", "False"): "this is Python's spelling, so print it with json.dumps",
}
"""What is wrong, by the text at which JSON breaks."""
PYTHON_WORDS = {"True": True, "False": False, "None": None}
SHAPES = (
    'A chat is a list of messages such as {"role": "user", "content": "Hi"}, an object with "messages", '
    'or ShareGPT\'s "conversations".'
)


class JsonError(InspectorError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


def parse_json(text: str, name: str, first_line: int = 1) -> Any:
    """Messages call the text `name`."""
    with json_errors(name, first_line):
        return json.loads(text)


@contextmanager
def json_errors(name: str, first_line: int = 1) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        place = f"line {line:,}, column {error.colno:,}"
        raise JsonError(f"{name} is not valid JSON at {place}: {_cause(error)}.", line) from None
    except RecursionError:
        raise InspectorError(f"{name} is nested more than {MAX_NESTING} levels deep.") from None
    except ValueError:
        raise InspectorError(f"{name} holds a number with thousands of digits. Put it in quotes.") from None


def is_record(value: object) -> bool:
    messages = _message_list(value)
    return bool(messages) and isinstance(messages, list) and is_message(messages[0])


def parse_record(value: Any, folder: Path | None = None) -> Conversation:
    """`value` is decoded JSON. The paths of its pictures are relative to `folder`."""
    entries = _message_list(value)
    if not isinstance(entries, list):
        keys = f" Its keys: {', '.join(list(value)[:8])}." if isinstance(value, dict) and value else ""
        raise InspectorError(f"This record holds no messages.{keys} {SHAPES}")
    if len(entries) > MAX_MESSAGES:
        raise InspectorError(f"This chat has {len(entries):,} messages. The limit is {MAX_MESSAGES:,}.")
    _limit_nesting(value)
    record = _body(value) if isinstance(value, dict) else {}
    messages = [_message(entry, number) for number, entry in enumerate(entries, 1)]
    if isinstance(system := record.get("system"), str) and system:
        messages.insert(0, {"role": "system", "content": system})
    pictures = record.get("images") or record.get("image") or []
    unplaced = iter(pictures if isinstance(pictures, list) else [pictures])
    return Conversation(
        tuple(_with_pictures(message, unplaced) if pictures else message for message in messages),
        parse_tools(record.get("tools")),
        parse_variables(record.get("chat_template_kwargs")),
        folder,
    )


def parse_tools(value: object) -> tuple[Mapping[str, Any], ...]:
    """Data sets often keep the list as a string of JSON."""
    tools: Any = parse_json(value.strip() or "[]", '"tools"') if isinstance(value, str) else value or []
    if isinstance(tools, dict):
        tools = tools.get("tools", [tools])
    if not _is_objects(tools):
        raise InspectorError('"tools" must be a list of objects, each the JSON schema of a function.')
    _limit_nesting(tools)
    return tuple(tools)


def parse_variables(value: object) -> Mapping[str, Any]:
    """An object, its JSON, or a line such as `enable_thinking=false date_string="1 May 2025"`."""
    if isinstance(value, str):
        is_json = value.lstrip().startswith("{")
        value = parse_json(value, "The list of variables") if is_json else dict(_assignments(value))
    if not isinstance(variables := value or {}, dict):
        raise InspectorError('The variables must be one object, such as {"enable_thinking": false}.')
    _limit_nesting(variables)
    return variables


def parse_value(text: str) -> Any:
    """JSON, with Python's words too. Anything else is the string itself."""
    with suppress(ValueError, RecursionError):
        return PYTHON_WORDS[text] if text in PYTHON_WORDS else json.loads(text)
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == "'" else text


def _cause(error: json.JSONDecodeError) -> str:
    before = error.doc[max(0, error.pos - 200) : error.pos].rstrip()
    rest = error.doc[error.pos : error.pos + 8]
    if before.endswith(",") and rest.startswith(("]", "}")):
        return "the comma before this bracket must go"
    return next(
        (cause for start, cause in SLIPS.items() if rest.startswith(start)), error.msg.removesuffix(" at")
    )


def _assignments(line: str) -> Iterator[tuple[str, Any]]:
    rest = line.strip()
    while rest:
        if not (assignment := ASSIGNMENT.match(rest)):
            raise InspectorError(
                f"Write variables as NAME=VALUE, such as enable_thinking=false, not {rest!r}."
            )
        end = assignment.end()
        if assignment[2].startswith(('"', "[", "{")):
            with json_errors(f"The value of {assignment[1]}"):
                _, end = json.JSONDecoder().raw_decode(rest, assignment.start(2))
        yield assignment[1], parse_value(rest[assignment.start(2) : end])
        rest = rest[end:].lstrip(", ")


def _body(record: dict[str, Any]) -> dict[str, Any]:
    """OpenAI's batch files wrap each request."""
    return record["body"] if isinstance(record.get("body"), dict) else record


def _message_list(value: object) -> Any:
    if not isinstance(value, dict):
        return value
    return next((_body(value)[key] for key in MESSAGE_KEYS if _body(value).get(key) is not None), None)


def is_message(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("role") or entry.get("from"), str)


def _is_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(entry, dict) for entry in value)


def _message(entry: Any, number: int) -> Message:
    if not is_message(entry):
        raise InspectorError(f'Message {number} has no "role". {SHAPES}')
    message = entry if entry.get("role") else _from_sharegpt(entry)
    content = message.get("content")
    if isinstance(content, list):
        if not all(isinstance(part, str | dict) for part in content):
            raise InspectorError(f"The content of message {number} must list strings or objects.")
        message = {**message, "content": [text_part(p) if isinstance(p, str) else p for p in content]}
    elif not isinstance(content, str | dict | None):
        raise InspectorError(f"The content of message {number} is {json.dumps(content)}. Put it in quotes.")
    if message.get("tool_calls") is not None and not _is_objects(message["tool_calls"]):
        raise InspectorError(f'"tool_calls" in message {number} must be a list of objects.')
    return message


def _from_sharegpt(entry: dict[str, Any]) -> Message:
    speaker, value = entry["from"].lower(), entry.get("value")
    others = {key: item for key, item in entry.items() if key not in ("from", "value", "role")}
    message = {"role": SHAREGPT_ROLES.get(speaker, speaker), "content": value, **others}
    if speaker == "function_call" and isinstance(value, str):
        with suppress(InspectorError):
            called = parse_json(value, "The call")
            _limit_nesting(called)
            if _is_objects(functions := called if isinstance(called, list) else [called]):
                calls = [{"type": "function", "function": function} for function in functions]
                return {**message, "content": "", "tool_calls": calls}
    return message


def _with_pictures(message: Message, unplaced: Iterator[Any]) -> Message:
    """Data sets list their pictures beside the messages, and mark the places with a tag or an empty part."""
    content = message.get("content")
    if not isinstance(content, list) and not (isinstance(content, str) and PICTURE_TAG in content):
        return message
    parts: list[Part] = []
    for part in parts_of(message):
        if part.get("type") == "image" and not any(part.get(key) for key in ("image", "url", "path")):
            parts.append({"type": "image", "image": next(unplaced, None)})
        elif PICTURE_TAG in str(part.get("text")):
            for index, text in enumerate(str(part["text"]).split(PICTURE_TAG)):
                parts += [{"type": "image", "image": next(unplaced, None)}] if index else []
                parts += [text_part(text)] if text else []
        else:
            parts.append(part)
    return {**message, "content": parts}


def _limit_nesting(value: object) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
        if not level:
            return
    raise InspectorError(f"This JSON is nested more than {MAX_NESTING} levels deep.")
