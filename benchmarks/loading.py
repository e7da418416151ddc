"""The second load of a Hub tokenizer, beside `Tokenizer.from_file` on the same file."""

from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import engine
from benchmarks.figures import Figure, seconds
from benchmarks.material import GPT2

MODELS = {
    "GPT-2": GPT2,
    "RoBERTa": "FacebookAI/roberta-base",
    "SmolLM2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "BERT": "google-bert/bert-base-uncased",
    "Multilingual BERT": "google-bert/bert-base-multilingual-cased",
    "T5": "google-t5/t5-small",
    "XLM-R": "FacebookAI/xlm-roberta-base",
}
REPEATS = 5


def measure() -> Iterator[Figure]:
    from tokenizers import Tokenizer

    for name, hub_id in MODELS.items():
        path = engine.load(hub_id).files.folder / "tokenizer.json"
        with patch("socket.socket.connect", side_effect=AssertionError("The second load used the network.")):
            ours = seconds(partial(_first_tokens, hub_id), REPEATS)
        peer = seconds(partial(Tokenizer.from_file, str(path)), REPEATS)
        detail = f"{ours * 1000:.0f} ms against {peer * 1000:.0f} ms"
        yield Figure(
            f"Second load of {name}", ours / peer, "× Tokenizer.from_file", at_most=1.5, detail=detail
        )


def _first_tokens(hub_id: str) -> None:
    """Encoding a word makes the load pay for whatever it would put off."""
    engine.load(hub_id).encode("Hello")
