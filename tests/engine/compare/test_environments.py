import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import engine
from engine.compare.readings import SecondOpinion
from engine.errors import ConsentNeeded
from engine.loading.environments import interpreter, reading_in
from tests.material import hub_tokenizer, reference_python, shared, shared_tokenizer, vectors

TEXT = " Hello  wörld\n\t123"
ENCODE = """
import sys, transformers
print(transformers.AutoTokenizer.from_pretrained(sys.argv[1])(sys.argv[2]).input_ids)
"""
CLASS = """
from transformers import PreTrainedTokenizerFast
class Own(PreTrainedTokenizerFast):
    def _encode_plus(self, text, *arguments, **keywords):
        return super()._encode_plus(text.lower(), *arguments, **keywords)
"""
STAND_IN = """
class SentencePieceProcessor:
    def __init__(self, model_file): pass
    def encode(self, text): return [77]
"""


def printed_by(python, code, *arguments):
    return json.loads(
        subprocess.run([python, "-c", code, *arguments], capture_output=True, check=True).stdout
    )


def test_transformers_4_gives_its_own_ids_under_its_own_name():
    python, folder = reference_python("transformers4"), shared("tokenizers/llama2")
    tokenizer = engine.load(folder, reading=reading_in(python.parents[1]))
    encoding = tokenizer.encode(TEXT)
    assert encoding.ids.tolist() == printed_by(python, ENCODE, folder, TEXT)
    assert encoding.ids.tolist() != shared_tokenizer("llama2").encode(TEXT).ids.tolist()
    assert b"".join(map(encoding.covered, range(len(encoding)))) == TEXT.encode()
    assert tokenizer.blueprint.library.startswith("transformers 4.57")
    assert tokenizer.reading == reading_in(python) in tokenizer.readings


def test_icetk_reads_glm():
    python, folder = reference_python("icetk"), shared("tokenizers/glm-130b")
    cases = vectors("glm", "glm-130b")
    cases = [case for case in cases if case["options"] == cases[0]["options"]][:30]
    tokenizer = engine.load(folder, reading=reading_in(python)).with_options(**cases[0]["options"])
    assert tokenizer.blueprint.library.startswith("icetk 0.0.7, sentencepiece")
    assert [tokenizer.encode(case["text"]).ids.tolist() for case in cases] == [case["ids"] for case in cases]


def test_the_ids_of_a_sentencepiece_model_are_made_in_the_other_python(tmp_path, monkeypatch):
    (tmp_path / "sentencepiece.py").write_text(STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert engine.load("mistral-v3", reading=reading_in(sys.executable)).encode("Hello").ids.tolist() == [
        1,
        77,
    ]


def test_custom_code_needs_consent_in_another_python_too(original, tmp_path):
    folder = shutil.copytree(original, tmp_path / "own")
    (folder / "own.py").write_text(CLASS)
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": [None, "own.Own"]}})
    )
    reading = reading_in(reference_python("transformers4"))
    with pytest.raises(ConsentNeeded):
        engine.load(folder, reading=reading)
    tokenizer = engine.load(folder, reading=reading, trust_remote_code=True)
    assert tokenizer.encode("HELLO").ids.tolist() == [tokenizer.vocabulary.id_of("hello")]


def test_a_lone_tokenizer_json_is_read_as_it_stands(original, tmp_path):
    file = shutil.copy(original / "tokenizer.json", tmp_path / "mine.json")
    there = engine.load(file, reading=reading_in(sys.executable))
    assert there.encode(TEXT).ids.tolist() == engine.load(file).encode(TEXT).ids.tolist()
    with pytest.raises(engine.InspectorError, match="at most 10 MB"):
        there.encode("a " * 6_000_000)


def test_an_environment_without_the_library_is_told_so_and_left_as_it_was(original, tmp_path):
    venv.create(bare := tmp_path / "bare env", symlinks=sys.platform != "win32")
    before = sorted(bare.rglob("*"))
    with pytest.raises(engine.InspectorError, match="has no transformers"):
        engine.load(original, reading=reading_in(bare))
    assert sorted(bare.rglob("*")) == before


def test_an_interpreter_is_found_from_its_folder_without_following_its_link():
    assert interpreter(f' "{sys.prefix}" ').parent == Path(sys.executable).parent


@pytest.mark.parametrize("path", ["", "no/such/python", __file__, "a\0b"])
def test_what_is_no_interpreter_is_called_so(path):
    with pytest.raises(engine.InspectorError, match="is not a Python interpreter"):
        engine.load("mistral-v3", reading=reading_in(path))


def test_a_family_that_no_such_library_reads_points_to_pasted_ids():
    with pytest.raises(engine.InspectorError, match="paste its ids"):
        engine.load("mistral-tekken", reading=reading_in(sys.executable))


@pytest.mark.parametrize(
    ("load", "text", "dissenters"),
    [
        (lambda: hub_tokenizer("HuggingFaceTB/SmolLM2-135M-Instruct"), b"  123", ("tokenizer.json",)),
        (lambda: shared_tokenizer("llama2"), b" Hello", ("tokenizer.json", "tokenizer.model")),
        (lambda: hub_tokenizer("google-t5/t5-small"), b"Hello", ()),
        (lambda: shared_tokenizer("chatglm-6b"), b"Hello\n", ()),
    ],
)
def test_other_readings_dissent_only_where_they_disagree(load, text, dissenters):
    opinion = SecondOpinion((tokenizer := load()).files)
    assert opinion.dissenters(tokenizer, text) == dissenters
    assert opinion.dissenters(tokenizer, b"Hello world") == ()
    opinion.close()
