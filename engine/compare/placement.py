"""Where each encoding's tokens fall in the source of the first, which is the lead.

Encodings of one text know that already. A chat in another template, or pasted ids, have a source of
their own, and are matched to the lead: by ids if the vocabulary is shared, and otherwise by text.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Flags, Ids, Offsets
from engine.chat.result import ChatEncoding
from engine.compare.matching import Run, common_runs
from engine.encoding import Encoding, Layer

SHORTEST_MATCH_BYTES = 4


@dataclass(frozen=True, eq=False)
class Placement:
    ids: Ids
    starts: Offsets
    ends: Offsets
    foreign: Flags | None = None
    """The tokens of text that the lead does not have."""


def has_same_source(lead: Encoding, other: Encoding) -> bool:
    return lead.aligned and other.aligned and lead.source == other.source


def placed(lead: Encoding, other: Encoding, *, by_ids: bool) -> Placement:
    if other is lead or has_same_source(lead, other):
        return Placement(other.ids, other.starts, other.ends)
    pins = _message_edges(lead, other)
    if by_ids:
        indices = np.arange(len(other), dtype=np.int32)
        starts, ends, _ = _carried(common_runs(lead.ids, other.ids, pins), indices, indices + 1, len(lead))
        edges = np.insert(lead.ends, 0, 0)
        return Placement(other.ids, np.append(lead.starts, edges[-1])[starts], edges[ends])
    runs = common_runs(
        np.frombuffer(lead.source, np.uint8),
        np.frombuffer(other.source, np.uint8),
        [(lead.offset_before(ours), other.offset_before(theirs)) for ours, theirs in pins],
        shortest=SHORTEST_MATCH_BYTES,
    )
    return Placement(other.ids, *_carried(runs, other.starts, other.ends, len(lead.source)))


def _carried(runs: list[Run], starts: Offsets, ends: Offsets, size: int) -> tuple[Offsets, Offsets, Flags]:
    """Spans on the right of `runs` as spans on the left. One in a gap between runs gets the whole gap."""
    lefts, rights, lengths = np.array(runs, np.int32).T
    first = rights.searchsorted(starts, "right") - 1
    last = np.maximum(rights.searchsorted(ends) - 1, 0)
    new_starts = lefts[first] + np.minimum(starts - rights[first], lengths[first])
    in_gap = ends - rights[last] > lengths[last]
    new_ends = np.where(in_gap, np.append(lefts[1:], size)[last], lefts[last] + ends - rights[last])
    return new_starts, new_ends.astype(np.int32), (in_gap | (first != last)) & (starts < ends)


def _message_edges(lead: Encoding, other: Encoding) -> list[tuple[int, int]]:
    """The token indices at which each turn, and the message in it, begin and end in both."""
    if not isinstance(lead, ChatEncoding) or not isinstance(other, ChatEncoding):
        return []
    edges: list[tuple[int, int]] = []
    for number in range(min(len(lead.turns), len(other.turns))):
        ours, theirs = _edges_of(lead, number), _edges_of(other, number)
        if ours and theirs:
            edges += zip(ours, theirs, strict=True)
    return edges


def _edges_of(chat: ChatEncoding, number: int) -> tuple[int, ...]:
    """There are none if the message was dropped, or merged into another."""
    turn = chat.turns[number]
    content = np.flatnonzero(chat.layers[Layer.MESSAGE][turn.start : turn.stop] == number)
    return (turn.start, turn[content[0]], turn[content[-1]] + 1, turn.stop) if len(content) else ()
