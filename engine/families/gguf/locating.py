"""From any GGUF file of a model to the one that holds its tokenizer."""

import re
from pathlib import Path

from engine.errors import InspectorError
from engine.families.gguf.description import PREFIX
from engine.families.gguf.header import Header, read_header

SHARD_NUMBER = re.compile(r"-(\d{5})(?=-of-\d{5}\.gguf$)", re.IGNORECASE)
FIRST = "-00001"
COMPANIONS = {
    "mmproj": "a multimodal projector (mmproj), which turns images or sound into embeddings",
    "adapter": "an adapter, such as a LoRA",
    "imatrix": "an importance matrix for quantising",
}
"""By `general.type`."""


def looks_secondary(name: str) -> bool:
    """Whether the name is that of a later shard or of a projector."""
    return SHARD_NUMBER.sub(FIRST, name) != name or "mmproj" in name.lower()


def tokenizer_header(path: Path) -> Header:
    first = path.with_name(SHARD_NUMBER.sub(FIRST, path.name))
    # A later shard may be half downloaded, so it is not even read if the first is there.
    header = read_header(first if first.exists() else path)
    if PREFIX + "tokens" in header.metadata:
        return header
    if (index := header.get("split.no", 0)) > 0:
        name = first.name if first != path else "the first shard"
        raise InspectorError(
            f"{path} is shard {index + 1} of a split model, whose tokenizer is in {name}. Open that file, "
            "or put it in the same folder."
        )
    kind = "mmproj" if header.get("general.architecture", "") == "clip" else header.get("general.type", "")
    if kind in COMPANIONS:
        raise InspectorError(
            f"{path} is {COMPANIONS[kind]}. It has no tokenizer: open the model's main GGUF."
        )
    raise InspectorError(
        f"{path} is a GGUF without a tokenizer. Open the original model's tokenizer instead."
    )
