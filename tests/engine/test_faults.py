"""Odd input that crosses several parts of the engine."""

import gc
import json
import tracemalloc
import weakref

import pytest
import tokenizers

import engine
from engine import InspectorError
from engine.chat import SAMPLE, Chat, parse_record
from engine.chat.input import Unreadable
from engine.corpus import count
from engine.literals import any_of
from tests.specimens import glm_folder, specimen, taonet_folder

HALF_AN_EMOJI = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello \ud83d"}]


@pytest.mark.parametrize("name", ["mistral-v3", "taonet"])
def test_a_lone_surrogate_in_a_chat_is_named(name):
    with pytest.raises(InspectorError, match="lone surrogate"):
        Chat(parse_record(HALF_AN_EMOJI)).encode(specimen(name).tokenizer)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_lone_surrogate_in_a_corpus_is_not_blamed_on_the_encoding(mistral, tmp_path, indent):
    (path := tmp_path / "a.json").write_text(json.dumps({"text": "Hello \ud83d"}, indent=indent))
    (problem,) = count([path], [mistral]).problems.listed
    assert "lone surrogate" in problem.message


@pytest.mark.parametrize("name", ["mistral-v3", "taonet"])
def test_a_chat_keeps_no_tokenizer_alive(name):
    tokenizer = engine.load(specimen(name).tokenizer.source).with_options(parse_special=False)
    Chat(SAMPLE).encode(tokenizer)
    watched = weakref.ref(tokenizer)
    del tokenizer
    gc.collect()
    assert watched() is None


def test_a_long_run_of_special_tokens_takes_little_memory():
    taonet, text = specimen("taonet"), "<mask>the<mask>" * 20_000
    expected = taonet.reference(text)
    tracemalloc.start()
    ids = taonet.tokenizer.encode(text).ids
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ids.tolist() == expected
    assert peak < 400 * len(ids)


def test_a_number_of_thousands_of_digits_is_no_value_of_an_option():
    with pytest.raises(InspectorError, match="Valid values"):
        engine.load(glm_folder()).with_options(max_blank_length="9" * 5000)


def test_a_thousand_special_tokens_that_each_begin_the_next_are_told_apart():
    literals = frozenset(b"-" * length for length in range(1, 1200)) | {b"-" * 100 + b"!"}
    found = any_of(literals).findall(b"-" * 1300 + b" " + b"-" * 100 + b"!")
    assert found == [b"-" * 1199, b"-" * 101, b"-" * 100 + b"!"]


@pytest.mark.parametrize("token", ["<\ud83d>", "<\ude00>", "\U0001f600\ude00"], ids=ascii)
def test_a_lone_surrogate_in_a_tokenizers_file_is_named(token):
    with pytest.raises(InspectorError, match=r"special_tokens\.json holds a lone surrogate.*\\ud"):
        engine.load(taonet_folder("half", configured_special_tokens=[token]))


@pytest.mark.parametrize("token", ["\U0001f600", r"\ud83d"], ids=ascii)
def test_what_only_looks_like_a_lone_surrogate_is_a_token(token):
    folder = taonet_folder("whole", special_tokens={token: 700}, configured_special_tokens=[token])
    assert engine.load(folder).encode(token).ids.tolist() == [700]


def test_a_pattern_in_a_tokenizer_json_that_backtracks_is_named(tmp_path):
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0, "!": 1}, []))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Split(tokenizers.Regex("(a+)+$"), "isolated")
    backend.save(str(path := tmp_path / "tokenizer.json"))
    with pytest.raises(InspectorError, match="backtracks"):
        engine.load(path).encode("a" * 50 + "!")


def test_a_chat_that_stays_broken_keeps_no_earlier_tokenizer_alive(mistral):
    broken, earlier = Unreadable(InspectorError("Not JSON.")), mistral.with_options(add_special=False)
    for tokenizer in earlier, mistral:
        with pytest.raises(InspectorError, match="Not JSON"):
            broken.encode(tokenizer)
    watched = weakref.ref(earlier)
    del earlier
    gc.collect()
    assert watched() is None
