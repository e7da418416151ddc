"""A chat as an input: rendered, encoded, and traced back to its messages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice, pairwise
from typing import Any

import numpy as np

from engine import jobs
from engine.alignment.tokens import Tokens
from engine.arrays import Ids, Integers, count_below
from engine.chat import findings, formats, hosts, prefixes, vision
from engine.chat.conversation import Conversation, as_served
from engine.chat.formats import Format, Rendering, Request, Span
from engine.chat.pictures import pictures_in
from engine.chat.result import ChatEncoding, Concern, Finding, PlacedPicture, tokens_of
from engine.chat.tracing import Fate, Passage, trace
from engine.chat.turns import find_turns, learn_marks
from engine.chat.vision import PixelLimits
from engine.encoding import Encoding, Layer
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
        with jobs.job(jobs.unreported):
            plain, pictures = self._widened(_encoded(rendering, tokenizer), tokenizer)
            if used is not request:
                plain = _noted(plain, Finding(format.simplification, concern=Concern.INEXACT))
            encoding = _explained(plain, pictures, format, used, rendering, tokenizer)
        if not self.positions or not vision.have_positions(pictures):
            return encoding
        if preview and not hosts.POSITIONS.is_warm:
            preview(encoding)
        positions = vision.positions(encoding, pictures, tokenizer)
        return replace(encoding, layers={**encoding.layers, Layer.POSITION: positions})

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

    def _widened(self, encoding: Encoding, tokenizer: Tokenizer) -> tuple[Encoding, list[PlacedPicture]]:
        pictures = list(pictures_in(self.conversation, self.fetched))
        return vision.widen(encoding, pictures, tokenizer, self.pixel_limits)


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
                outcomes[index] = chats[index]._widened(_encoded(rendering, tokenizer), tokenizer)[0].ids
            else:
                texts[index] = rendering.source
    ids, boundaries = _variant(tokenizer, add_special=False).encode_ids(list(texts.values()))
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


@lru_cache(maxsize=4)
def _variant(tokenizer: Tokenizer, *, add_special: bool) -> Tokenizer:
    """Whatever the user's options say, a template's special tokens are meant as such."""
    return tokenizer.with_options(add_special=add_special, parse_special=True)


def _encoded(rendering: Rendering, tokenizer: Tokenizer) -> Encoding:
    if rendering.ids is None:
        return replace(_variant(tokenizer, add_special=False).encode(rendering.source), made_by=None)
    tokens = Tokens.end_to_end(rendering.ids, tokenizer.vocabulary.lengths.take(rendering.ids))
    return Encoding(rendering.source, *tokens.columns, tokenizer.vocabulary)


def _noted(encoding: Encoding, finding: Finding) -> Encoding:
    return replace(encoding, notes=(*encoding.notes, finding))


def _explained(
    plain: Encoding,
    pictures: Sequence[PlacedPicture],
    format: Format,
    request: Request,
    rendering: Rendering,
    tokenizer: Tokenizer,
) -> ChatEncoding:
    """With its layers, turns and findings."""
    marks = learn_marks(format, request, tokenizer)
    if not plain.aligned:
        message = "The tokens could not be matched to the rendered text, so there is no origin or loss mask."
        plain = _noted(plain, Finding(message, concern=Concern.INEXACT))
        return ChatEncoding(**vars(plain), end_of_turn=marks.end_of_turn, pictures=tuple(pictures))

    traced = trace(format, request, plain.source)
    passages = [*traced.passages, *_picture_passages(plain, pictures)]
    turns = find_turns(request, passages, plain.source, marks)
    passages += [turn.calls for turn in turns if turn.calls]
    # OpenAI's fine-tuning format leaves out an answer whose weight is 0.
    answers = [
        t.answer for t, m in zip(turns, request.messages, strict=True) if t.answer and m.get("weight") != 0
    ]
    learned = answers if rendering.generated is None else rendering.generated
    layers: dict[str, Integers] = {
        Layer.MESSAGE: _painted(plain, [(span, p.message) for p in passages for span in p.spans], -1),
        Layer.LOSS: _painted(plain, [(span, 1) for span in learned], 0),
    }
    edges = [0, *(count_below(plain.ends, turn.byte_end + 1) for turn in turns)]
    encoding = ChatEncoding(
        **vars(replace(plain, layers=layers)),
        turns=tuple(range(first, stop) for first, stop in pairwise(edges)),
        end_of_turn=marks.end_of_turn,
        mask_is_derived=rendering.generated is None,
        pictures=tuple(pictures),
    )
    kinds = [
        findings.control_tokens(encoding, request, format, tokenizer),
        findings.lost_content(encoding, passages),
        findings.printed_lists(encoding, traced),
        findings.beyond_taonet(request, format),
        findings.mask_faults(encoding, turns),
        findings.turn_endings(encoding, request, turns, tokenizer),
        prefixes.rewritten_history(encoding, format, traced),
    ]
    # A format that makes ids has no text to encode again, and encodes each turn by itself.
    if rendering.ids is None:
        kinds += [
            prefixes.merged_boundaries(encoding, turns, _variant(tokenizer, add_special=False)),
            findings.doubled_bos(encoding, _variant(tokenizer, add_special=True)),
        ]
    found = (finding for kind in kinds for finding in islice(kind, findings.MOST_OF_A_KIND))
    return replace(encoding, notes=(*plain.notes, *found))


def _picture_passages(encoding: Encoding, pictures: Sequence[PlacedPicture]) -> Iterator[Passage]:
    for placed in pictures:
        if tokens := placed.tokens:
            span = int(encoding.starts[tokens.start]), int(encoding.ends[tokens.start])
            yield Passage(placed.picture.message, "picture", "", (span,), Fate.KEPT)


def _painted(encoding: Encoding, values: Sequence[tuple[Span, int]], background: int) -> Integers:
    layer = np.full(len(encoding), background, np.int32)
    for span, value in values:
        tokens = tokens_of(encoding, span)
        layer[tokens.start : tokens.stop] = value
    return layer
