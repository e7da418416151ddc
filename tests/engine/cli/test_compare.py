import json
import os
import sys

import pytest

from engine.cli import main
from tests.gguf_files import sentencepiece_keys, write_gguf
from tests.material import shared

TEXT = "Hello world\nof 1234 tokens \x1b[31m"
BOTH = "-t", "mistral-v3", "-t", "mistral-v3"


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_bytes(TEXT.encode())
    return lambda *arguments: (main(["compare", *map(str, arguments)]), *capsys.readouterr())


@pytest.fixture(scope="module")
def ids(reference):
    return [1, *reference.encode(TEXT)]


def test_a_faithful_conversion_passes(compare, model_bytes, tmp_path):
    write_gguf(tmp_path / "model.gguf", sentencepiece_keys(model_bytes, bos_token_id=1))
    status, out, _ = compare("text.txt", "-t", "mistral-v3", "-t", "model.gguf")
    assert (status, "identical" in out) == (0, True)


def test_a_conversion_that_lost_its_bos_fails_and_says_why(compare, model_bytes, tmp_path):
    write_gguf(tmp_path / "model.gguf", sentencepiece_keys(model_bytes, bos_token_id=1, add_bos_token=False))
    status, out, _ = compare("text.txt", "-t", "mistral-v3", "-t", "model.gguf")
    assert status == 1
    assert "  A  ⟦<s>⟧ ▁Hello ▁world" in out
    assert "A adds “<s>”, and B does not." in out
    assert "  Adds before a text\n    A  <s>\n    B  none" in out


def test_a_setting_is_for_all_sides_or_for_one(compare):
    assert compare("text.txt", *BOTH, "--set", "add_special=false")[0] == 0
    assert compare("text.txt", *BOTH, "--set", "b:add_special=false")[0] == 1


def test_pasted_ids_are_a_side(compare, ids, tmp_path):
    (tmp_path / "same.txt").write_text(f"tensor([{ids}], device='cuda:0')")
    (tmp_path / "other.txt").write_text(str([*ids[:4], 777, *ids[5:]]))
    assert compare("text.txt", "--ids", "same.txt")[0] == 0
    status, out, _ = compare("text.txt", "--ids", "other.txt", "--format", "json")
    (difference,) = json.loads(out)["differences"]
    assert (status, difference["line"], difference["byte_start"]) == (1, 2, TEXT.index("of"))
    assert [side["ids"] for side in difference["sides"]] == [[ids[4]], [777]]


def test_json_has_each_sides_numbers(compare, ids):
    document = json.loads(compare("text.txt", *BOTH, "-t", "mistral-tekken", "-f", "json")[1])
    first = document["sides"][0]
    assert (first["tokens"], first["bytes_per_token"]) == (len(ids), len(TEXT) / len(ids))
    assert (first["unknown"], first["dropped_bytes"], first["round_trip"]) == (0, 0, True)
    assert [side["vocabulary_of"] for side in document["sides"]] == ["A", "A", "C"]
    assert document["identical"] is False


def test_no_control_character_reaches_the_terminal(compare, tmp_path):
    (tmp_path / "ids\x1b.txt").write_text("1")
    status, out, _ = compare("--text", "\x1b[31m", "--ids", "ids\x1b.txt")
    assert (status, "\x1b" in out) == (1, False)


def test_one_folder_is_compared_with_its_other_readings(compare):
    folder = shared("tokenizers/llama2")
    assert compare("--text", "Hello", "-t", folder)[0] == 0
    status, out, _ = compare("--text", " Hello", "-t", folder, "-f", "json")
    assert status == 1
    assert [side["ids"] for side in json.loads(out)["differences"][0]["sides"]] == [[], [29871], [29871]]


def test_readings_go_to_the_sides_in_turn_or_by_letter(compare):
    folder = shared("tokenizers/llama2")
    for arguments in (
        ("--reading", "transformers", "--reading", "tokenizer.json"),
        ("-t", folder, "--reading", "B:tokenizer.json"),
    ):
        sides = json.loads(compare("text.txt", "-t", folder, *arguments, "-f", "json")[1])["sides"]
        assert [side["reading"] for side in sides] == ["transformers", "tokenizer.json"]


def test_another_python_is_a_side_with_its_versions(compare):
    status, out, _ = compare("text.txt", "--python", sys.executable)
    assert (status, f"Python {sys.version.split()[0]})" in out) == (0, True)


def test_chats_go_through_each_sides_format(compare, tmp_path):
    (tmp_path / "chat.json").write_text('[{"role": "user", "content": "Hi"}]')
    assert compare("chat.json", "--chat", *BOTH)[0] == 0
    status, out, _ = compare("chat.json", "--chat", "-t", "mistral-v3", "-t", "mistral-tekken")
    assert (status, "[INST] ⟦▁Hi⟧ [/INST]" in out) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "nothing to compare it with"),
        (BOTH * 4, "At most 6"),
        ((*BOTH, "--set", "C:add_special=false"), "no tokenizer is that side"),
        ((*BOTH, *["--reading", "x"] * 3), "2 tokenizers and 3 readings"),
        (("--ids", "missing.txt"), "missing.txt"),
        (("--ids", os.devnull), "no ids"),
        ((*BOTH, "-o", "text.txt", "--force"), "text.txt"),
    ],
)
def test_bad_input_is_not_taken_for_a_difference(compare, arguments, message):
    status, out, errors = compare("text.txt", *arguments)
    assert (status, out) == (2, "")
    assert message in errors
