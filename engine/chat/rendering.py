"""What a chat format is given, and what it gives or raises."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from engine.arrays import Ids
from engine.chat.conversation import Message
from engine.errors import InspectorError

Span = tuple[int, int]
"""Byte offsets into a rendered chat."""


class NoTemplate(InspectorError):
    pass


class TemplateError(InspectorError):
    """A format refuses a chat, or is broken. `line` counts from 1."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[Mapping[str, Any], ...] = ()
    variables: Mapping[str, Any] = field(default_factory=dict)
    generation_prompt: bool = False
    continue_final: bool = False


@dataclass(frozen=True, eq=False)
class Rendering:
    source: bytes
    generated: Sequence[Span] | None = None
    """What the template's generation tags enclose, if it has any."""
    ids: Ids | None = None
    """From a format that makes ids and no text. `source` is then what they spell."""
