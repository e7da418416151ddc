"""A whole run of the checks on vocabularies of about 150,000 tokens, from a cold start of the host."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import engine
from benchmarks import corpus
from benchmarks.figures import Figure, seconds
from benchmarks.material import TOKENIZERS
from engine.chat import close_hosts
from engine.check import run_checks
from tests.gguf_files import converted_keys, write_gguf

OWN_TEXT_BYTES = 10_000


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        for name, source in _sources(Path(scratch)).items():
            tokenizer = engine.load(source).prepared()
            close_hosts()
            taken = seconds(partial(run_checks, tokenizer, corpus.text(OWN_TEXT_BYTES)))
            yield Figure(
                f"Every check of {name}",
                taken,
                "s",
                at_most=5,
                detail=f"{len(tokenizer.vocabulary):,} tokens",
            )


def _sources(scratch: Path) -> dict[str, Path]:
    qwen = engine.load(TOKENIZERS / "qwen3-vl")
    both = shutil.copytree(TOKENIZERS / "qwen3-vl", scratch / "both")
    both.chmod(0o755)
    (both / "tokenizer.json").write_bytes(qwen.pipeline.model.document)
    template = {"tokenizer.chat_template": qwen.blueprint.chat_templates["default"]}
    return {
        "Qwen3-VL": TOKENIZERS / "qwen3-vl",
        "Qwen3-VL with two readings": both,
        "Qwen3-VL as a GGUF": write_gguf(
            scratch / "qwen.gguf", converted_keys(qwen.pipeline.model, "qwen2"), template
        ),
        "Kimi K2": TOKENIZERS / "kimi-k2",
        "GLM-130B": TOKENIZERS / "glm-130b",
    }
