"""The command line: its start, each export of a long text, and decoding."""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import engine
from benchmarks import corpus
from benchmarks.display import WITH_BYTECODE
from benchmarks.figures import Figure, seconds
from benchmarks.material import GPT2
from engine.export.encodings import ENCODING_FORMATS, export_encoding
from engine.export.formats import Format
from engine.export.page import MAX_PAGE_TOKENS
from engine.pasted import parse_ids
from engine.pasted.decoding import decoded_rows

SENTENCE = "Tokenizers split text in surprising places."
LAUNCHES = 7
SCRIPT = f"""
from transformers import AutoTokenizer
print(AutoTokenizer.from_pretrained({GPT2!r})({SENTENCE!r}).input_ids)
"""
HIDE_TORCH = "import sys; sys.modules['torch'] = None"
SIZES = {"4 MB": 4_000_000, "100 MB": 100_000_000}


def measure() -> Iterator[Figure]:
    tokenizer = engine.load(GPT2)
    yield from _sentence()
    for name, size in SIZES.items():
        yield from _long_text(tokenizer, name, corpus.text(size))


def _sentence() -> Iterator[Figure]:
    """The script finds its tokenizer on disk. Both sides run from bytecode, as they do once installed."""
    scripts = {"without torch": HIDE_TORCH + SCRIPT} | ({"with torch": SCRIPT} if find_spec("torch") else {})
    environment = {**os.environ, **WITH_BYTECODE, "HF_HUB_OFFLINE": "1"}

    def launch(*arguments: str) -> float:
        command = [sys.executable, *arguments]
        run = partial(subprocess.run, command, env=environment, capture_output=True, check=True)
        return seconds(run, LAUNCHES)

    ours = launch("-m", "engine.cli", "encode", "--text", SENTENCE)
    for name, script in scripts.items():
        peer = launch("-c", script)
        what = f"tokinspect encode on a sentence, against an AutoTokenizer script {name}"
        yield Figure(what, ours / peer, "×", at_most=1 / 3, detail=f"{ours:.2f} s against {peer:.2f} s")


def _long_text(tokenizer: engine.Tokenizer, name: str, text: bytes) -> Iterator[Figure]:
    encoding = tokenizer.encode(text)

    def export(format: Format) -> None:
        deque(export_encoding(encoding, format), maxlen=0)

    finding = seconds(partial(tokenizer.encode, text), 2)
    printing = seconds(partial(export, Format.IDS), 2)
    what, detail = f"GPT-2, {name}: printing the ids", f"{printing:.2f} s against {finding:.2f} s"
    yield Figure(f"{what}, against finding them", printing / finding, "×", at_most=1, detail=detail)

    skipped = {Format.IDS} if find_spec("torch") else {Format.IDS, Format.PT}
    if len(encoding) > MAX_PAGE_TOKENS:
        # The page is refused, and no one reads that much in a terminal.
        skipped |= {Format.HTML, Format.COLOR}
    for format in (format for format in ENCODING_FORMATS if format not in skipped):
        yield Figure(f"GPT-2, {name}: export as {format}", seconds(partial(export, format)), "s")

    printed = b"".join(export_encoding(encoding, Format.IDS))
    decoding = seconds(lambda: decoded_rows(tokenizer, parse_ids(printed)))
    yield Figure(f"GPT-2, {name}: reading the printed ids and decoding them", decoding, "s")
