"""What a format writes around the texts of a chat."""

import re
from dataclasses import dataclass, replace
from itertools import chain

from engine.chat.conversation import ASSISTANT, Message
from engine.chat.formats import Format, render_stock
from engine.chat.rendering import Request
from engine.chat.tracing import shared_start, stand_in
from engine.literals import any_of
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind

OPENING_BYTES = 6
HALF_A_TAG = re.compile(rb"[<\[][^<>\[\]\s]*\Z")


@dataclass(frozen=True)
class Marks:
    """Learned from a few tiny chats."""

    opening: bytes
    """The last few bytes before a user's text."""
    closing: bytes
    """After a user's text."""
    prompt: bytes
    """What the model is given just before it answers."""
    header: bytes
    """As much of `prompt` as stays before an earlier answer."""
    ending: bytes
    """After the last answer."""
    end_of_turn: int | None
    controls: re.Pattern[bytes]
    stops: re.Pattern[bytes]
    """The controls that can end an answer."""


def learn_marks(format: Format, request: Request, tokenizer: Tokenizer) -> Marks:
    system, question, answer, further = (stand_in(number) for number in range(4))
    has_system = request.messages[0]["role"] == "system"
    asked: tuple[Message, ...] = (
        *([{"role": "system", "content": system}] if has_system else []),
        {"role": "user", "content": question},
    )
    answered = (*asked, {"role": ASSISTANT, "content": answer})
    bare = Request(asked, request.tools, request.variables)
    probes = (
        bare,
        replace(bare, generation_prompt=True),
        replace(bare, messages=answered),
        replace(bare, messages=(*answered, {"role": "user", "content": further})),
    )
    unprompted, prompted, finished, continued = (text or b"" for text in render_stock(format, probes))
    opener = _between(prompted, question)
    closing = shared_start(_between(unprompted, question), opener)
    # Some formats have no generation prompt: the user's turn itself ends in one.
    skipped = len(closing) if len(opener) > len(closing) else 0
    header = shared_markup(opener[skipped:], _between(continued, question, answer)[skipped:])
    ending = _between(finished, answer)

    vocabulary = tokenizer.vocabulary
    ids = {
        vocabulary.spellings[token_id]: token_id
        for token_id in vocabulary.literal_ids
        if vocabulary.kinds[token_id] != Kind.BLANK.code
    }
    controls = any_of(frozenset(ids))
    declared = {tokenizer.pipeline.roles.get("EOS"), *generation_stops(tokenizer)}
    parting = _between(continued, answer, further)
    # An answer may be closed by several tokens, and the last answer by one more than the others.
    always = [ids[spelling] for spelling in controls.findall(shared_start(ending, parting))]
    otherwise = [ids[spelling] for spelling in controls.findall(ending + parting)]
    end_of_turn = next(chain(filter(declared.__contains__, always), reversed(always), otherwise), None)
    stop_ids = {end_of_turn, *declared}
    stops = any_of(frozenset(spelling for spelling, token_id in ids.items() if token_id in stop_ids))
    opening = unprompted.partition(question.encode())[0][-OPENING_BYTES:]
    return Marks(opening, closing, opener[skipped:], header, ending, end_of_turn, controls, stops)


def shared_markup(prompt: bytes, text: bytes) -> bytes:
    """What the two begin with, less half a tag: <think> shares nothing with </think>."""
    shared = shared_start(prompt, text)
    return shared if shared == prompt else HALF_A_TAG.sub(b"", shared)


def generation_stops(tokenizer: Tokenizer) -> list[int]:
    """The ids at which the model's generation_config.json stops."""
    stops = tokenizer.files.model_json("generation_config.json").get("eos_token_id")
    return [stop for stop in (stops if isinstance(stops, list) else [stops]) if type(stop) is int]


def _between(text: bytes, first: str, second: str | None = None) -> bytes:
    rest = text.partition(first.encode())[2]
    return rest.partition(second.encode())[0] if second else rest
