"""Counting a corpus: its speed beside `encode` and transformers, and its memory."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

import psutil

import engine
from benchmarks import corpus
from benchmarks.figures import Figure, seconds
from benchmarks.material import GPT2, MEGABYTE
from engine.corpus import count

PART_MB, PARTS = 100, 10
RECORDS_MB = 30
PEER_RECORDS_AT_ONCE = 1000
"""As `datasets.map` calls it. One call on all the records is slower, and needs gigabytes."""
COUNT_WHEN_TOLD = """
import sys, pathlib, engine, engine.corpus
tokenizer = engine.load(sys.argv[1]).prepared()
input("idle\\n")
engine.corpus.count([pathlib.Path(sys.argv[2])], [tokenizer])
"""


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        yield from _long_text(Path(folder))
        yield _short_records(Path(folder))


def _long_text(folder: Path) -> Iterator[Figure]:
    tokenizer, part = engine.load(GPT2), corpus.text(PART_MB * MEGABYTE)
    small, large = folder / "small.txt", folder / "large.txt"
    small.write_bytes(part)
    with large.open("wb") as file:
        file.writelines([part] * PARTS)

    tokenizer.encode(part)
    encoding = PARTS * PART_MB / seconds(lambda: [len(tokenizer.encode(part)) for _ in range(PARTS)])
    counting = PARTS * PART_MB / seconds(partial(count, [large], [tokenizer]))
    detail = f"{counting:.0f} MB/s against {encoding:.0f} MB/s on the same text in {PARTS} parts"
    yield Figure(
        "Counting 1 GB of text", 100 * counting / encoding, "% of encode", at_least=80, detail=detail
    )

    for_small, for_large = _memory_mb(small), _memory_mb(large)
    yield Figure("Counting 1 GB of text, memory above idle", for_large, "MB", at_most=500)
    detail = f"{for_large:.0f} MB against {for_small:.0f} MB"
    yield Figure(
        "Counting 1 GB, beside 100 MB", for_large / for_small, "× memory", at_most=1.25, detail=detail
    )


def _memory_mb(path: Path) -> float:
    """In a process of its own: the most that it holds while it counts, less what it held before."""
    command = [sys.executable, "-c", COUNT_WHEN_TOLD, GPT2, path]
    with psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        idle = peak = process.memory_info().rss
        process.stdin.write(b"\n")
        process.stdin.flush()
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            sleep(0.01)
    assert process.returncode == 0
    return (peak - idle) / MEGABYTE


def _short_records(folder: Path) -> Figure:
    from transformers import AutoTokenizer, logging

    logging.set_verbosity_error()
    texts = [line.decode() for line in corpus.text(RECORDS_MB * MEGABYTE).splitlines() if line.strip()]
    path = folder / "records.jsonl"
    path.write_text("".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts)))
    peer, tokenizer, totals = AutoTokenizer.from_pretrained(GPT2), engine.load(GPT2), set()

    def theirs() -> None:
        batches = (texts[i : i + PEER_RECORDS_AT_ONCE] for i in range(0, len(texts), PEER_RECORDS_AT_ONCE))
        totals.add(sum(len(ids) for batch in batches for ids in peer(batch)["input_ids"]))

    def ours() -> None:
        totals.add(count([path], [tokenizer]).tallies[0].total.tokens)

    their_seconds, our_seconds = seconds(theirs), seconds(ours)
    assert len(totals) == 1
    detail = (
        f"{len(texts):,} records: {our_seconds:.1f} s with parsing, against {their_seconds:.1f} s without"
    )
    return Figure(
        "Counting JSON Lines", their_seconds / our_seconds, "× transformers", at_least=5, detail=detail
    )
