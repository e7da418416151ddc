"""The GGUF models that Ollama and LM Studio keep on this machine."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

OLLAMA_MODEL_LAYER = "application/vnd.ollama.image.model"
OLLAMA_REGISTRY = "registry.ollama.ai/"
OLLAMA_SERVICE_STORE = Path("/usr/share/ollama/.ollama/models")
"""Where Ollama's installer for Linux puts them."""
MAX_JSON_BYTES = 1 << 20


@dataclass(frozen=True)
class LocalModel:
    name: str
    path: Path


def ollama_models() -> list[LocalModel]:
    stores = [Path.home() / ".ollama" / "models", OLLAMA_SERVICE_STORE]
    if configured := os.environ.get("OLLAMA_MODELS"):
        stores.insert(0, Path(configured))
    return [model for store in dict.fromkeys(stores) for model in _ollama_store(store)]


def ollama_name(blob: Path) -> str | None:
    """What `ollama list` calls the model in this file."""
    return next((model.name for model in _ollama_store(blob.parent.parent) if model.path == blob), None)


def lm_studio_models() -> list[LocalModel]:
    """Named publisher/model/file. Projectors and all shards but the first are left out."""
    from engine.families.gguf.locating import looks_secondary

    homes = Path.home() / ".lmstudio", Path.home() / ".cache" / "lm-studio"
    stores = [home / "models" for home in homes]
    for home in homes:
        match _json(home / "settings.json"):
            case {"downloadsFolder": str(folder)} if folder:
                stores.append(Path(folder))
    return [
        LocalModel(path.relative_to(store).with_suffix("").as_posix(), path)
        for store in dict.fromkeys(stores)
        for path in _files(store, "*/*/*.gguf") + _files(store, "*/*/*/*.gguf")
        if not looks_secondary(path.name)
    ]


def _ollama_store(store: Path) -> Iterator[LocalModel]:
    for manifest in _files(store / "manifests", "*/*/*/*"):
        host, namespace, model, tag = manifest.parts[-4:]
        name = f"{host}/{namespace}/{model}:{tag}".removeprefix(OLLAMA_REGISTRY).removeprefix("library/")
        for digest in _model_digests(_json(manifest)):
            for blob in _files(store / "blobs", digest.replace(":", "-")):
                yield LocalModel(name, blob)


def _model_digests(manifest: object) -> Iterator[str]:
    match manifest:
        case {"layers": list(layers)}:
            for layer in layers:
                match layer:
                    case {"mediaType": kind, "digest": str(digest)} if kind == OLLAMA_MODEL_LAYER:
                        if digest.replace(":", "").isalnum():
                            yield digest


def _files(folder: Path, pattern: str) -> list[Path]:
    """Another program's store may be missing or closed to this user, which is no error."""
    with suppress(OSError, ValueError):
        return sorted(path for path in folder.glob(pattern) if path.is_file())
    return []


def _json(path: Path) -> object:
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        return json.loads(file.read(MAX_JSON_BYTES))
    return None
