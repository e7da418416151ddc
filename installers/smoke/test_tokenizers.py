"""Every way to a tokenizer. The ids come from the reference vectors, or from the libraries themselves."""

import json
from itertools import chain, zip_longest

import pytest
from sentencepiece import SentencePieceProcessor

from engine.families import FILE_FAMILIES, FOLDER_FAMILIES
from engine.loading.builtins import DEFAULT, built_in_files
from tests.hub_server import serving
from tests.material import joined_texts, shared

TEXT = "Hello, wörld! नमस्ते 你好 🙂\r\n  12345"
CASES_EACH = 6
FAMILIES = {
    "sentencepiece": ("sentencepiece", "llama2/tokenizer.model"),
    "tiktoken": ("tiktoken", "openai/cl100k_base.tiktoken"),
    "tokenizer_json": ("huggingface", "llama2/tokenizer.json"),
    "transformers": ("huggingface", "qwen3-vl"),
    "kimi": ("kimi", "kimi-k2"),
    "taonet": ("taonet", "taonet-inline"),
    "glm": ("glm", "chatglm-6b"),
    "indictrans": ("indictrans", "indictrans2-en-indic"),
    "indictrans, from Indic": ("indictrans", "indictrans2-indic-en"),
    "gguf": ("gguf", "gguf/ggml-vocab-gpt-2.gguf"),
}
"""A file of vectors, and one tokenizer in it."""
CUSTOM_CODE = """
import csv, fractions, gzip, xml.etree.ElementTree
import transformers
from transformers.models.auto.tokenization_auto import TOKENIZER_MAPPING_NAMES, tokenizer_class_from_name

class Census(transformers.ByT5Tokenizer):
    def _tokenize(self, text):
        names = set(filter(None, TOKENIZER_MAPPING_NAMES.values()))
        return list(str(sum(tokenizer_class_from_name(name) is not None for name in names)))
"""


def hardest_cases(vectors, tokenizer):
    """A launch for each case would take minutes. These are the most varied texts under several options."""
    cases = map(json.loads, shared(f"vectors/{vectors}.jsonl").read_bytes().splitlines())
    by_options = {}
    for case in sorted(cases, key=lambda case: -len(set(case["text"]))):
        # In a file, a leading byte-order mark is not part of the text.
        if case["tokenizer"] == tokenizer and not case["text"].startswith("\ufeff"):
            by_options.setdefault(json.dumps(case["options"]), []).append(case)
    return list(filter(None, chain(*zip_longest(*by_options.values()))))[:CASES_EACH]


def test_no_family_is_left_out():
    assert {*FOLDER_FAMILIES, *FILE_FAMILIES} <= {*FAMILIES, "tekken"}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_gives_the_ids_of_its_vectors(app, family):
    source = shared(f"tokenizers/{FAMILIES[family][1]}")
    cases = hardest_cases(*FAMILIES[family])
    assert len(cases) == CASES_EACH
    for case in cases:
        settings = [f"--set={name}={value}" for name, value in case["options"].items()]
        assert app.ids(case["text"], "-t", source, "--encoding=utf-8", *settings) == case["ids"], case


def test_the_default_built_in_gives_the_ids_of_sentencepiece(app):
    files = built_in_files(DEFAULT)
    reference = SentencePieceProcessor(model_proto=files.read(files.chosen))
    assert app.ids(TEXT) == reference.encode(TEXT, add_bos=True)


def test_tekken_gives_the_ids_of_mistral_common(app):
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    files = built_in_files("mistral-tekken")
    reference = Tekkenizer.from_file(files.folder / files.chosen)
    assert app.ids(TEXT, "-t", "mistral-tekken") == reference.encode(TEXT, bos=True, eos=False)


def test_a_long_text_gives_the_ids_of_one_call(app):
    from transformers import AutoTokenizer

    folder, text = shared("tokenizers/qwen3-vl"), joined_texts()[:2_000_000]
    assert app.ids(text, "-t", folder) == AutoTokenizer.from_pretrained(folder).encode(text)


def test_a_class_that_exists_only_in_python_runs_in_the_host(app):
    config = app.file("byt5/tokenizer_config.json", '{"tokenizer_class": "ByT5Tokenizer"}')
    expected = [byte + 3 for byte in TEXT.encode()] + [1]
    assert app.ids(TEXT, "-t", config.parent) == expected
    assert app.self_test(app.file("a.txt", TEXT), "-t", config.parent) == len(expected)


def test_custom_code_finds_the_standard_library_and_every_class_of_transformers(app):
    config = {"auto_map": {"AutoTokenizer": ["tokenization_census.Census", None]}}
    app.file("census/tokenizer_config.json", json.dumps(config))
    folder = app.file("census/tokenization_census.py", CUSTOM_CODE).parent
    exec(CUSTOM_CODE, names := {})
    assert app.ids("a", "-t", folder, "--trust-remote-code") == names["Census"]().encode("a")


def test_a_hub_id_is_downloaded_and_then_works_offline(app, tmp_path):
    case = hardest_cases("huggingface", "llama2")[0]
    arguments = ["-t", "someone/llama", *(f"--set={name}={value}" for name, value in case["options"].items())]
    with serving(tmp_path) as hub:
        hub.add("someone/llama", shared("tokenizers/llama2"))
        app = app.with_variables(HF_ENDPOINT=hub.url)
        assert app.ids(case["text"], *arguments) == case["ids"]
    assert app.with_variables(HF_HUB_OFFLINE="1").ids(case["text"], *arguments) == case["ids"]
