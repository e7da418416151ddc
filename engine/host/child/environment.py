"""What an interpreter of the user's has installed, and a SentencePiece model as its libraries read it."""

from __future__ import annotations

import platform
import sys
from functools import lru_cache
from importlib import import_module, metadata, util
from typing import Any


def versions(names: list[str]) -> dict[str, str]:
    """Of Python and of those of these libraries that are there. None of them is imported."""
    found = {name: _version(name) for name in names if util.find_spec(name)}
    return {"Python": platform.python_version(), **found}


def encode(library: str, path: str, texts: list[str]) -> list[list[int]]:
    return list(map(_model(library, path).encode, texts))


def decode(library: str, path: str, ids: list[int]) -> str:
    return str(_model(library, path).decode(ids))


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return "(from source)"


@lru_cache(maxsize=1)
def _model(library: str, path: str) -> Any:
    if library == "sentencepiece":
        return import_module(library).SentencePieceProcessor(model_file=path)
    # icetk's __init__ imports torch and torchvision, for images. So its package is made, but not run.
    spec = util.find_spec("icetk")
    assert spec
    sys.modules["icetk"] = util.module_from_spec(spec)
    return import_module("icetk.text_tokenizer").TextTokenizer(path)
