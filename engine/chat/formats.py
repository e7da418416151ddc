"""The rules that turn messages into a prompt: a Jinja template, or mistral-common."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np

from engine import cache, utf8
from engine.arrays import Ids
from engine.chat import hosts
from engine.chat.conversation import REASONING_KEYS, Message, with_string_content
from engine.errors import InspectorError
from engine.families import roles
from engine.host import HostFailed, JobFailed
from engine.loading.chat_templates import DEFAULT
from engine.pipeline import ChatFormat
from engine.tokenizer import Tokenizer
from engine.vocabulary import Vocabulary
from engine.wording import shortened

Span = tuple[int, int]
"""Byte offsets into a rendered chat."""

TEMPLATE_SECONDS = 3.0
MAX_TEMPLATE_CHARACTERS = 1_000_000
QUOTED_CHARACTERS = 120
TOOL_TEMPLATE = "tool_use"
RESERVED_VARIABLES = (
    *("messages", "conversations", "tools", "chat_template", "return_assistant_tokens_mask"),
    *("add_generation_prompt", "continue_final_message"),
)
TAONET_TEMPLATE = """\
{% for message in messages %}
  {% if message.role == "user" %}
    {{- "<user>" + message.content + "<assistant>" -}}
  {% elif message.role == "assistant" %}
    {{- message.content + eos_token -}}
  {% endif %}
{% endfor %}
"""
MISTRAL_NAME = re.compile(r".+\.model\.v\d+(m\d+)?")
MISTRAL_VERSIONS = {"[SYSTEM_PROMPT]": "v7", "[PREFIX]": "v3", "[INST]": "v2"}
"""For a model whose name does not say: the newest control piece tells."""
MISTRAL_CALL_ID_LENGTH = 9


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


@dataclass(frozen=True)
class Jinja:
    template: str
    tokens: tuple[tuple[str, str], ...]
    """`bos_token` and the like."""

    def render_all(self, requests: Sequence[Request]) -> list[Rendering | InspectorError]:
        sent = [vars(replace(r, variables={**dict(self.tokens), **r.variables})) for r in requests]
        try:
            answers = hosts.TEMPLATES.ask(
                "render",
                time_limit=TEMPLATE_SECONDS * 2 + len(requests) / 10,
                template=self.template,
                requests=sent,
                seconds=TEMPLATE_SECONDS,
            )
        except HostFailed as error:
            raise TemplateError(f"The template could not be rendered. {error}") from None
        if answers and answers[0].get("fatal"):
            raise self._error(answers[0])
        return [self._error(answer) if "error" in answer else _rendering(**answer) for answer in answers]

    def reads(self, variable: str) -> bool:
        return variable in self.template

    def simplified(self, request: Request) -> Request:
        return replace(request, messages=tuple(map(with_string_content, request.messages)))

    simplification = (
        "The template fails on null or list content, and so would apply_chat_template. "
        "It was given each message's text as one string, as servers do."
    )

    def _error(self, answer: Mapping[str, Any]) -> TemplateError:
        line, lines, said = answer["line"], self.template.split("\n"), answer["error"].strip().rstrip(".")
        if not line or line > len(lines):
            return TemplateError(f"The template failed: {said}.")
        shown = shortened(lines[line - 1].strip(), QUOTED_CHARACTERS)
        return TemplateError(f"Line {line} of the template: {said}.\n{shown}".strip(), line)


@dataclass(frozen=True)
class Mistral:
    path: str
    name: str
    digest: str
    vocabulary: Vocabulary

    def render_all(self, requests: Sequence[Request]) -> list[Rendering | InspectorError]:
        file = {"path": self.path, "name": self.name, "digest": self.digest}
        try:
            answers = hosts.MISTRAL.ask("encode", file=file, requests=list(map(vars, requests)))
        except JobFailed as error:
            raise InspectorError(f"mistral-common cannot open {self.path}: {error}") from None
        return list(map(self._outcome, answers))

    def reads(self, variable: str) -> bool:
        return variable == "reasoning_effort"

    def simplified(self, request: Request) -> Request:
        return replace(request, messages=tuple(map(_for_mistral, request.messages)))

    simplification = (
        "mistral-common refuses this chat as it stands. It was given only the text, without reasoning, "
        f"and the last {MISTRAL_CALL_ID_LENGTH} characters of each tool call's id."
    )

    def _outcome(self, answer: Mapping[str, Any]) -> Rendering | InspectorError:
        if "error" in answer:
            return TemplateError(f"mistral-common refuses this chat: {answer['error'].strip().rstrip('.')}.")
        ids = np.array(answer["ids"], np.int32)
        return Rendering(self.vocabulary.spell(ids), ids=ids)


Format = Jinja | Mistral


def templates_of(tokenizer: Tokenizer) -> Mapping[str, str]:
    """The model's own templates, by name."""
    is_taonet = tokenizer.blueprint.chat_format is ChatFormat.TAONET
    return {DEFAULT: TAONET_TEMPLATE} if is_taonet else tokenizer.blueprint.chat_templates


