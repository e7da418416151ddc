"""The public API."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine import InspectorError, Kind
from engine.literals import any_of
from tests.specimens import hard_texts, specimen


def test_importing_the_engine_loads_no_tokenizer_library_and_no_qt():
    heavy = ["PySide6", "transformers", "tokenizers", "sentencepiece", "tiktoken", "huggingface_hub", "torch"]
    script = f"import engine, sys; print([name for name in {heavy} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_with_options_leaves_the_old_tokenizer_as_it_was(mistral):
    bare = mistral.with_options(add_special="off")
    assert mistral.encode("Hi").ids.tolist() == [mistral.roles["BOS"], *bare.encode("Hi").ids]


@pytest.mark.parametrize(
    ("values", "listed"),
    [({"add_bos": True}, "add_special, parse_special"), ({"add_special": "maybe"}, "true, false")],
)
def test_a_wrong_option_lists_the_valid_ones(mistral, values, listed):
    with pytest.raises(InspectorError, match=listed):
        mistral.with_options(**values)


@pytest.mark.parametrize(("text", "cause"), [("ab\ud83d", "Character 2 .* U\\+D83D"), (b"ab\xff", "Byte 2")])
def test_text_that_is_not_unicode_is_refused_with_its_place(mistral, text, cause):
    with pytest.raises(InspectorError, match=cause):
        mistral.encode(text)


@pytest.mark.parametrize("ids", [[-1], [32768], [2**31], [2**70], [[1]], [1.5], "12", [[1], [2, 3]]])
def test_decoding_refuses_what_is_not_an_id(mistral, ids):
    with pytest.raises(InspectorError):
        mistral.decode(ids)


@pytest.mark.parametrize("name", ["mistral-v3", "mistral-tekken", "byte-level", "tiktoken-cl100k", "kimi"])
@given(text=hard_texts)
def test_a_lossless_tokenizer_decodes_to_its_text(name, text):
    tokenizer, text = specimen(name).tokenizer, text.replace("▁", "_").replace("<mask>", "mask")
    assert tokenizer.decode(tokenizer.encode(text).ids) == text


def test_decoding_spells_special_tokens_unless_told_to_skip_them(mistral):
    ids = mistral.encode("Hello , world").ids
    assert (mistral.decode(ids), mistral.decode(ids, skip_special=True)) == (
        "<s>Hello , world",
        "Hello , world",
    )


@pytest.mark.parametrize(
    ("piece", "spelling", "kind"),
    [
        ("<unk>", b"<unk>", Kind.UNKNOWN),
        ("<0x0A>", b"\n", Kind.BLANK),
        ("▁▁", b"  ", Kind.BLANK),
        ("[INST]", b"[INST]", Kind.SPECIAL),
        ("[REFERENCE_DOC_1]", b"[REFERENCE_DOC_1]", Kind.ADDED),
        ("<0x41>", b"A", Kind.BYTE),
        ("▁world", b" world", Kind.TEXT),
    ],
)
def test_a_token_is_of_the_first_kind_that_fits(mistral, piece, spelling, kind):
    token = mistral.vocabulary[mistral.vocabulary.id_of(piece)]
    assert (token.bytes, token.kind) == (spelling, kind)


def test_a_spelled_special_token_that_is_not_parsed_is_pointed_out(mistral):
    encoding = mistral.encode("say [INST] now")
    (note,) = mistral.review(encoding)
    assert b"".join(map(encoding.covered, note.tokens)).strip() == b"[INST]"
    parsed = mistral.with_options(**note.remedy)
    assert mistral.vocabulary.id_of("[INST]") in parsed.encode("say [INST] now").ids
    assert parsed.review(parsed.encode("say [INST] now")) == ()


def test_an_empty_text_has_only_the_inserted_tokens(mistral):
    encoding = mistral.encode("")
    assert (encoding.ids.tolist(), encoding.inserted.tolist()) == ([1], [True])
    assert isinstance(
        engine.load("mistral-tekken").with_options(add_special=False).encode("").ids, np.ndarray
    )


words = st.text("ab<|", min_size=1, max_size=4).map(str.encode)


@given(literals=st.frozensets(words, max_size=6), text=st.lists(words, max_size=4).map(b"".join))
def test_the_longest_literal_wins(literals, text):
    match = any_of(literals).match(text)
    assert (match and match[0]) == max(filter(text.startswith, literals), key=len, default=None)
