"""What a vision model's processor does to a chat: each picture's placeholder becomes many tokens."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from engine.arrays import Integers, boundaries_of
from engine.chat import hosts
from engine.chat.formats import model_file
from engine.chat.pictures import Picture
from engine.chat.result import Concern, Finding, Grid, PlacedPicture
from engine.encoding import Encoding
from engine.errors import InspectorError
from engine.host import JobFailed
from engine.host.process import TIME_LIMIT_SECONDS
from engine.tokenizer import Tokenizer

MAX_PIXEL_LIMIT = 40_000_000
PLACEHOLDERS = ("<|image_pad|>", "<|image|>")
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
    processor = model_file(tokenizer, "processor_config.json").get("image_processor") or model_file(
        tokenizer, "preprocessor_config.json"
    )
    if not isinstance(processor, dict) or "image_processor_type" not in processor:
        return None
    model, ids = model_file(tokenizer, "config.json"), tokenizer.vocabulary.ids_by_piece
    # The processor knows its placeholder by its spelling.
    candidates = (*map(ids.get, PLACEHOLDERS), model.get("image_token_id"), model.get("image_token_index"))
    placeholder = next((token_id for token_id in candidates if type(token_id) is int), None)
    return None if placeholder is None else Vision(placeholder, json.dumps(processor), json.dumps(model))


def has_torch() -> bool:
    return find_spec("torch") is not None


def widen(
    encoding: Encoding, pictures: Sequence[Picture], tokenizer: Tokenizer, limits: PixelLimits
) -> tuple[Encoding, list[PlacedPicture]]:
    """The encoding with each picture's tokens, and a note on each whose cost is not known."""
    vision = vision_of(tokenizer) if pictures else None
    if not vision:
        message = f"{tokenizer.name} has no image processor, so pictures are not counted. {SUPPORTED} have."
        notes = (Finding(message, concern=Concern.PICTURE),) if pictures else ()
        return replace(encoding, notes=notes), list(map(PlacedPicture, pictures))

    places = np.flatnonzero(encoding.ids == vision.placeholder).tolist()
    counts, outcomes = np.ones(len(encoding), np.int32), [_outcome(p, vision, limits) for p in pictures]
    for place, outcome in zip(places, outcomes, strict=False):
        counts[place] = outcome.token_count if isinstance(outcome, Grid) else 1
    firsts = boundaries_of(counts)
    ranges = [range(firsts[place], firsts[place + 1]) for place in places] + [range(0)] * len(pictures)

    placed, findings = [], []
    for picture, outcome, tokens in zip(pictures, outcomes, ranges, strict=False):
        placed.append(PlacedPicture(picture, outcome if isinstance(outcome, Grid) else None, tokens))
        if isinstance(outcome, str):
            message = f"The cost of {picture.name} in message {picture.message + 1} is not known: {outcome}."
            findings.append(Finding(message, tokens or None, concern=Concern.PICTURE))
    if len(places) != len(pictures):
        message = (
            f"The chat's pictures ({len(pictures)}) and its {tokenizer.vocabulary.get(vision.placeholder).piece} "
            f"tokens ({len(places)}) do not match in number. The model would refuse it."
        )
        findings.append(Finding(message, ranges[len(pictures)] or None, concern=Concern.PICTURE))

    ends = encoding.ends.repeat(counts)
    starts = ends.copy()
    starts[firsts[:-1]] = encoding.starts
    ids, inserted = encoding.ids.repeat(counts), encoding.inserted.repeat(counts)
    return replace(
        encoding, ids=ids, starts=starts, ends=ends, inserted=inserted, notes=tuple(findings)
    ), placed


def have_positions(pictures: Sequence[PlacedPicture]) -> bool:
    return bool(pictures) and all(placed.tokens and placed.grid and placed.grid.merge for placed in pictures)


def positions(encoding: Encoding, pictures: Sequence[PlacedPicture], tokenizer: Tokenizer) -> Integers:
    """Time, row and column for each token, from the model's `get_rope_index`."""
    if not has_torch():
        raise InspectorError("Positions need PyTorch. Install it beside this app with `pip install torch`.")
    vision = vision_of(tokenizer)
    assert vision
    try:
        rows = hosts.POSITIONS.ask(
            "positions",
            time_limit=TIME_LIMIT_SECONDS,
            config=vision.model_config,
            ids=encoding.ids.tolist(),
            pictures=[[placed.tokens.start, placed.tokens.stop] for placed in pictures],
            grids=[placed.grid.shape for placed in pictures if placed.grid],
        )
    except JobFailed as error:
        raise InspectorError(f"transformers gives no positions for {tokenizer.name}: {error}") from None
    return np.array(rows, np.int32).T


def _outcome(picture: Picture, vision: Vision, limits: PixelLimits) -> Grid | str:
    return _grid(vision.processor_config, picture.size, limits) if picture.size else picture.problem


@lru_cache(maxsize=1024)
def _grid(config: str, size: tuple[int, int], limits: PixelLimits) -> Grid | str:
    """Or why there is none."""
    try:
        answer: dict[str, Any] = hosts.PICTURES.ask(
            "grid", time_limit=TIME_LIMIT_SECONDS, config=config, size=size, **vars(limits)
        )
    except JobFailed as error:
        return str(error).rstrip(".")
    return Grid(**{key: tuple(value) if isinstance(value, list) else value for key, value in answer.items()})
