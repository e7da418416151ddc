"""The window under Xvfb, from the input event to the finished paint. Each scenario is a fresh process."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import corpus
from benchmarks.figures import SHARED, Figure

GPT2 = "openai-community/gpt2"
WITH_GOALS = {"GPT-2": GPT2, "Mistral v3": "mistral-v3", "Tekken": "mistral-tekken"}
REPORTED = {
    "BERT": "google-bert/bert-base-uncased",
    "T5": "google-t5/t5-small",
    "Llama 3": str(SHARED / "tokenizers/llama3"),
    "Kimi": str(SHARED / "tokenizers/kimi-k2"),
    "GLM": str(SHARED / "tokenizers/chatglm-6b"),
    "IndicTrans2": str(SHARED / "tokenizers/indictrans2-en-indic"),
}
TYPING, DROPPING = "benchmarks.window_probe:typing", "benchmarks.window_probe:dropping"


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch, virtual_display() as display:
        environment = {**os.environ, "DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "TOKINSPECT_HOME": scratch}
        # An installed program has its bytecode compiled, whatever this shell says.
        environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
        large = corpus.text(100_000_000)
        texts = {"4 MB": corpus.text(4_000_000), "100 MB": large, "100 MB in one line": _one_line(large)}
        for name, text in texts.items():
            Path(scratch, name).write_bytes(text)
        for name, source in (WITH_GOALS | REPORTED).items():
            for figure in _probe(environment, name, TYPING, source, Path(scratch, "4 MB")):
                yield figure if name in WITH_GOALS else replace(figure, at_most=None)
        for name in texts:
            yield from _probe(environment, f"GPT-2, {name}", DROPPING, GPT2, Path(scratch, name))


def in_window(title: str, scenario: str, source: str) -> Iterator[Figure]:
    """The figures of "module:function", which takes a `Probe` with that tokenizer, and a scratch folder."""
    with TemporaryDirectory() as scratch, virtual_display() as display:
        environment = {**os.environ, "DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "TOKINSPECT_HOME": scratch}
        yield from _probe(environment, title, scenario, source, Path(scratch))


def _one_line(text: bytes) -> bytes:
    return text.translate(bytes.maketrans(b"\r\n", b"  "))


@contextmanager
def virtual_display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def _probe(
    environment: dict[str, str], title: str, scenario: str, source: str, path: Path
) -> Iterator[Figure]:
    command = [sys.executable, "-m", "benchmarks.window_probe", scenario, source, path]
    root = Path(__file__).parents[1]
    for line in subprocess.check_output(command, env=environment, cwd=root).splitlines():
        figure = Figure(**json.loads(line))
        yield replace(figure, what=f"{title}: {figure.what}")
