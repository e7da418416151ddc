"""Which of the paths that are dropped on a corpus are tokenizers."""

from collections.abc import Sequence
from os.path import isdir
from pathlib import Path

from engine import jobs
from engine.loading import layout, local
from engine.loading.identify import Identified, identify

DATA_SUFFIXES = (".txt", ".md", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet", ".gz")


def identify_dropped(paths: Sequence[Path]) -> Identified:
    """A folder of data may have a tokenizer somewhere below it, and is data all the same."""
    tokenizers = tuple(filter(_is_tokenizer, paths))
    return Identified(tokenizers, tuple(path for path in paths if path not in tokenizers))


def _is_tokenizer(path: Path) -> bool:
    jobs.checkpoint()
    if isdir(path):  # noqa: PTH112
        return any(map(layout.is_vocabulary, local.usual_files(path)))
    return path.suffix.lower() not in DATA_SUFFIXES and bool(identify([path]).tokenizers)
