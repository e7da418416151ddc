import json

import pytest
from tokenizers import ByteLevelBPETokenizer

import engine

TRAINING = ["hello world, hello there, the other word"] * 3


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """The folder of a small byte-level BPE."""
    folder = tmp_path_factory.mktemp("original")
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(TRAINING, 300, 1, False, ["<|endoftext|>", "<|reserved|>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "<|endoftext|>"}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture
def variant(original, tmp_path_factory):
    """`variant(change, **config)` is that tokenizer after `change` has had its way with tokenizer.json."""

    def variant(change=lambda _: None, **config):
        folder = tmp_path_factory.mktemp("variant")
        document, own = (
            json.loads((original / name).read_bytes()) for name in ("tokenizer.json", "tokenizer_config.json")
        )
        change(document)
        (folder / "tokenizer.json").write_text(json.dumps(document))
        (folder / "tokenizer_config.json").write_text(json.dumps(own | config))
        return engine.load(folder / "tokenizer.json")

    return variant
