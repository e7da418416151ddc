"""What is wrong, or may be, with an encoded chat."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from engine.chat.conversation import ASSISTANT, ROLES
from engine.chat.formats import TAONET_TEMPLATE, Format, render_stock
from engine.chat.jinja import Jinja
from engine.chat.marks import generation_stops
from engine.chat.parsing import SHAREGPT_ROLES
from engine.chat.rendering import Request
from engine.chat.result import ChatEncoding, Concern, Finding, tokens_of
from engine.chat.tracing import Fate, Passage, Trace
from engine.chat.turns import Turn
from engine.encoding import Layer
from engine.tokenizer import Tokenizer
from engine.vocabulary import Kind
from engine.wording import listed

MOST_CONTROL_TOKENS = 20
LISTED_MESSAGES = 5
PRINTED_PART = re.compile(rb"\[\{'(?:type': '(?:text|image)'|text': ')")
LOSSES = {
    Fate.TRIMMED: "trims whitespace from",
    Fate.REWRITTEN: "rewrites",
    Fate.CUT: "drops part of",
    Fate.DROPPED: "drops",
}


def doubled_bos(encoding: ChatEncoding, tokenizer: Tokenizer) -> Iterator[Finding]:
    """`tokenizer` adds its special tokens, as a plain call does."""
    again = tokenizer.encode(b"a")
    if len(encoding) and again.inserted[:1].any() and again.ids[0] == encoding.ids[0]:
        piece = encoding.token(0).piece
        if encoding.vocabulary.is_special[encoding.ids[0]]:
            message = (
                f"{piece} doubles if the rendered text is encoded again, since the tokenizer adds its own. "
                "Encode that text with add_special_tokens=False."
            )
            yield Finding(message, range(1), concern=Concern.DOUBLED_BOS)


def turn_endings(
    encoding: ChatEncoding, request: Request, turns: Sequence[Turn], tokenizer: Tokenizer
) -> Iterator[Finding]:
    """One finding for each way to end that is not EOS."""
    eos = tokenizer.pipeline.roles.get("EOS")
    endings: dict[int | None, list[range]] = defaultdict(list)
    for turn in turns[:-1] if request.continue_final else turns:
        if turn.answer and (last := tokens_of(encoding, turn.stop or turn.answer)[-1:]):
            endings[int(encoding.ids[last.start]) if turn.stop else None].append(last)
    for token_id, places in endings.items():
        if token_id is None:
            message = "The assistant's turn ends in no control token, so training does not teach it to stop."
        elif token_id != eos:
            declared = "there is no EOS" if eos is None else f"EOS is {encoding.vocabulary.pieces[eos]}"
            advice = (
                "generation_config.json stops at it, but code that stops only at EOS runs on."
                if token_id in generation_stops(tokenizer)
                else "Generation runs on unless it also stops at this token."
            )
            piece = encoding.vocabulary.pieces[token_id]
            message = f"The assistant's turn ends in {piece} ({token_id}), but {declared}. {advice}"
        else:
            continue
        yield Finding.at(places, message, Concern.END_OF_TURN)


def control_tokens(encoding: ChatEncoding, format: Format, tokenizer: Tokenizer) -> Iterator[Finding]:
    """One finding for each control token that the text of messages spells."""
    origins, kinds = encoding.layers[Layer.MESSAGE], encoding.vocabulary.kinds_of(encoding.ids)
    is_answer = np.array([name == ASSISTANT for name in encoding.message_names])[origins]
    # An assistant is meant to write such added tokens as <think>.
    suspects = (origins >= 0) & ((kinds == Kind.SPECIAL.code) | ((kinds == Kind.ADDED.code) & ~is_answer))
    for placed in encoding.pictures:
        suspects[placed.tokens.start : placed.tokens.stop] = False
    template = format.template if isinstance(format, Jinja) else ""
    for token in map(encoding.vocabulary.get, np.unique(encoding.ids[suspects])[:MOST_CONTROL_TOKENS]):
        # An added token that the template never writes is an ordinary word.
        if token.kind is Kind.SPECIAL or token.piece in template:
            indices = np.flatnonzero(suspects & (encoding.ids == token.id))
            senders = numbered_messages(np.unique(origins[indices]).tolist())
            message = f"Text in {senders} became the control token {token.piece} ({token.id})."
            if tokenizer.files.model_json("tokenizer_config.json").get("sanitize_control_tokens"):
                message += " Under this model's sanitize_control_tokens, transformers encodes it as text."
            yield Finding.at((range(i, i + 1) for i in indices), message, Concern.CONTROL_TOKEN)


def lost_content(encoding: ChatEncoding, passages: Sequence[Passage]) -> Iterator[Finding]:
    """One finding for each kind of loss."""
    losses: dict[tuple[Fate, str], list[Passage]] = defaultdict(list)
    for passage in passages:
        if passage.fate is not Fate.KEPT:
            losses[passage.fate, passage.noun].append(passage)
    for (fate, noun), lost in losses.items():
        message = f"The template {LOSSES[fate]} the {noun} of {numbered_messages([p.message for p in lost])}."
        yield Finding.at((_place_of_loss(encoding, p) for p in lost), message, Concern.LOST_CONTENT)


def printed_lists(encoding: ChatEncoding, trace: Trace) -> Iterator[Finding]:
    if printed := PRINTED_PART.search(trace.skeleton_source or b""):
        byte_offset = trace.in_chat(printed.start())
        message = "The template expects a string, and writes list content out as Python. Give it a string."
        tokens = encoding.tokens_in(byte_offset, byte_offset + len(printed[0]))
        yield Finding(message, tokens or None, concern=Concern.LOST_CONTENT)


def unused_settings(format: Format, trace: Trace) -> Iterator[Finding]:
    request = trace.skeleton
    if (
        request.tools
        and trace.skeleton_source
        and render_stock(format, [replace(request, tools=())]) == (trace.skeleton_source,)
    ):
        yield Finding(
            "The template drops the tools, so the model is not told of them.", concern=Concern.LOST_CONTENT
        )
    if unread := [name for name in request.variables if not format.reads(name)]:
        yield Finding(f"The template never reads {', '.join(unread)}.", concern=Concern.LOST_CONTENT)


def misspelled_roles(encoding: ChatEncoding) -> Iterator[Finding]:
    for role in dict.fromkeys(encoding.message_names):
        meant = "".join(filter(str.isalpha, normalize("NFKC", role).lower()))
        if role not in ROLES and (meant := SHAREGPT_ROLES.get(meant, meant)) in ROLES:
            indices = [index for index, name in enumerate(encoding.message_names) if name == role]
            senders = numbered_messages(indices)
            message = f"The role of {senders} is “{role}”. Templates and the loss mask look for “{meant}”."
            yield Finding.at((encoding.turns[index] for index in indices), message, Concern.MASK)


def mask_faults(encoding: ChatEncoding, turns: Sequence[Turn]) -> Iterator[Finding]:
    loss = encoding.layers[Layer.LOSS]
    if encoding.mask_is_derived or not any(turn.answer for turn in turns):
        return
    stops = (tokens_of(encoding, turn.stop) for turn in turns if turn.stop)
    if not loss.any():
        yield Finding("The template's generation tags enclose nothing to learn.", concern=Concern.MASK)
    elif unlearned := next((tokens for tokens in stops if tokens and not loss[tokens.start]), None):
        message = (
            f"The template's generation tags leave out {encoding.token(unlearned.start).piece}, "
            "so training does not teach the model to end its turn."
        )
        yield Finding(message, unlearned, concern=Concern.MASK)


def beyond_taonet(encoding: ChatEncoding, format: Format) -> Iterator[Finding]:
    if (
        isinstance(format, Jinja)
        and format.template == TAONET_TEMPLATE
        and ASSISTANT in encoding.message_names
    ):
        message = "TaoNet's rule covers one prompt. Each answer is shown after its prompt, ended by <EOS>."
        yield Finding(message, concern=Concern.INEXACT)


def _place_of_loss(encoding: ChatEncoding, passage: Passage) -> range:
    """The edge that was trimmed, what is left of the text, or else where its turn begins."""
    tokens = tokens_of(encoding, passage.spans[0]) if passage.spans else range(0)
    if tokens and passage.fate is Fate.TRIMMED:
        kept = encoding.source[slice(*passage.spans[0])].decode(errors="replace")
        return tokens[-1:] if passage.text.startswith(kept) else tokens[:1]
    turn_start = min(encoding.turns[passage.message].start, len(encoding) - 1)
    return tokens or range(max(turn_start, 0), turn_start + 1)


def numbered_messages(indices: Sequence[int]) -> str:
    """Such as "messages 1 and 3"."""
    numbers = [str(index + 1) for index in dict.fromkeys(indices)]
    named = numbers if len(numbers) <= LISTED_MESSAGES else numbers[: LISTED_MESSAGES - 1]
    return f"{'messages' if len(numbers) > 1 else 'message'} {listed(named, len(numbers) - len(named))}"
