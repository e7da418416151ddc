import itertools
import json
import shutil
import subprocess

import pytest

import engine
from tests.gguf_files import write_gguf


@pytest.fixture
def make_gguf(tmp_path):
    """`make_gguf(tokenizer_keys, metadata)` writes a file and opens it."""
    paths = (tmp_path / f"model{number}.gguf" for number in itertools.count())
    return lambda *keys, **details: engine.load(write_gguf(next(paths), *keys, **details))


@pytest.fixture
def pieces():
    """`pieces(tokenizer, text)`. With llama.cpp's `llama-tokenize` on the path, that must agree too."""

    def pieces(tokenizer, text):
        ids, settings = tokenizer.encode(text).ids.tolist(), tokenizer.settings
        if (program := shutil.which("llama-tokenize")) and not settings["later_rules"]:
            command = [program, "-m", tokenizer.source, "--ids", "--no-escape", "--log-disable", "--stdin"]
            command += [] if settings["parse_special"] else ["--no-parse-special"]
            command += [] if settings["add_special"] else ["--no-bos"]
            # The program adds EOS only where it adds BOS.
            unadded = () if tokenizer.pipeline.before else tokenizer.pipeline.after
            assert ids == [*json.loads(subprocess.check_output(command, input=text.encode())), *unadded]
        return [tokenizer.vocabulary.pieces[token_id] for token_id in ids]

    return pieces
