"""Explaining a token in a 100 MB text, against the same token in a short one."""

from collections.abc import Iterator
from functools import partial

import engine
from benchmarks import corpus
from benchmarks.figures import Figure, seconds
from benchmarks.material import TOKENIZERS
from engine.explain import explain

SHORT_BYTES, LONG_BYTES = 20_000, 100_000_000
TOKENS = range(1000, 1200)
SOURCES = {"Mistral v3": "mistral-v3", "Qwen3-VL": TOKENIZERS / "qwen3-vl"}


def measure() -> Iterator[Figure]:
    for name, source in SOURCES.items():
        tokenizer = engine.load(source)
        short, long = (
            seconds(partial(_explain_all, tokenizer, tokenizer.encode(corpus.text(size))), 3) / len(TOKENS)
            for size in (SHORT_BYTES, LONG_BYTES)
        )
        what, detail = f"{name}, explaining a token in 100 MB", f"{1000 * long:.1f} ms"
        yield Figure(what, long / short, "× the time in 20 kB", at_most=1.5, detail=detail)


def _explain_all(tokenizer: engine.Tokenizer, encoding: engine.Encoding) -> None:
    for index in TOKENS:
        explain(tokenizer, encoding, range(index, index + 1))
