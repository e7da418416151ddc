"""llama.cpp's own cases, and long texts, on real vocabularies."""

import runpy

import numpy as np
import pytest

import engine
from tests.gguf_files import converted_keys, ranked_keys, write_gguf
from tests.material import joined_texts, shared, shared_tokenizer, vectors

SEPARATOR = "\n__ggml_vocab_test__\n"


def test_every_reference_case_has_its_ids_and_sound_spans():
    fault = runpy.run_path(str(shared("conformance.py")))["fault"]
    cases = vectors("gguf")
    assert len(cases) >= 460
    assert [(case["tokenizer"], case["text"], found) for case in cases if (found := fault(case))] == []


@pytest.mark.parametrize(
    ("pre", "original", "keys_of"),
    [("llama-bpe", "llama3", ranked_keys), ("qwen2", "qwen2-vl", converted_keys)],
)
def test_a_converted_model_passes_the_cases_for_its_pattern(tmp_path, pre, original, keys_of):
    path = write_gguf(tmp_path / "model.gguf", keys_of(shared_tokenizer(original).pipeline.model, pre))
    tokenizer = engine.load(path).with_options(add_special=False, parse_special=False)
    texts, lines = (
        shared(f"tokenizers/gguf/ggml-vocab-{pre}.gguf.{ending}").read_bytes().decode()
        for ending in ("inp", "out")
    )
    expected = [list(map(int, line.split())) for line in lines.splitlines()]
    assert len(expected) == 46
    assert [tokenizer.encode(text).ids.tolist() for text in texts.split(SEPARATOR)[:-1]] == expected


@pytest.mark.parametrize("name", ["bert-bge", "deepseek-coder", "falcon", "mpt", "phi-3"])
def test_blocks_give_the_tokens_of_one_call(name):
    tokenizer = shared_tokenizer(f"gguf/ggml-vocab-{name}.gguf").with_options(add_special=False)
    text = joined_texts()
    samples = (text[start : start + 2500] for start in range(0, len(text), len(text) // 20))
    source = "<|endoftext|>  <|end|>  \n[SEP]".join([*samples, text[-250_000::5]]).encode()
    encoding, whole = tokenizer.encode(source), tokenizer.pipeline.encode(source)
    assert tokenizer.pipeline.cuts and encoding.aligned
    assert all(map(np.array_equal, (encoding.ids, encoding.starts, encoding.ends), whole.columns))
