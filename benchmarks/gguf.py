"""Opening a GGUF with 40 GB of weights, and encoding with it against the tokenizer that it came from."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf

import engine
from benchmarks import corpus
from benchmarks.figures import Figure, seconds
from benchmarks.material import TOKENIZERS
from engine.families.gguf.header import read_header
from tests.gguf_files import converted_keys, ranked_keys, sentencepiece_keys, write_gguf

WEIGHTS_BYTES = 40_000_000_000
TEXT_BYTES = 4_000_000
FIRST_TOKENS = "import sys, engine; engine.load(sys.argv[1]).prepared().encode('Hello')"
ORIGINALS = {
    "Qwen2": ("qwen2-vl", partial(converted_keys, pre="qwen2")),
    "Llama 3": ("llama3", partial(ranked_keys, pre="llama-bpe")),
    "o200k": ("openai/o200k_base.tiktoken", partial(ranked_keys, pre="gpt-4o")),
    "Llama 2": ("llama2/tokenizer.model", lambda model: sentencepiece_keys(model.proto.SerializeToString())),
}


def measure() -> Iterator[Figure]:
    text = corpus.text(TEXT_BYTES)
    for name, (source, keys_of) in ORIGINALS.items():
        original = engine.load(TOKENIZERS / source)
        with TemporaryDirectory() as folder:
            path = write_gguf(Path(folder, "model.gguf"), keys_of(original.pipeline.model))
            # The weights are a hole in the file, which takes no room on disk.
            with path.open("ab") as file:
                file.truncate(WEIGHTS_BYTES)
            launch = partial(subprocess.run, [sys.executable, "-c", FIRST_TOKENS, path], check=True)
            yield Figure(
                f"{name} as a 40 GB GGUF, launch to first tokens", seconds(launch, 2), "s", at_most=3
            )

            ours, theirs = seconds(partial(read_header, path), 2), seconds(partial(gguf.GGUFReader, path))
            detail = f"{ours:.2f} s against {theirs:.2f} s"
            yield Figure(f"{name} GGUF, metadata", theirs / ours, "× GGUFReader", at_least=1, detail=detail)

            ours, theirs = (seconds(partial(each.encode, text), 2) for each in (engine.load(path), original))
            detail = f"{ours:.2f} s against {theirs:.2f} s"
            yield Figure(f"{name} GGUF, 4 MB of text", theirs / ours, "× its original", detail=detail)
