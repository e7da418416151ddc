"""The three-part positions of a vision model, from its own `get_rope_index`."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

TYPES = ("qwen2_vl", "qwen2_5_vl", "qwen3_vl", "glm4v")


def warm_up() -> None:
    from transformers import CONFIG_MAPPING, MODEL_MAPPING

    for model_type in TYPES:
        _ = MODEL_MAPPING[CONFIG_MAPPING[model_type]]


def positions(config: str, ids: list[int], pictures: list[list[int]], grids: list[list[int]]) -> Any:
    """Three rows: time, row and column. `pictures` has the first token of each, and the one after it."""
    import torch

    input_ids = torch.tensor([ids])
    is_picture = torch.zeros_like(input_ids)
    for first, stop in pictures:
        is_picture[0, first:stop] = 1
    found, _ = _model(config).get_rope_index(
        input_ids, mm_token_type_ids=is_picture, image_grid_thw=torch.tensor(grids)
    )
    return found[:, 0].tolist()


@lru_cache(maxsize=2)
def _model(config: str) -> Any:
    """Positions depend on the configuration alone, so the model gets no layers, let alone weights."""
    import torch
    from transformers import CONFIG_MAPPING, MODEL_MAPPING

    settings = json.loads(config)
    if settings.get("model_type") not in CONFIG_MAPPING:
        raise ValueError("config.json is missing, or names no model that transformers has.")
    config_class = CONFIG_MAPPING[settings["model_type"]]
    model_class: Any = MODEL_MAPPING[config_class]
    model = model_class.__new__(model_class)
    torch.nn.Module.__init__(model)
    model.config = config_class.from_dict(settings)
    return model
