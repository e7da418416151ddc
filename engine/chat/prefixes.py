"""Prompts whose tokens are not a prefix of the same conversation one turn later.

A server's cache is useless past that place, and training on the whole conversation shows the model a
context that it never gets in serving.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine import utf8
from engine.chat.conversation import ASSISTANT, Message
from engine.chat.findings import numbered_messages
from engine.chat.formats import Format, render_stock
from engine.chat.result import Concern, Finding
from engine.chat.tracing import STAND_IN, Trace, stand_in
from engine.chat.turns import Turn
from engine.encoding import Encoding
from engine.tokenizer import Tokenizer

CONTEXT_BYTES = 48
QUOTED_CHARACTERS = 24
NEXT_QUESTION: Message = {"role": "user", "content": stand_in(9_999_998)}
NEXT_ANSWER: Message = {"role": ASSISTANT, "content": stand_in(9_999_999)}


def rewritten_history(encoding: Encoding, format: Format, trace: Trace) -> Iterator[Finding]:
    """Compares skeletons: the last answer's prompt with this chat, and this chat with one a turn longer."""
    now, request = trace.skeleton_source, trace.skeleton
    if now is None:
        return
    messages = request.messages
    prompting = replace(request, generation_prompt=True, continue_final=False)
    last_answer = max((i for i, message in enumerate(messages) if message["role"] == ASSISTANT), default=0)
    is_answered = messages[-1]["role"] == ASSISTANT and not request.generation_prompt
    added = (NEXT_QUESTION,) if is_answered else (NEXT_ANSWER, NEXT_QUESTION)
    others = [replace(prompting, messages=each) for each in (messages[:last_answer], messages + added)]
    earlier, later = render_stock(format, others)

    if last_answer and earlier and not now.startswith(earlier):
        other = earlier
        claim = f"The prompt for message {last_answer + 1} is not a prefix of this chat: it had"
    elif later and not request.continue_final and not later.startswith(now):
        other = later
        claim = "These tokens are not a prefix of the same chat one turn later: it will have"
    else:
        return
    parting = _parting(now, other)
    byte_offset = min(trace.in_chat(parting), len(encoding.source) - 1)
    tokens = encoding.tokens_in(byte_offset, byte_offset + 1)
    shared = encoding.source[encoding.starts[tokens.start] : byte_offset] if tokens else b""
    quote = _quoted(other, parting - len(shared) if other.endswith(shared, 0, parting) else parting)
    yield Finding(f"{claim} {quote} here.", tokens or None, concern=Concern.NOT_A_PREFIX)


def merged_boundaries(encoding: Encoding, turns: Sequence[Turn], tokenizer: Tokenizer) -> Iterator[Finding]:
    """Where the text of a prompt stays, but its last tokens change once the answer follows."""
    source = encoding.source
    answers = [(index, turn.answer[0]) for index, turn in enumerate(turns) if turn.answer]
    excerpts = []
    for _, start in answers:
        # Both begin at the same place, so whatever beginning there does to the tokens, it does to both.
        first, last = (
            utf8.character_start(source, max(0, start + by)) for by in (-CONTEXT_BYTES, CONTEXT_BYTES)
        )
        excerpts += [source[first : utf8.character_start(source, start)], source[first:last]]
    ids, boundaries = tokenizer.encode_ids(excerpts)
    rows = np.split(ids, boundaries[1:-1])
    merged = [
        (index, start, alone[-1])
        for (index, start), alone, followed in zip(answers, rows[::2], rows[1::2], strict=False)
        if not np.array_equal(alone, followed[: len(alone)])
    ]
    if merged:
        answered = numbered_messages([index for index, _, _ in merged])
        piece = encoding.vocabulary.pieces[merged[0][2]]
        message = (
            f"The prompt for {answered} is not a prefix of this chat: its last token, {piece}, "
            "is tokenized otherwise once the answer follows."
        )
        places = (encoding.tokens_in(start - 1, start) for _, start, _ in merged)
        yield Finding.at(places, message, Concern.NOT_A_PREFIX)


def _parting(first: bytes, second: bytes) -> int:
    """Where two texts begin to differ. A stand-in differs from its start."""
    parting = utf8.shared_length(first, second)
    nearby = STAND_IN.finditer(first, max(0, parting - CONTEXT_BYTES), parting + CONTEXT_BYTES)
    return next((match.start() for match in nearby if match.start() < parting < match.end()), parting)


def _quoted(skeleton: bytes, byte_start: int) -> str:
    rest = STAND_IN.sub("…".encode(), skeleton[byte_start : byte_start + 8 * QUOTED_CHARACTERS])
    text = rest.decode(errors="ignore")
    if text.startswith("…"):
        return "a message's text"
    return f"“{text[:QUOTED_CHARACTERS]}”".replace("\n", "\\n") if text else "nothing more"
