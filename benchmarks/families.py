"""GLM, Kimi and TaoNet with spans, beside their references' steps without."""

import re
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import tiktoken

import engine
from benchmarks import corpus
from benchmarks.figures import Figure, seconds
from benchmarks.material import TOKENIZERS
from tests.specimens import kimi_parts

DECODED_IDS = 100_000


def glm(tokenizer: engine.Tokenizer) -> Callable[[str], object]:
    def encode(text: str) -> list[int]:
        text = text.replace("\n", "<n>").replace("\t", "<|tab|>")
        for width in range(80, 1, -1):
            text = text.replace(" " * width, f"<|blank_{width}|>")
        return [index + 20_000 for index in tokenizer.pipeline.model.processor.encode(text)]

    return encode


def kimi(tokenizer: engine.Tokenizer) -> Callable[[str], object]:
    model = tokenizer.pipeline.model
    ranks = tiktoken.Encoding(
        "peer", pat_str=model.pattern, mergeable_ranks=model.ranks, special_tokens=model.specials
    )
    return lambda text: [
        each for part in kimi_parts(text) for each in ranks.encode(part, allowed_special="all")
    ]


def taonet(tokenizer: engine.Tokenizer) -> Callable[[str], object]:
    configured = tokenizer.files.json("tokenizer.special_tokens.json")["configured_special_tokens"]
    pattern = re.compile(f"({'|'.join(map(re.escape, configured))})")
    return lambda text: [tokenizer.pipeline.model.processor.encode(part) for part in pattern.split(text)]


def measure() -> Iterator[Figure]:
    text = corpus.text(1_000_000).decode()
    contests = {"glm-130b": glm, "chatglm-6b": glm, "kimi-k2": kimi, "taonet-appended": taonet}
    for name, reference in contests.items():
        tokenizer = engine.load(TOKENIZERS / name)
        # Two runs stay below the amount of text that starts fastokens.
        ours = seconds(partial(tokenizer.encode, text), 2)
        theirs = seconds(partial(reference(tokenizer), text), 2)
        what = f"{tokenizer.blueprint.family}, 1 MB with spans, against its reference without"
        yield Figure(what, theirs / ours, "×", at_least=1, detail=f"{ours * 1000:.0f} ms")
    yield _skipping_special_tokens()


def _skipping_special_tokens() -> Figure:
    times = []
    for name in ("openai/o200k_base.tiktoken", "kimi-k2"):
        tokenizer = engine.load(TOKENIZERS / name)
        ids = np.random.default_rng(0).integers(0, 100_000, DECODED_IDS)
        ids[::10] = np.resize(sorted(tokenizer.vocabulary.special_ids), len(ids[::10]))
        times.append(seconds(partial(tokenizer.decode, ids, skip_special=True), 9))
    what = "Decoding 100,000 ids, skipping Kimi's 258 special tokens, against o200k's 2"
    return Figure(what, times[1] / times[0], "×", at_most=1.2, detail=f"{times[1] * 1000:.1f} ms")
