import pytest

import engine
from engine.check import CHECKS
from engine.check.subject import Subject
from engine.check.suite import run_check
from tests.models import write_model


@pytest.fixture
def folder(tmp_path):
    return write_model(tmp_path / "model")


@pytest.fixture
def check(folder):
    """`check(name)` runs one check. The folder is read by its tokenizer.json, which needs no host."""

    def check(name, source=folder / "tokenizer.json", text=""):
        tokenizer = source if isinstance(source, engine.Tokenizer) else engine.load(source)
        (wanted,) = (each for each in CHECKS if each.name == name)
        return run_check(wanted, Subject(tokenizer, text.encode()))

    return check
