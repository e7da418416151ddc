"""Each command gives what it gives from source, which the main suite holds to the references."""

import json
import subprocess
import sys

import numpy as np
import pytest

from engine.cli.commands import COMMANDS
from installers.product import ROOT, VERSION, WINDOW
from tests.material import shared

TEXT = "Hello, wörld! नमस्ते 你好 🙂"
RUNS = [
    *(["encode", "a.txt", "-f", format] for format in ("color", "json", "jsonl", "csv", "tsv", "html")),
    ["encode", "cyrillic.txt"],
    ["decode", "--ids", "tensor([[1, 23325, 2294]])"],
    ["vocab", "--search", "hello", "-f", "csv"],
    ["save", "-o", "saved", "--force"],
]


def from_source(app, arguments):
    return subprocess.run(
        [sys.executable, "-m", "engine.cli", *arguments],
        cwd=app.home,
        env={**app.environment, "PYTHONPATH": str(ROOT)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.fixture
def app(app):
    app.file("a.txt", TEXT)
    (app.home / "cyrillic.txt").write_bytes("Съешь же ещё этих мягких французских булок.".encode("cp1251"))
    return app


def test_no_command_is_left_out():
    assert set(COMMANDS) <= {arguments[0] for arguments in RUNS}


@pytest.mark.parametrize("arguments", RUNS, ids=" ".join)
def test_a_command_prints_what_it_prints_from_source(app, arguments):
    expected = from_source(app, arguments)
    assert expected.stdout, expected.stderr
    assert app.console(*arguments, status=expected.returncode).stdout == expected.stdout


def test_both_programs_tell_their_version(app):
    assert app.console("--version").stdout == f"tokinspect {VERSION}\n"
    assert app.run(WINDOW, "--version").stdout == f"Tokenizer Inspector {VERSION}\n"


def test_the_window_paints_each_built_in(app):
    for name in "mistral-v3", "mistral-tekken":
        assert app.self_test("a.txt", "-t", name) == len(app.ids(TEXT, "-t", name))


def test_an_exported_array_loads_in_numpy(app):
    app.console("encode", "a.txt", "-o", "ids.npy")
    assert np.load(app.home / "ids.npy").tolist() == app.ids(TEXT)


def test_a_saved_tokenizer_loads_in_transformers(app):
    from transformers import AutoTokenizer

    app.console("save", "-t", source := shared("tokenizers/qwen3-vl"), "-o", "saved")
    saved, original = map(AutoTokenizer.from_pretrained, (app.home / "saved", source))
    assert saved.encode(TEXT) == original.encode(TEXT) == app.ids(TEXT, "-t", "saved")


def test_what_needs_torch_says_so(app):
    assert "PyTorch" in app.console("encode", "a.txt", "-o", "ids.pt", status=2).stderr
    assert not (app.home / "ids.pt").exists()


def test_bad_input_gets_a_message(app):
    broken = app.file("broken/tokenizer.json", json.dumps({"model": 1})[:-1])
    assert "tokenizer.json" in app.console("encode", "a.txt", "-t", broken, status=2).stderr
