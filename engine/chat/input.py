"""A chat as an input: rendered, encoded, and traced back to its messages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine import jobs
from engine.alignment.tokens import Tokens
from engine.arrays import Ids
from engine.chat import formats, vision
from engine.chat.annotation import annotated
from engine.chat.conversation import Conversation, as_served
from engine.chat.formats import Format
from engine.chat.pictures import pictures_in
from engine.chat.rendering import Rendering, Request
from engine.chat.result import ChatEncoding, Concern
from engine.chat.vision import PixelLimits
from engine.encoding import Encoding
from engine.errors import InspectorError
from engine.inputs import Preview
from engine.tokenizer import Tokenizer


@dataclass(frozen=True)
class Chat:
    conversation: Conversation
    template: str | None = None
    """Jinja to use instead of the model's own format."""
    template_name: str | None = None
    """One of the model's named templates."""
    generation_prompt: bool = False
    continue_final: bool = False
    variables: Mapping[str, Any] = field(default_factory=dict)
    """They win over the conversation's own."""
    pixel_limits: PixelLimits = field(default_factory=PixelLimits)
    fetched: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The pictures that the user has had downloaded, by URL."""
    positions: bool = False
    """Add the three-part positions, if there are pictures. That needs torch."""

    def encode(
        self, tokenizer: Tokenizer, previous: Encoding | None = None, preview: Preview | None = None
    ) -> ChatEncoding:
        """`preview` gets the chat without its positions, if torch has yet to start."""
        format, request = self._format(tokenizer), self._request()
        ((used, rendering),) = _render_all(format, [request])
        if isinstance(rendering, InspectorError):
            raise rendering
        encoding = self._widened(_encoded(rendering, tokenizer), tokenizer)
        if self.conversation.caveat:
            encoding = encoding.noting(self.conversation.caveat, Concern.INEXACT)
        if used is not request:
            encoding = encoding.noting(format.simplification, Concern.INEXACT)
        encoding = annotated(encoding, format, used, rendering, tokenizer)
        return vision.with_positions(encoding, tokenizer, preview) if self.positions else encoding

    def template_for(self, tokenizer: Tokenizer) -> str | None:
        """The Jinja that renders this chat. None if the model has none."""
        if self.template is not None:
            return self.template
        return formats.own_template(tokenizer, self.template_name, has_tools=bool(self.conversation.tools))

    def _format(self, tokenizer: Tokenizer) -> Format:
        return formats.format_for(tokenizer, self.template_for(tokenizer))

    def _request(self) -> Request:
        conversation, variables = self.conversation, {**self.conversation.variables, **self.variables}
        if not conversation.messages:
            raise InspectorError("The chat has no messages. Add one.")
        if self.generation_prompt and self.continue_final:
            raise InspectorError(
                "A chat can end in a generation prompt or continue its last message, not both."
            )
        if taken := [name for name in formats.RESERVED_VARIABLES if name in variables]:
            raise InspectorError(f"{taken[0]} cannot be set as a variable: the chat and its switches set it.")
        messages = tuple(map(as_served, conversation.messages))
        return Request(messages, conversation.tools, variables, self.generation_prompt, self.continue_final)

    def _widened(self, encoding: ChatEncoding, tokenizer: Tokenizer) -> ChatEncoding:
        pictures = list(pictures_in(self.conversation, self.fetched))
        return vision.widened(encoding, pictures, tokenizer, self.pixel_limits)


@dataclass(frozen=True)
class Unreadable:
    """The input while what the user is typing is not yet a chat."""

    error: InspectorError

    def encode(
        self, tokenizer: Tokenizer, previous: Encoding | None = None, preview: Preview | None = None
    ) -> Encoding:
        # Each raise would add its frames to the last, and with them a tokenizer and an encoding.
        raise self.error.with_traceback(None)


def render(tokenizer: Tokenizer, chat: Chat) -> str:
    ((_, rendering),) = _render_all(chat._format(tokenizer), [chat._request()])
    if isinstance(rendering, InspectorError):
        raise rendering
    return rendering.source.decode()


def encode_many(tokenizer: Tokenizer, chats: Sequence[Chat]) -> list[Ids | InspectorError]:
    """The ids of each chat, or why it has none. A missing or broken template is raised."""
    outcomes: dict[int, Ids | InspectorError] = {}
    requests: dict[str | None, dict[int, Request]] = defaultdict(dict)
    for index, chat in enumerate(chats):
        template = chat.template_for(tokenizer)
        try:
            requests[template][index] = chat._request()
        except InspectorError as error:
            outcomes[index] = error
    texts: dict[int, bytes] = {}
    for template, batch in requests.items():
        rendered = _render_all(formats.format_for(tokenizer, template), list(batch.values()))
        for index, (_, rendering) in zip(batch, rendered, strict=True):
            if isinstance(rendering, InspectorError):
                outcomes[index] = rendering
            elif rendering.ids is not None:
                outcomes[index] = rendering.ids
            elif any(pictures_in(chats[index].conversation, {})):
                outcomes[index] = chats[index]._widened(_encoded(rendering, tokenizer), tokenizer).ids
            else:
                texts[index] = rendering.source
    ids, boundaries = formats.for_templates(tokenizer).encode_ids(list(texts.values()))
    outcomes.update(zip(texts, np.split(ids, boundaries[1:-1]), strict=False))
    return [outcomes[index] for index in range(len(chats))]


def _render_all(
    format: Format, requests: Sequence[Request]
) -> list[tuple[Request, Rendering | InspectorError]]:
    """Each request as it was rendered: one that is refused gets a second try in a simpler form."""
    outcomes = list(zip(requests, format.render_all(requests), strict=True))
    simpler = {
        index: simple
        for index, (request, outcome) in enumerate(outcomes)
        if isinstance(outcome, InspectorError) and (simple := format.simplified(request)) != request
    }
    if simpler:
        for index, outcome in zip(simpler, format.render_all(list(simpler.values())), strict=True):
            outcomes[index] = simpler[index], outcome
    return outcomes


def _encoded(rendering: Rendering, tokenizer: Tokenizer) -> ChatEncoding:
    if rendering.ids is None:
        with jobs.job(jobs.unreported):
            plain = formats.for_templates(tokenizer).encode(rendering.source)
        return ChatEncoding(**vars(replace(plain, made_by=None)))
    tokens = Tokens.end_to_end(rendering.ids, tokenizer.vocabulary.lengths.take(rendering.ids))
    return ChatEncoding(rendering.source, *tokens.columns, tokenizer.vocabulary)
