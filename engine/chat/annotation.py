"""Gives an encoded chat its layers, its turns and its findings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from engine.arrays import Integers, count_below
from engine.chat import findings, prefixes
from engine.chat.formats import Format, for_templates
from engine.chat.marks import learn_marks
from engine.chat.rendering import Rendering, Request, Span
from engine.chat.result import ChatEncoding, Concern, tokens_of
from engine.chat.tracing import Fate, Passage, trace
from engine.chat.turns import find_turns
from engine.encoding import Layer
from engine.tokenizer import Tokenizer


def annotated(
    encoding: ChatEncoding, format: Format, request: Request, rendering: Rendering, tokenizer: Tokenizer
) -> ChatEncoding:
    marks = learn_marks(format, request, tokenizer)
    encoding = replace(encoding, end_of_turn=marks.end_of_turn)
    if not encoding.aligned:
        message = "The tokens could not be matched to the rendered text, so there is no origin or loss mask."
        return encoding.noting(message, Concern.INEXACT)

    traced = trace(format, request, encoding.source)
    passages = [*traced.passages, *_picture_passages(encoding)]
    turns = find_turns(request, passages, encoding.source, marks)
    passages += [turn.calls for turn in turns if turn.calls]
    # OpenAI's fine-tuning format leaves out an answer whose weight is 0.
    weighted = (turn for turn, m in zip(turns, request.messages, strict=True) if m.get("weight") != 0)
    answers = [turn.answer for turn in weighted if turn.answer]
    learned = answers if rendering.generated is None else rendering.generated
    edges = [0, *(count_below(encoding.ends, turn.byte_end + 1) for turn in turns)]
    encoding = replace(
        encoding,
        layers={
            Layer.MESSAGE: _layer(encoding, [(span, p.message) for p in passages for span in p.spans], -1),
            Layer.LOSS: _layer(encoding, [(span, 1) for span in learned], 0),
        },
        message_names=tuple(message["role"] for message in request.messages),
        turns=tuple(range(first, stop) for first, stop in pairwise(edges)),
        mask_is_derived=rendering.generated is None,
    )
    found = [
        findings.misspelled_roles(encoding),
        findings.control_tokens(encoding, format, tokenizer),
        findings.lost_content(encoding, passages),
        findings.printed_lists(encoding, traced),
        findings.unused_settings(format, traced),
        findings.mask_faults(encoding, turns),
        findings.turn_endings(encoding, request, turns, tokenizer),
        prefixes.rewritten_history(encoding, format, traced),
        findings.beyond_taonet(encoding, format),
    ]
    # A format that makes ids has no text to encode again, and encodes each turn by itself.
    if rendering.ids is None:
        found += [
            prefixes.merged_boundaries(encoding, turns, for_templates(tokenizer)),
            findings.doubled_bos(encoding, for_templates(tokenizer, add_special=True)),
        ]
    return replace(encoding, notes=tuple(chain(encoding.notes, *found)))


def _picture_passages(encoding: ChatEncoding) -> Iterator[Passage]:
    for placed in encoding.pictures:
        if tokens := placed.tokens:
            span = int(encoding.starts[tokens.start]), int(encoding.ends[tokens.start])
            yield Passage(placed.picture.message, "picture", "", (span,), Fate.KEPT)


def _layer(encoding: ChatEncoding, values: Sequence[tuple[Span, int]], elsewhere: int) -> Integers:
    layer = np.full(len(encoding), elsewhere, np.int32)
    for span, value in values:
        tokens = tokens_of(encoding, span)
        layer[tokens.start : tokens.stop] = value
    return layer
