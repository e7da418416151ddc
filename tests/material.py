"""Real tokenizers, texts and reference environments. A test skips where its material is missing."""

import json
import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.alignment.blocks import encode_text

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(relative):
    if not (SHARED / relative).exists():
        pytest.skip(f"needs ../shared/{relative}")
    return SHARED / relative


@cache
def shared_tokenizer(name):
    return engine.load(shared(f"tokenizers/{name}"))


@cache
def hub_answers():
    """Asked once, since the client retries for half a minute before it gives up."""
    from huggingface_hub import errors, hf_hub_download

    try:
        return bool(hf_hub_download("openai-community/gpt2", "config.json"))
    except (errors.LocalEntryNotFoundError, errors.HfHubHTTPError):
        return False


@cache
def hub_tokenizer(hub_id):
    """Skips if the Hub cannot be reached; any other failure to load is a failure."""
    if not hub_answers():
        pytest.skip(f"needs {hub_id} from the Hub")
    return engine.load(hub_id)


@cache
def joined_texts():
    paths = sorted(shared("texts").rglob("*.txt"))
    return "".join(path.read_bytes().decode("utf-8-sig") for path in paths)


def vectors(family, tokenizer=None):
    """The reference cases of a family, or of one of its tokenizers."""
    cases = map(json.loads, shared(f"vectors/{family}.jsonl").read_bytes().splitlines())
    return [case for case in cases if tokenizer in (None, case["tokenizer"])]


def reference_python(name):
    """The interpreter of a reference's own environment, which .ci/references makes."""
    folder = Path(os.environ.get("TOKINSPECT_REFERENCES", Path(__file__).parents[1] / ".references"))
    if not (python := folder / name / "bin" / "python").exists():
        pytest.skip(f"needs the {name} environment: run .ci/references")
    return python


def rows(tokens):
    """Each token's id, start, end and whether it was inserted, for comparing."""
    return np.column_stack([tokens.ids, tokens.starts, tokens.ends, tokens.inserted])


def in_one_call(tokenizer, text):
    """The tokens with no blocks and no fast path."""
    return encode_text(replace(tokenizer.pipeline, cuts=None, fast_path=None), text.encode())


def assert_same_tokens(actual, expected):
    np.testing.assert_array_equal(rows(actual), rows(expected))
