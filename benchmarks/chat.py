"""Chats: a keystroke to its finished paint, many records against transformers, and a long log."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import engine
from benchmarks import corpus
from benchmarks.display import in_window
from benchmarks.figures import Figure, percentile, seconds
from benchmarks.material import TOKENIZERS
from benchmarks.window_probe import Probe
from engine.chat import Chat, Conversation, close_hosts, encode_many, open_records

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
SOURCES = {
    "Mistral v3": "mistral-v3",
    "Tekken": "mistral-tekken",
    "SmolLM2": SMOLLM2,
    "Qwen3-VL": TOKENIZERS / "qwen3-vl",
    "Kimi": TOKENIZERS / "kimi-k2",
}
TURNS = 20
QUESTION_CHARACTERS, ANSWER_CHARACTERS = 120, 480
KEYSTROKE_GOAL_MS = 50
RECORDS, LOG_RECORDS = 1000, 200_000


def conversation(turns: int, first: int = 0) -> Conversation:
    """A turn is a question and its answer."""
    size = QUESTION_CHARACTERS + ANSWER_CHARACTERS
    starts = range(first * size, (first + turns) * size, size)
    spans = (("user", 0, QUESTION_CHARACTERS), ("assistant", QUESTION_CHARACTERS, size))
    return Conversation(
        tuple(
            {"role": role, "content": _prose()[start + begin : start + end].strip()}
            for start in starts
            for role, begin, end in spans
        )
    )


def measure() -> Iterator[Figure]:
    for name, source in SOURCES.items():
        yield from in_window(name, "benchmarks.chat:typing", source)
    yield _many_records()
    yield from _long_log()
    close_hosts()


@cache
def _prose() -> str:
    return " ".join(corpus.text(4_000_000).decode().split())


def typing(probe: Probe) -> Iterator[Figure]:
    panel = probe.tab.panels.bring_forward("Chat")
    panel.reveal(conversation(TURNS))
    probe.settle()
    panel.messages.table.selectRow(TURNS)
    panel.messages.editor.setFocus()
    probe.settle()
    figure = percentile(f"a keystroke in a chat of {TURNS} turns", probe.keystrokes(), KEYSTROKE_GOAL_MS)
    yield replace(figure, detail=f"{figure.detail}; {len(probe.state.encoding):,} tokens")


def _many_records() -> Figure:
    from transformers import AutoTokenizer

    tokenizer, reference = engine.load(SMOLLM2), AutoTokenizer.from_pretrained(SMOLLM2)
    chats = [Chat(conversation(2, 2 * number)) for number in range(RECORDS)]
    lists = [list(chat.conversation.messages) for chat in chats]
    ours = seconds(lambda: encode_many(tokenizer, chats), 3)
    theirs = seconds(lambda: reference.apply_chat_template(lists), 3)
    detail = f"{RECORDS / ours:,.0f} against {RECORDS / theirs:,.0f} chats a second"
    return Figure("Many chats, against a batch of apply_chat_template", theirs / ours, "×", detail=detail)


def _long_log() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "log.jsonl")
        path.write_bytes((json.dumps({"messages": conversation(2).messages}) + "\n").encode() * LOG_RECORDS)
        for name, index in ("first", 0), ("last", LOG_RECORDS - 1):
            taken = seconds(lambda index=index: open_records(path).read(index), 3)
            yield Figure(f"The {name} chat of a {path.stat().st_size / 1e6:.0f} MB log", taken * 1000, "ms")
