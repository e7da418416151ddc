"""Each fast path, held to the reference."""

import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.alignment.words import separators_of
from engine.libraries.fastokens import MISREAD
from tests.material import (
    assert_same_tokens,
    hub_tokenizer,
    in_one_call,
    joined_texts,
    shared_tokenizer,
)
from tests.specimens import MAKERS, PROSE, hard_texts, specimen

WITHOUT = {"sentencepiece-unigram", "glm", "byte-level-prefix"}
FAST = [name for name in MAKERS if name not in WITHOUT]
REAL = [
    "openai-community/gpt2",
    "FacebookAI/roberta-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "google-bert/bert-base-uncased",
    "google-t5/t5-small",
    "FacebookAI/xlm-roberta-base",
    "shared:openai/cl100k_base.tiktoken",
    "shared:openai/o200k_base.tiktoken",
    "shared:llama3/tokenizer.model",
    "shared:kimi-k2",
    "shared:qwen3-vl",
    "shared:llama2",
    "shared:llama2/tokenizer.json",
    "shared:llama2/tokenizer.model",
    "shared:taonet-appended",
    "shared:glm-130b",
    "mistral-tekken",
]


def real(name):
    if name in MAKERS:
        return specimen(name).tokenizer
    return shared_tokenizer(name.removeprefix("shared:")) if ":" in name else hub_tokenizer(name)


@pytest.mark.parametrize("name", FAST)
def test_plain_prose_takes_the_fast_path(name):
    pipeline = specimen(name).tokenizer.pipeline
    assert_same_tokens(pipeline.fast_path.encode(PROSE.encode()), pipeline.encode(PROSE.encode()))


@pytest.mark.parametrize("name", FAST)
@given(texts=st.lists(hard_texts, min_size=3, max_size=3), parse_special=st.booleans())
def test_a_fast_path_declines_or_equals_the_reference(name, texts, parse_special):
    pipeline = specimen(name).tokenizer.with_options(parse_special=parse_special).pipeline
    source = " ".join(texts).encode()
    if (tokens := pipeline.fast_path.encode(source)) is not None:
        assert_same_tokens(tokens, pipeline.encode(source))


@pytest.mark.parametrize("name", [name for name in FAST if name.startswith(("byte-level", "tiktoken"))])
def test_fastokens_classes_every_character_as_the_reference_does(name):
    characters = (chr(code) for code in range(5, sys.maxunicode + 1) if code < 0x1FC00)
    # Within a run of one category, the ends are where two versions of Unicode part.
    kinds = {character: unicodedata.category(character) for character in characters}
    edges = [
        character
        for character, kind in kinds.items()
        if kind != "Cs" and character not in MISREAD
        if character < "\u0250" or {kinds.get(chr(ord(character) + step)) for step in (-1, 1)} != {kind}
    ]
    source = "".join(f"the{each}s  {each}1'{each} " for each in edges).encode()
    pipeline = specimen(name).tokenizer.pipeline
    assert pipeline.fast_path.encode(source).ids.tolist() == pipeline.encode_batch([source])[0].tolist()


@pytest.mark.parametrize("name", REAL)
def test_real_tokenizers_equal_one_call_on_all_the_texts(name):
    tokenizer = real(name)
    assert_same_tokens(tokenizer.encode(joined_texts()), in_one_call(tokenizer, joined_texts()))


@pytest.mark.parametrize(
    ("spellings", "separators"),
    [
        ([b" ", b"\n", b" a", b"  ", b" \n"], b" \n"),
        ([b" ", b"\n", b";\n"], b" "),
        ([b" ", b"a"], b" "),
        ([b" ", b"\n", b"of the"], b""),
        ([b"a", b" a"], b""),
    ],
)
def test_words_part_only_at_blanks_that_no_token_crosses(spellings, separators):
    assert separators_of(spellings) == separators