def has_chat_format(tokenizer: Tokenizer) -> bool:
    return tokenizer.blueprint.chat_format is ChatFormat.MISTRAL or bool(templates_of(tokenizer))


def own_template(tokenizer: Tokenizer, name: str | None, *, has_tools: bool) -> str | None:
    """The template that transformers would choose. None if there is none, or no default."""
    templates = templates_of(tokenizer)
    if name and name not in templates:
        known = f"Its templates: {', '.join(templates)}." if templates else "It has none."
        raise InspectorError(f"{tokenizer.name} has no chat template named {name!r}. {known}")
    return templates.get(name or (TOOL_TEMPLATE if has_tools and TOOL_TEMPLATE in templates else DEFAULT))


def format_for(tokenizer: Tokenizer, template: str | None) -> Format:
    if template is not None:
        if len(template) > MAX_TEMPLATE_CHARACTERS:
            raise TemplateError(f"The template is over {MAX_TEMPLATE_CHARACTERS:,} characters long.")
        return Jinja(template, _named_tokens(tokenizer))
    if tokenizer.blueprint.chat_format is ChatFormat.MISTRAL:
        return _mistral(tokenizer)
    if names := ", ".join(templates_of(tokenizer)):
        raise NoTemplate(f"{tokenizer.name} has no default chat template. Choose one of: {names}.")
    raise NoTemplate(
        f"{tokenizer.name} has no chat template. Open the model's instruction-tuned version, "
        "or give it a template."
    )


@lru_cache(maxsize=4)
def for_templates(tokenizer: Tokenizer, *, add_special: bool = False) -> Tokenizer:
    """Whatever the user's options say, a template's special tokens are meant as such."""
    return tokenizer.with_options(add_special=add_special, parse_special=True)


def render_stock(format: Format, requests: Sequence[Request]) -> tuple[bytes | None, ...]:
    """The texts of requests that recur from edit to edit. None for each that is refused."""
    return _render_stock(format, json.dumps(list(map(vars, requests))))


@lru_cache(maxsize=32)
def _render_stock(format: Format, requests: str) -> tuple[bytes | None, ...]:
    outcomes = format.render_all([Request(**request) for request in json.loads(requests)])
    return tuple(outcome.source if isinstance(outcome, Rendering) else None for outcome in outcomes)


def _rendering(text: str, generated: list[list[int]] | None) -> Rendering | InspectorError:
    try:
        source = utf8.as_utf8(text)
    except InspectorError as error:
        return error
    if generated is None:
        return Rendering(source)
    # Continuing the last message cuts the text after the tags were measured.
    char_offsets = np.array(generated, np.int64).reshape(-1, 2).clip(max=len(text))
    return Rendering(
        source, [(start, end) for start, end in utf8.byte_offsets(source, char_offsets).tolist()]
    )


def _named_tokens(tokenizer: Tokenizer) -> tuple[tuple[str, str], ...]:
    """Those of the roles, uncorrected, and any others that the configuration names."""
    config = tokenizer.files.model_json("tokenizer_config.json")
    extras = config.get("extra_special_tokens")
    entries = config | (extras if isinstance(extras, dict) else {})
    pieces = {key: e.get("content") if isinstance(e, dict) else e for key, e in entries.items()}
    named = {key: piece for key, piece in pieces.items() if key.endswith("_token") and isinstance(piece, str)}
    declared, vocabulary = tokenizer.pipeline.roles, tokenizer.vocabulary
    named |= {key: vocabulary.pieces[declared[r]] for r, key in roles.CONFIG_KEYS.items() if r in declared}
    return tuple(named.items())


@lru_cache(maxsize=4)
def _mistral(tokenizer: Tokenizer) -> Mistral:
    files, vocabulary = tokenizer.files, tokenizer.vocabulary
    chosen = files.chosen or "tekken.json"
    if tokenizer.blueprint.family == "Tekken":
        name = "tekken.json"
    elif MISTRAL_NAME.fullmatch(chosen):
        name = chosen
    else:
        versions = (
            version for piece, version in MISTRAL_VERSIONS.items() if piece in vocabulary.ids_by_piece
        )
        name = f"tokenizer.model.{next(versions, 'v1')}"
    return Mistral(str(files.folder / chosen), name, cache.digest(files.read(chosen)), vocabulary)


def _for_mistral(message: Message) -> Message:
    plain = {key: value for key, value in with_string_content(message).items() if key not in REASONING_KEYS}
    if "tool_call_id" in plain:
        plain["tool_call_id"] = str(plain["tool_call_id"])[-MISTRAL_CALL_ID_LENGTH:]
    if calls := plain.get("tool_calls"):
        plain["tool_calls"] = [
            {**call, "id": str(call["id"])[-MISTRAL_CALL_ID_LENGTH:]} if "id" in call else call
            for call in calls
        ]
    return plain
