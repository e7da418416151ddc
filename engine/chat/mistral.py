"""Mistral's formats. They have no template: mistral-common makes the ids, in the host."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from engine import cache, utf8
from engine.chat import hosts
from engine.chat.conversation import REASONING_KEYS, Message, with_string_content
from engine.chat.rendering import Rendering, Request, TemplateError
from engine.errors import InspectorError
from engine.host import JobFailed
from engine.tokenizer import Tokenizer
from engine.vocabulary import Vocabulary

VERSIONED_NAME = re.compile(r".+\.model\.v\d+(m\d+)?")
VERSIONS = {"[SYSTEM_PROMPT]": "v7", "[PREFIX]": "v3", "[INST]": "v2"}
"""For a model whose name does not say: the newest control piece tells."""
CALL_ID_LENGTH = 9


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
        return list(map(self._outcome, requests, answers))

    def reads(self, variable: str) -> bool:
        return variable == "reasoning_effort"

    def simplified(self, request: Request) -> Request:
        return replace(request, messages=tuple(map(_for_mistral, request.messages)))

    simplification = (
        "mistral-common refuses this chat as it stands. It was given only the text, without reasoning, "
        f"and the last {CALL_ID_LENGTH} characters of each tool call's id."
    )

    def _outcome(self, request: Request, answer: Mapping[str, Any]) -> Rendering | InspectorError:
        if "error" in answer:
            # SentencePiece speaks of C++ types instead.
            for number, message in enumerate(request.messages, 1):
                if utf8.holds_lone_surrogate(message):
                    return InspectorError(f"Message {number} holds {utf8.LONE_SURROGATE}.")
            return TemplateError(f"mistral-common refuses this chat: {answer['error'].strip().rstrip('.')}.")
        ids = np.array(answer["ids"], np.int32)
        return Rendering(self.vocabulary.spell(ids), ids=ids)


_formats: WeakKeyDictionary[Tokenizer, Mistral] = WeakKeyDictionary()


def mistral_format(tokenizer: Tokenizer) -> Mistral:
    return _formats.get(tokenizer) or _formats.setdefault(tokenizer, _read_format(tokenizer))


def _read_format(tokenizer: Tokenizer) -> Mistral:
    files, vocabulary = tokenizer.files, tokenizer.vocabulary
    chosen = files.chosen or "tekken.json"
    if tokenizer.blueprint.family == "Tekken":
        name = "tekken.json"
    elif VERSIONED_NAME.fullmatch(chosen):
        name = chosen
    else:
        versions = (version for piece, version in VERSIONS.items() if piece in vocabulary.ids_by_piece)
        name = f"tokenizer.model.{next(versions, 'v1')}"
    return Mistral(str(files.folder / chosen), name, cache.digest(files.read(chosen)), vocabulary)


def _for_mistral(message: Message) -> Message:
    plain = {key: value for key, value in with_string_content(message).items() if key not in REASONING_KEYS}
    if "tool_call_id" in plain:
        plain["tool_call_id"] = str(plain["tool_call_id"])[-CALL_ID_LENGTH:]
    if calls := plain.get("tool_calls"):
        plain["tool_calls"] = [
            {**call, "id": str(call["id"])[-CALL_ID_LENGTH:]} if "id" in call else call for call in calls
        ]
    return plain
