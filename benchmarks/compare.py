"""Comparing against encoding alone, and the Compare tab on a large text."""

from collections.abc import Iterator
from functools import partial

import engine
from benchmarks import corpus
from benchmarks.display import in_window
from benchmarks.figures import Figure, percentile, seconds
from benchmarks.material import GPT2, TOKENIZERS
from benchmarks.window_probe import FRAME_GOAL_MS, FRAMES, STALL_GOAL_MS, Probe, Stalls
from engine.compare import find_differences
from engine.compare.changes import changes_between
from engine.compare.sides import Side, count, round_trip
from engine.inputs import Text
from gui.settings import Recipe

PAIRS = {
    "GPT-2 and cl100k": (GPT2, TOKENIZERS / "openai/cl100k_base.tiktoken"),
    "GPT-2 and its GGUF": (GPT2, TOKENIZERS / "gguf/ggml-vocab-gpt-2.gguf"),
    "GPT-2 and BERT": (GPT2, "google-bert/bert-base-uncased"),
    "Mistral v3 and Tekken": ("mistral-v3", "mistral-tekken"),
}


def measure() -> Iterator[Figure]:
    text = corpus.text(10_000_000)
    for name, sources in PAIRS.items():
        tokenizers = list(map(engine.load, sources))
        # The first run pays for starting the fast paths, and so does not count.
        encoding = seconds(partial(_encoded, tokenizers, text), 3)
        sides = _encoded(tokenizers, text)
        finding = seconds(partial(_differences_and_counts, sides), 3)
        decoding = seconds(lambda sides=sides: list(map(round_trip, sides)), 3)
        detail = f"{encoding:.2f} s to encode, {finding:.2f} s to compare, {decoding:.2f} s for round trips"
        ratio = (encoding + finding + decoding) / encoding
        yield Figure(f"{name}, 10 MB, against encoding with both", ratio, "×", at_most=1.5, detail=detail)
    tokenizers = [engine.load(TOKENIZERS / name).prepared() for name in ("qwen2-vl", "qwen3-vl")]
    yield Figure(
        "What differs between two tokenizers of 150,000", seconds(partial(changes_between, *tokenizers)), "s"
    )
    yield from in_window("GPT-2 and Tekken, 100 MB", "benchmarks.compare:scrolling", GPT2)


def _encoded(tokenizers: list[engine.Tokenizer], text: bytes) -> list[Side]:
    return [Side(tokenizer, tokenizer.encode(text)) for tokenizer in tokenizers]


def _differences_and_counts(sides: list[Side]) -> object:
    return find_differences([side.encoding for side in sides]), list(map(count, sides))


def scrolling(probe: Probe) -> Iterator[Figure]:
    state = probe.state
    state.asked.emit("Compare", (Recipe("mistral-tekken"),))
    # A shorter text first, so that the libraries' own loads are behind us.
    state.set_text(Text(corpus.text(10_000_000)))
    probe.settle()
    page, large = probe.window.tabs.front.tokens, Text(corpus.text(100_000_000))
    stalls = Stalls()
    took = probe.milliseconds(
        partial(state.set_text, large), lambda: page.found and page.found.encodings[0].source is large.source
    )
    probe.settle()
    stalls.stop()
    yield Figure("encoded and compared", took / 1000, "s", detail=f"{len(page.found):,} differences")
    yield Figure("longest stall meanwhile", stalls.longest_ms, "ms", at_most=STALL_GOAL_MS)
    view, bar = page.view, page.view.verticalScrollBar()
    for name, goal, act in (
        (
            "dragging the scroll bar",
            STALL_GOAL_MS,
            lambda number: bar.setValue(bar.maximum() * number // (2 * FRAMES)),
        ),
        ("scrolling", FRAME_GOAL_MS, lambda _: view.scroll_by(120)),
        ("stepping to the next difference", FRAME_GOAL_MS, lambda _: page.step(1)),
    ):
        times = [probe.milliseconds(partial(act, number)) for number in range(1, FRAMES + 1)]
        yield percentile(f"a frame while {name}", times, goal)
