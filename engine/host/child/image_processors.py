"""What transformers' image processors make of a picture of some size. They need no torch."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

PROCESSORS = ("Qwen2VLImageProcessor", "Glm4vImageProcessor", "MllamaImageProcessor")
ALIASES = {"Qwen2_5_VLImageProcessor": "Qwen2VLImageProcessor"}
"""The first Qwen2.5-VL checkpoints name a class that transformers has since dropped."""
MAX_PIXELS = 64_000_000
GEOMETRY_ONLY = {"do_rescale": False, "do_normalize": False, "resample": 0, "return_tensors": "np"}


def warm_up() -> None:
    for name in PROCESSORS:
        _class_named(name)


@lru_cache(maxsize=8)
def grid(config: str, width: int, height: int, least: int | None, most: int | None) -> dict[str, Any]:
    """A blank picture stands in, so the user's is never decoded."""
    from PIL import Image

    processor, blank = _processor(config), Image.new("RGB", (width, height), "white")
    if hasattr(processor, "max_image_tiles"):
        return _tiles(processor, blank)
    limits = {
        "shortest_edge": least or processor.size["shortest_edge"],
        "longest_edge": most or processor.size["longest_edge"],
    }
    if limits["shortest_edge"] > limits["longest_edge"]:
        raise ValueError("the least pixels ({:,}) exceed the most ({:,})".format(*limits.values()))
    if (
        processor.get_number_of_image_patches(height, width, {"size": limits}) * processor.patch_size**2
        > MAX_PIXELS
    ):
        raise ValueError(f"it would be resized to more than {MAX_PIXELS:,} pixels")
    frames, rows, columns = processor(blank, size=limits, **GEOMETRY_ONLY)["image_grid_thw"][0].tolist()
    return {
        "width": columns * processor.patch_size,
        "height": rows * processor.patch_size,
        "patch": processor.patch_size,
        "shape": [frames, rows, columns],
        "merge": processor.merge_size,
        "pixel_limits": list(limits.values()),
    }


def _tiles(processor: Any, blank: Any) -> dict[str, Any]:
    from transformers.models.mllama.image_processing_pil_mllama import get_all_supported_aspect_ratios

    made = processor([[blank]], **GEOMETRY_ONLY)
    ratios = get_all_supported_aspect_ratios(processor.max_image_tiles)
    rows, columns = ratios[made["aspect_ratio_ids"][0][0] - 1]
    # The tiles are padded with black, so the white is the resized picture.
    white = made["pixel_values"][0, 0, : rows * columns, 0] > 0
    return {
        "width": int(white[:columns, 0, :].sum()),
        "height": int(white[::columns, :, 0].sum()),
        "patch": white.shape[-1],
        "shape": [1, rows, columns],
        "merge": None,
        "pixel_limits": None,
    }


@lru_cache(maxsize=4)
def _processor(config: str) -> Any:
    settings = json.loads(config)
    name = str(settings["image_processor_type"]).removesuffix("Fast").removesuffix("Pil")
    if (name := ALIASES.get(name, name)) not in PROCESSORS:
        raise ValueError(f"{name} is not one of the supported processors, {', '.join(PROCESSORS)}")
    return _class_named(name).from_dict(settings)


def _class_named(name: str) -> Any:
    import transformers

    return getattr(transformers, f"{name}Pil")
