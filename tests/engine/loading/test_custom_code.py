import json
import os
import signal

import psutil
import pytest

import engine
from engine.cli import main
from engine.errors import ConsentNeeded

SCRIPT = """
from pathlib import Path
Path({witness!r}).touch()
print("a stray print")
from transformers import PreTrainedTokenizer
from .splitting import split

class Words(PreTrainedTokenizer):
    vocab_files_names = {{"words_file": "words.list"}}

    def __init__(self, words_file, **arguments):
        self.words = Path(words_file).read_text(encoding="utf-8").split()
        super().__init__(unk_token="<unk>", eos_token="</s>", **arguments)

    vocab_size = property(lambda self: len(self.words))
    get_vocab = lambda self: {{word: index for index, word in enumerate(self.words)}}
    _tokenize = lambda self, text: split(text)
    _convert_token_to_id = lambda self, word: self.get_vocab().get(word, 0)
    _convert_id_to_token = lambda self, index: self.words[index]
    build_inputs_with_special_tokens = lambda self, ids, pair=None: [*ids, 1]
"""
SPLITTING = """
def split(text):
    words = text.lower().split()
    return words[:0:-1] if words[:1] == ["backwards"] else words
"""


@pytest.fixture
def witness(tmp_path):
    """The file that the code's first line makes."""
    return tmp_path / "it ran"


@pytest.fixture
def custom(tmp_path, witness):
    (folder := tmp_path / "custom").mkdir()
    (folder / "tokenization_words.py").write_text(SCRIPT.format(witness=str(witness)), encoding="utf-8")
    (folder / "splitting.py").write_text(SPLITTING)
    (folder / "words.list").write_text("<unk> </s> hello wörld", encoding="utf-8")
    # The model's own code is not the tokenizer's, and never runs.
    (folder / "configuration.py").write_text("import os; os._exit(1)")
    (folder / "config.json").write_text(json.dumps({"auto_map": {"AutoConfig": "configuration.Config"}}))
    name_class(folder, "tokenization_words.Words")
    return folder


def name_class(folder, reference):
    config = {"auto_map": {"AutoTokenizer": [reference, None]}}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))


def request(source, **arguments):
    with pytest.raises(ConsentNeeded) as caught:
        engine.load(source, **arguments)
    return caught.value


def test_no_line_runs_without_consent_and_changed_code_asks_again(custom, witness):
    asked = request(custom)
    assert asked.scripts == (custom / "tokenization_words.py", custom / "splitting.py")
    request(custom, trust_remote_code="another digest")
    assert not witness.exists()

    agreed = engine.load(custom, trust_remote_code=asked.digest)
    assert witness.exists()
    assert engine.load(custom).encode("hello").ids.tolist() == [2, 1]

    witness.unlink()
    (custom / "splitting.py").write_text("split = list")
    assert request(custom, trust_remote_code=asked.digest).digest != asked.digest
    assert not witness.exists()

    # Even a host that has to start anew runs the code that was agreed to.
    os.kill(pid := agreed.pipeline.model.folder.host.pid, signal.SIGTERM)
    assert agreed.encode("hello").ids.tolist() == [2, 1]
    assert not psutil.pid_exists(pid)


def test_spans_come_from_the_pieces_or_are_declared_unavailable(custom):
    tokenizer = engine.load(custom, trust_remote_code=True)
    encoding = tokenizer.encode("Hello  hello? 你好 WÖRLD")
    assert encoding.ids.tolist() == [2, 0, 0, 3, 1]
    assert [encoding.covered(i).decode() for i in range(5)] == ["Hello", "hello?", "你好", "WÖRLD", ""]
    assert encoding.inserted.tolist() == [False, False, False, False, True]
    assert tokenizer.with_options(add_special=False).encode("hello").ids.tolist() == [2]
    assert tokenizer.decode([2, 3]) == "hello wörld"

    reversed_words = tokenizer.encode("backwards hello wörld")
    assert (reversed_words.ids.tolist(), reversed_words.aligned) == ([3, 2, 1], False)
    assert "Alignment is unavailable" in tokenizer.review(reversed_words)[0].message
    request(custom)


def test_code_in_another_repository_needs_consent_too(hub, custom, tmp_path, witness):
    hub.add("a/code", custom)
    for script in custom.glob("*.py"):
        script.unlink()
    name_class(custom, "a/code--tokenization_words.Words")
    hub.add("a/model", custom)
    asked = request("a/model")
    assert [script.read_text() for script in asked.scripts][1:] == [SPLITTING]
    assert not witness.exists()
    hub.go_offline()
    assert engine.load("a/model", trust_remote_code=asked.digest).encode("wörld").ids.tolist() == [3, 1]


def test_a_repositorys_scripts_and_their_data_are_fetched(hub, custom):
    hub.add("a/b", custom)
    request("a/b")
    assert hub.downloaded == {path.name for path in custom.iterdir()} - {"configuration.py"}


def test_the_command_line_runs_code_only_with_its_flag(custom, witness, capfd):
    command = ["encode", "--text", "hello", "--format", "ids", "-t", str(custom)]
    (custom / "splitting.py").write_text(f"{SPLITTING}# No other test has agreed to this.")
    assert main(command) == 2
    said = capfd.readouterr().err
    assert "--trust-remote-code" in said and str(custom / "splitting.py") in said
    assert not witness.exists()
    assert main([*command, "--trust-remote-code"]) == 0
    assert json.loads(capfd.readouterr().out) == [2, 1]
    assert main(command) == 2


def test_a_missing_script_is_named(folder):
    name_class(folder, "tokenization_gone.Class")
    with pytest.raises(engine.InspectorError, match=r"tokenization_gone\.py is missing"):
        engine.load(folder)
    assert engine.load(folder, reading="tokenizer.json").reading == "tokenizer.json"
