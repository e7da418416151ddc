"""A batch as an input: each line is encoded, truncated, framed and padded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from engine import jobs
from engine.arrays import Ids, Integers, Offsets, flattened
from engine.batch.template import Template, template_of
from engine.encoding import Encoding, Layer, Note
from engine.errors import InspectorError
from engine.inputs import Preview
from engine.tokenizer import Tokenizer

MAX_ROWS = 100_000
MAX_TOKENS = 20_000_000
"""Padding included: one long line widens every row."""
LINE = re.compile(rb"([^\r\n]*)(?:\r\n|\r|\n)|([^\r\n]+)")

ID, START, END, INSERTED, TYPE_ID, ATTENTION = range(6)
"""While a batch is put together, its tokens are an array with these rows."""


class Side(StrEnum):
    LEFT = "left"
    RIGHT = "right"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Padded(Encoding):
    """The rows end to end. Padding counts as inserted, and text that was cut off as dropped."""

    shape: tuple[int, int]
    pad_side: Side
    cut_side: Side
    cut_ids: Ids
    """What truncation removed, row after row."""
    cut_boundaries: Offsets

    def cut_from(self, row: int) -> Ids:
        return self.cut_ids[self.cut_boundaries[row] : self.cut_boundaries[row + 1]]

    @property
    def tensors(self) -> dict[str, Integers]:
        """What the model is called with."""
        arrays = {
            "input_ids": self.ids,
            "token_type_ids": self.layers.get(Layer.TYPE_ID),
            "attention_mask": self.layers[Layer.ATTENTION],
        }
        return {name: array.reshape(self.shape) for name, array in arrays.items() if array is not None}


@dataclass(frozen=True)
class Batch:
    source: bytes
    """UTF-8. Each line is a row, an empty one too."""
    max_length: int | None = None
    """Longer rows are truncated, and keep the tokens that the tokenizer adds."""
    pad_to_max: bool = False
    """Pad to `max_length`, and not just to the longest row."""
    pad_side: Side | None = None
    """None is the tokenizer's own side. So too `cut_side`."""
    cut_side: Side | None = None
    pairs: bool = False
    """A tab divides each line into two texts."""

    def encode(
        self, tokenizer: Tokenizer, previous: Encoding | None = None, preview: Preview | None = None
    ) -> Padded:
        template = template_of(tokenizer, self.pairs)
        room = self._room(sum(slot.text is None for slot in template.slots))
        cut_side = self.cut_side or _own_cut_side(tokenizer)
        rows, cuts, width = [], [], (self.max_length or 0) if self.pad_to_max else 0
        for spans in self._spans():
            texts = [_tokens(tokenizer, template, self.source, *span) for span in spans]
            kept, cut = _truncated(texts, room, cut_side)
            rows.append(_filled(template, kept, spans))
            cuts.append(cut)
            width = max(width, rows[-1].shape[1])
            if len(rows) * width > MAX_TOKENS:
                raise InspectorError(
                    f"Padded to {width:,} tokens a row, the batch is over {MAX_TOKENS:,} tokens. "
                    "Set a smaller maximum length, or take fewer lines."
                )
        padded = self._padded(tokenizer, rows, cuts, width, cut_side)
        return replace(padded, notes=padded.notes + template.notes)

    def _room(self, added: int) -> int | None:
        if self.max_length is not None and self.max_length < added:
            raise InspectorError(
                f"The tokenizer adds {added} tokens to each row, so the maximum length must be at least that."
            )
        return None if self.max_length is None else self.max_length - added

    def _spans(self) -> Iterator[list[tuple[int, int]]]:
        """For each row, the byte offsets of its one or two texts."""
        if _line_breaks(self.source) >= MAX_ROWS:
            raise InspectorError(
                f"A batch has at most {MAX_ROWS:,} lines. Take fewer, or inspect them as text."
            )
        for number, line in enumerate(LINE.finditer(self.source), 1):
            jobs.report(line.start(), len(self.source))
            start, end = line.span(line.lastindex or 0)
            if not self.pairs:
                yield [(start, end)]
            elif (tab := self.source.find(b"\t", start, end)) >= 0:
                yield [(start, tab), (tab + 1, end)]
            elif start == end:
                yield [(start, end)] * 2
            else:
                raise InspectorError(
                    f"Line {number:,} has no tab. In a batch of pairs, one divides the texts."
                )

    def _padded(
        self, tokenizer: Tokenizer, rows: list[Ids], cuts: list[Ids], width: int, cut_side: Side
    ) -> Padded:
        side = self.pad_side or (Side.LEFT if tokenizer.pipeline.pads_left else Side.RIGHT)
        pad_id, remark = _pad_id(tokenizer)
        grid = np.zeros((ATTENTION + 1, len(rows), width), np.int32)
        grid[ID], grid[INSERTED] = pad_id, True
        for index, row in enumerate(rows):
            jobs.checkpoint()
            first = width - row.shape[1] if side is Side.LEFT else 0
            grid[:, index, first : first + row.shape[1]] = row
            if row.size:
                grid[START : END + 1, index, :first] = row[START, 0]
        tokens = grid.reshape(len(grid), -1)
        # That leaves the other padding at 0. It belongs where the token before it ends.
        is_padding = tokens[ATTENTION] == 0
        np.maximum.accumulate(tokens[END], out=tokens[END])
        tokens[START, is_padding] = tokens[END, is_padding]

        layers: dict[str, Integers] = {Layer.ATTENTION: tokens[ATTENTION]}
        if self.pairs:
            layers[Layer.TYPE_ID] = tokens[TYPE_ID]
        cut_ids, cut_boundaries = flattened(cuts)
        return Padded(
            self.source,
            tokens[ID],
            tokens[START],
            tokens[END],
            tokens[INSERTED].astype(np.bool_),
            tokenizer.vocabulary,
            layers=layers,
            notes=(Note(remark),) if remark and is_padding.any() else (),
            shape=(len(rows), width),
            pad_side=side,
            cut_side=cut_side,
            cut_ids=cut_ids,
            cut_boundaries=cut_boundaries,
        )


