"""What a vision model's processor does to a chat: each picture's placeholder becomes many tokens."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from engine.arrays import boundaries_of
from engine.chat import hosts
from engine.chat.pictures import Picture
from engine.chat.result import ChatEncoding, Concern, Grid, PlacedPicture
from engine.encoding import Layer
from engine.errors import InspectorError
from engine.host import HostFailed, JobFailed
from engine.inputs import Preview
from engine.tokenizer import Tokenizer

MAX_PIXEL_LIMIT = 40_000_000
PLACEHOLDERS = ("<|image_pad|>", "<|image|>")
NEEDS_TORCH = "Positions need PyTorch. Install Tokenizer Inspector with pip, with the extra `torch`."
SUPPORTED = "Qwen2-VL, Qwen2.5-VL, Qwen3-VL, GLM-4V and Mllama"


@dataclass(frozen=True)
class PixelLimits:
    """None keeps the model's own."""

    least: int | None = None
    most: int | None = None

    def __post_init__(self) -> None:
        if not all(limit is None or 0 < limit <= MAX_PIXEL_LIMIT for limit in (self.least, self.most)):
            raise InspectorError(f"A pixel limit must be between 1 and {MAX_PIXEL_LIMIT:,}.")


@dataclass(frozen=True)
class Vision:
    placeholder: int
    processor_config: str
    model_config: str
    """Both are JSON, which can key a cache."""


def vision_of(tokenizer: Tokenizer) -> Vision | None:
    """None for a text-only model."""
    read = tokenizer.files.model_json
    processor = read("processor_config.json").get("image_processor") or read("preprocessor_config.json")
    if not isinstance(processor, dict) or "image_processor_type" not in processor:
        return None
    model, ids = read("config.json"), tokenizer.vocabulary.ids_by_piece
    # The processor knows its placeholder by its spelling.
    candidates = (*map(ids.get, PLACEHOLDERS), model.get("image_token_id"), model.get("image_token_index"))
    placeholder = next((token_id for token_id in candidates if type(token_id) is int), None)
    return None if placeholder is None else Vision(placeholder, json.dumps(processor), json.dumps(model))


def has_torch() -> bool:
    return find_spec("torch") is not None


def widened(
    encoding: ChatEncoding, pictures: Sequence[Picture], tokenizer: Tokenizer, limits: PixelLimits
) -> ChatEncoding:
    """With each picture's tokens, and a note on each whose cost is not known."""
    if not pictures:
        return encoding
    if not (vision := vision_of(tokenizer)):
        message = (
            f"{tokenizer.name} has no image processor, so pictures are not counted. {SUPPORTED} have one."
        )
        return replace(encoding, pictures=tuple(map(PlacedPicture, pictures))).noting(
            message, Concern.PICTURE
        )

    places = np.flatnonzero(encoding.ids == vision.placeholder).tolist()
    counts, outcomes = np.ones(len(encoding), np.int32), [_outcome(p, vision, limits) for p in pictures]
    for place, outcome in zip(places, outcomes, strict=False):
        counts[place] = outcome.token_count if isinstance(outcome, Grid) else 1
    firsts = boundaries_of(counts)
    ranges = [range(firsts[place], firsts[place + 1]) for place in places] + [range(0)] * (len(pictures) + 1)

    # As after any rewrite, the first token gets the placeholder's text and the others are empty.
    ends = encoding.ends.repeat(counts)
    starts = ends.copy()
    starts[firsts[:-1]] = encoding.starts
    placed = tuple(
        PlacedPicture(picture, outcome, tokens)
        if isinstance(outcome, Grid)
        else PlacedPicture(replace(picture, problem=outcome), None, tokens)
        for picture, outcome, tokens in zip(pictures, outcomes, ranges, strict=False)
    )
    ids, inserted = encoding.ids.repeat(counts), encoding.inserted.repeat(counts)
    encoding = replace(encoding, ids=ids, starts=starts, ends=ends, inserted=inserted, pictures=placed)
    for unknown in (each for each in placed if not each.grid):
        picture = unknown.picture
        message = (
            f"The cost of {picture.name} in message {picture.message + 1} is not known: {picture.problem}."
        )
        encoding = encoding.noting(message, Concern.PICTURE, unknown.tokens)
    if len(places) == len(pictures):
        return encoding
    piece = tokenizer.vocabulary.get(vision.placeholder).piece
    message = (
        f"The number of pictures, {len(pictures)}, is not that of {piece} tokens, {len(places)}. "
        "The model would refuse this."
    )
    return encoding.noting(message, Concern.PICTURE, ranges[len(pictures)])


def with_positions(encoding: ChatEncoding, tokenizer: Tokenizer, preview: Preview | None) -> ChatEncoding:
    """With each token's time, row and column, if its pictures are grids of tokens."""
    grids = [
        placed.grid for placed in encoding.pictures if placed.tokens and placed.grid and placed.grid.merge
    ]
    if not grids or len(grids) < len(encoding.pictures) or not (vision := vision_of(tokenizer)):
        return encoding
    if not has_torch():
        return encoding.noting(NEEDS_TORCH, Concern.PICTURE)
    if preview and not hosts.POSITIONS.is_warm:
        preview(encoding)
    try:
        rows = hosts.POSITIONS.ask(
            "positions",
            config=vision.model_config,
            ids=encoding.ids.tolist(),
            pictures=[[placed.tokens.start, placed.tokens.stop] for placed in encoding.pictures],
            grids=[grid.shape for grid in grids],
        )
    except (JobFailed, HostFailed) as error:
        return encoding.noting(
            f"transformers gives no positions for {tokenizer.name}: {error}", Concern.PICTURE
        )
    return replace(encoding, layers={**encoding.layers, Layer.POSITION: np.array(rows, np.int32).T})


def _outcome(picture: Picture, vision: Vision, limits: PixelLimits) -> Grid | str:
    return _grid(vision.processor_config, picture.size, limits) if picture.size else picture.problem


@lru_cache(maxsize=1024)
def _grid(config: str, size: tuple[int, int], limits: PixelLimits) -> Grid | str:
    """Or why there is none."""
    try:
        answer: dict[str, Any] = hosts.PICTURES.ask(
            "grid", config=config, width=size[0], height=size[1], **vars(limits)
        )
    except JobFailed as error:
        return str(error).rstrip(".")
    frames, rows, columns = answer.pop("shape")
    least, most = answer.pop("pixel_limits") or (0, 0)
    return Grid(**answer, shape=(frames, rows, columns), pixel_limits=(least, most) if most else None)
