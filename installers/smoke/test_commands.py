"""Each command gives what it gives from source, which the main suite holds to the references."""

import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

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
    ["chat", "chat.json"],
    ["chat", "chat.json", "-t", "mistral-tekken"],
    ["chat", "chat.json", "--template", "template.jinja", "-f", "json"],
    ["compare", "a.txt", "-t", "mistral-v3", "-t", "mistral-tekken"],
    ["count", "a.txt", "chat.json", "-t", "mistral-v3", "-t", "mistral-tekken", "-f", "csv"],
    ["count", "rows.jsonl", "--show", "words", "-f", "csv"],
    ["check", "a.txt"],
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
    app.file("chat.json", json.dumps([{"role": "user", "content": TEXT}]))
    app.file("template.jinja", "{% for message in messages %}<{{ message.content }}>{% endfor %}")
    app.file("rows.jsonl", f"{json.dumps({'text': TEXT})}\n" * 3)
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


def test_a_picture_gets_its_tokens_and_its_positions_ask_for_torch(app):
    Image.new("RGB", (280, 140)).save(app.home / "picture.png")
    app.file(
        "chat.json", json.dumps([{"role": "user", "content": [{"type": "image", "image": "picture.png"}]}])
    )
    arguments = "chat", "chat.json", "-t", shared("tokenizers/qwen2-vl")
    pieces = [token["piece"] for token in app.json(*arguments)["tokens"]]
    # A token stands for 2 by 2 patches of 14 pixels.
    assert pieces.count("<|image_pad|>") == (280 // 28) * (140 // 28)
    assert "PyTorch" in app.console(*arguments, "--positions").stderr


def test_the_users_own_python_reads_a_tokenizer(app):
    folder = app.file("byt5/tokenizer_config.json", '{"tokenizer_class": "ByT5Tokenizer"}').parent
    assert app.ids("a", "-t", folder, "--reading", f"python:{sys.executable}") == [ord("a") + 3, 1]


def test_what_needs_torch_or_pyarrow_says_so(app):
    assert "PyTorch" in app.console("encode", "a.txt", "-o", "ids.pt", status=2).stderr
    assert not (app.home / "ids.pt").exists()
    assert "pyarrow" in app.console("count", app.file("a.parquet", "PAR1\0PAR1"), status=2).stderr


def test_bad_input_gets_a_message(app):
    broken = app.file("broken/tokenizer.json", json.dumps({"model": 1})[:-1])
    assert "tokenizer.json" in app.console("encode", "a.txt", "-t", broken, status=2).stderr
