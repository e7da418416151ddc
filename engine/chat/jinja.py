"""A Jinja template, which transformers renders in the host."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine import utf8
from engine.chat import hosts
from engine.chat.conversation import with_string_content
from engine.chat.rendering import Rendering, Request, TemplateError
from engine.errors import InspectorError
from engine.families import roles
from engine.host import HostFailed
from engine.tokenizer import Tokenizer
from engine.wording import shortened

TEMPLATE_SECONDS = 3.0
QUOTED_CHARACTERS = 120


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


def named_tokens(tokenizer: Tokenizer) -> tuple[tuple[str, str], ...]:
    """Those of the roles, uncorrected, and any others that the configuration names."""
    config = tokenizer.files.model_json("tokenizer_config.json")
    extras = config.get("extra_special_tokens")
    entries = config | (extras if isinstance(extras, dict) else {})
    pieces = {key: e.get("content") if isinstance(e, dict) else e for key, e in entries.items()}
    named = {key: piece for key, piece in pieces.items() if key.endswith("_token") and isinstance(piece, str)}
    declared, vocabulary = tokenizer.pipeline.roles, tokenizer.vocabulary
    named |= {key: vocabulary.pieces[declared[r]] for r, key in roles.CONFIG_KEYS.items() if r in declared}
    return tuple(named.items())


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
