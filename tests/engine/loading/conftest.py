import json
import shutil

import pytest
from tokenizers import ByteLevelBPETokenizer

from engine.host.process import _Child
from tests.hub_server import serving


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A small folder in GPT-2's layout."""
    folder = tmp_path_factory.mktemp("trained")
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(["hello world, hello there"] * 3, 300, 1, False, ["<|endoftext|>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    tokenizer.save_model(str(folder))
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "GPT2Tokenizer"}))
    return folder


@pytest.fixture
def folder(trained, tmp_path):
    """A copy of it to change."""
    return shutil.copytree(trained, tmp_path / "моя модель 1")


@pytest.fixture
def hub(tmp_path):
    with serving(tmp_path) as hub:
        yield hub


@pytest.fixture
def forbid_host(monkeypatch):
    return lambda: monkeypatch.setattr(_Child, "__init__", lambda *_: pytest.fail("The host was started."))
