"""Which of the named values in a paste or a file are the ids, and which come along as layers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Ids, Integers, Offsets, flattened
from engine.batch import MAX_ROWS
from engine.encoding import IGNORED_ID, Layer
from engine.errors import InspectorError
from engine.wording import counted

Rows = Sequence[NDArray[Any]]

UNNAMED = ""
ID_NAMES = (
    "input_ids",
    "prompt_token_ids",
    "token_ids",
    "ids",
    "tokens",
    "output_ids",
    "sequences",
    "id",
    UNNAMED,
    "labels",
)
"""The first of these that is there holds the ids."""
LAYERS_BY_NAME = {
    "labels": Layer.LOSS,
    "loss_mask": Layer.LOSS,
    "assistant_masks": Layer.LOSS,
    "completion_mask": Layer.LOSS,
    "attention_mask": Layer.ATTENTION,
    "token_type_ids": Layer.TYPE_ID,
}
MAX_IDS = 50_000_000
LARGEST_ID = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Listing:
    """Ids that no tokenizer has seen yet, so some may be outside its vocabulary."""

    ids: Ids
    """The rows end to end."""
    boundaries: Offsets
    """Where each row begins, and where the last one ends."""
    layers: Mapping[str, Integers] = field(default_factory=dict)
    """By `Layer`, with a value for each id."""
    remarks: tuple[str, ...] = ()
    """What the user should know about how these were read."""

    @property
    def row_count(self) -> int:
        return len(self.boundaries) - 1

    @property
    def rows(self) -> Offsets:
        """For each id, the index of its row."""
        return np.repeat(np.arange(self.row_count, dtype=np.int32), np.diff(self.boundaries))

    @property
    def size_in_words(self) -> str:
        return _shape_in_words(self.boundaries, "id")

    def row(self, index: int) -> Ids:
        return self.ids[self.boundaries[index] : self.boundaries[index + 1]]


def listing_of(
    names: Collection[str], rows_of: Callable[[str], Rows], remarks: Sequence[str] = ()
) -> Listing:
    """Only the values that matter are read, so whatever is wrong with the others does no harm."""
    if not names:
        return Listing(*flattened([]))
    id_name, *rivals = _id_names(names)
    ids, boundaries = _flat(id_name, rows_of(id_name))
    notes = [*remarks, *(f"The ids shown are {id_name}. {rival} is left out." for rival in rivals)]
    layers: dict[str, Integers] = {}
    for name in filter(names.__contains__, LAYERS_BY_NAME):
        values, own_boundaries = _flat(name, rows_of(name))
        if not np.array_equal(own_boundaries, boundaries):
            own, wanted = _shape_in_words(own_boundaries, "value"), _shape_in_words(boundaries, "id")
            notes.append(f"{name} has {own} and there are {wanted}, so it is left out.")
            continue
        layer = LAYERS_BY_NAME[name]
        if name == "labels":
            notes += _doubts_about_labels(values, ids)
            values = (values != IGNORED_ID).astype(np.int32)
        elif layer is Layer.LOSS:
            values = (values != 0).astype(np.int32)
        # Where there are both labels and a mask, a token is learned only if each lets it through.
        layers[layer] = values & layers[layer] if layer in layers else values
    if Layer.LOSS not in layers and (ids == IGNORED_ID).any():
        layers[Layer.LOSS] = (ids != IGNORED_ID).astype(np.int32)
    return Listing(ids, boundaries, layers, tuple(notes))


def _id_names(names: Collection[str]) -> list[str]:
    """The name of the ids, and then any others that might have been meant."""
    if known := [name for name in ID_NAMES if name in names]:
        return [known[0], *(name for name in known[1:] if name not in (UNNAMED, "id", "labels"))]
    if len(others := [name for name in names if name not in LAYERS_BY_NAME]) == 1:
        return others
    found = ", ".join(repr(name[:40]) for name in list(names)[:6])
    raise InspectorError(f"There is no input_ids here, only {found}. Give the ids alone, or under that name.")


def _flat(name: str, rows: Rows) -> tuple[Ids, Offsets]:
    if len(rows) > MAX_ROWS or sum(map(len, rows)) > MAX_IDS:
        raise too_many()
    values, boundaries = flattened(rows)
    for is_wrong, fault in (
        (values != np.trunc(values), "is not a whole number. Give token ids, not scores or embeddings"),
        ((values < -LARGEST_ID) | (values > LARGEST_ID), "is not below 2³¹. Look for a missing comma"),
    ):
        if is_wrong.any():
            raise InspectorError(f"Value {is_wrong.argmax() + 1:,} of {name or 'the ids'} {fault}.")
    return values.astype(np.int32), boundaries


def too_many() -> InspectorError:
    return InspectorError(f"These are over {MAX_IDS:,} ids, or over {MAX_ROWS:,} rows. Take fewer.")


def _shape_in_words(boundaries: Offsets, noun: str) -> str:
    rows, count = len(boundaries) - 1, int(boundaries[-1])
    return counted(count, noun) + (f" in {rows:,} rows" if rows > 1 else "")


def _doubts_about_labels(labels: Ids, ids: Ids) -> list[str]:
    is_label = labels != IGNORED_ID
    if not (differing := np.count_nonzero(is_label & (labels != ids))):
        return []
    if np.count_nonzero(is_label[:-1] & (labels[:-1] != ids[1:])) * 2 < differing:
        return [
            "The labels are already shifted by one, so the overlay marks the token before each that is "
            "learned. A transformers model would shift them again."
        ]
    return [f"The labels differ from the ids at {differing:,} of {len(ids):,} places."]