def is_batch_by_default(tokenizer: Tokenizer, source: bytes) -> bool:
    """Whether the model takes one sentence at a time, and `source` has several lines."""
    return tokenizer.blueprint.sentence_level and 0 < _line_breaks(source) < MAX_ROWS


def _line_breaks(source: bytes) -> int:
    """Between lines, so not counting one at the very end."""
    breaks = source.count(b"\n") + source.count(b"\r") - source.count(b"\r\n")
    return breaks - source.endswith((b"\n", b"\r"))


def _tokens(tokenizer: Tokenizer, template: Template, source: bytes, byte_start: int, byte_end: int) -> Ids:
    """One text's own tokens, with their spans in the whole source."""
    encoding = tokenizer.encode(source[byte_start:byte_end], progress=jobs.unreported)
    tokens = np.ones((ATTENTION + 1, len(encoding)), np.int32)
    tokens[ID], tokens[INSERTED] = encoding.ids, encoding.inserted
    tokens[START], tokens[END] = encoding.starts + byte_start, encoding.ends + byte_start
    return tokens[:, len(template.before) : len(encoding) - len(template.after)]


def _truncated(texts: list[Ids], room: int | None, side: Side) -> tuple[list[Ids], Ids]:
    """What is kept of each text, and the ids that are cut off."""
    lengths = [text.shape[1] for text in texts]
    kept, cut = [], []
    for text, length, share in zip(texts, lengths, _shares(lengths, room), strict=True):
        place = share if side is Side.RIGHT else length - share
        head, tail = text[:, :place], text[:, place:]
        kept.append(head if side is Side.RIGHT else tail)
        cut.append((tail if side is Side.RIGHT else head)[ID])
    return kept, np.concatenate(cut)


def _shares(lengths: list[int], room: int | None) -> list[int]:
    """How many tokens each text keeps. Of a pair, the longer gives way first, as in transformers."""
    if room is None or sum(lengths) <= room:
        return lengths
    if len(lengths) == 1:
        return [room]
    shorter = min(*lengths, room // 2)
    return [shorter, room - shorter] if lengths[0] <= lengths[1] else [room - shorter, shorter]


def _filled(template: Template, texts: list[Ids], spans: Sequence[tuple[int, int]]) -> Ids:
    parts, byte_offset = [], spans[0][0]
    for slot in template.slots:
        if slot.text is None:
            parts.append(np.array([[slot.token_id, byte_offset, byte_offset, True, 0, 1]], np.int32).T)
        else:
            parts.append(texts[slot.text])
            byte_offset = spans[slot.text][1]
        parts[-1][TYPE_ID] = slot.type_id
    return np.concatenate(parts, axis=1)


def _own_cut_side(tokenizer: Tokenizer) -> Side:
    is_left = tokenizer.files.json("tokenizer_config.json").get("truncation_side") == Side.LEFT
    return Side.LEFT if is_left else Side.RIGHT


def _pad_id(tokenizer: Tokenizer) -> tuple[int, str]:
    """The id to pad with, and what to say if it is only a stand-in."""
    roles = tokenizer.roles
    if "PAD" in roles:
        return roles["PAD"], ""
    stand_in = "EOS" if "EOS" in roles else "id 0"
    return roles.get("EOS", 0), f"This tokenizer has no PAD token, so the rows are padded with {stand_in}."
