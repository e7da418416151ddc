"""The span rules, on short hard texts, for every kind of tokenizer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.alignment.rewrite import Rewrite
from engine.alignment.tokens import Tokens
from tests.specimens import MAKERS, hard_texts, specimen


def covered(name, text, **options):
    encoding = specimen(name).tokenizer.with_options(**options).encode(text)
    return [encoding.covered(index) for index in range(len(encoding))]


@pytest.mark.parametrize("name", MAKERS)
@given(text=hard_texts)
def test_ids_are_the_references_and_spans_are_in_order(name, text):
    encoding = specimen(name).tokenizer.encode(text)
    assert encoding.ids.tolist() == specimen(name).reference(text)
    assert encoding.aligned
    edges = np.column_stack([encoding.starts, encoding.ends]).ravel()
    assert (np.diff(edges, prepend=0, append=len(encoding.source)) >= 0).all()
    assert (encoding.starts == encoding.ends)[encoding.inserted].all()


@pytest.mark.parametrize("name", MAKERS)
@given(text=hard_texts)
def test_a_word_that_survives_lies_under_its_own_tokens(name, text):
    encoding = specimen(name).tokenizer.encode(f"{text} daughter {text}")
    start = len(text.encode()) + 1
    tokens = encoding.tokens_in(start, start + len("daughter"))
    assert b"".join(encoding.token(index).bytes for index in tokens).strip() == b"daughter"
    assert b"".join(map(encoding.covered, tokens)).decode().split()[-1].endswith("daughter")


@pytest.mark.parametrize("name", ["mistral-v3", "byte-level", "tiktoken-o200k"])
def test_tokens_that_split_a_character_each_get_their_own_byte(name):
    assert [part for part in covered(name, "𓀀") if part] == [b"\xf0", b"\x93", b"\x80", b"\x80"]


def test_the_first_token_of_a_rewritten_stretch_gets_all_of_it():
    assert covered("sentencepiece-unigram", "½") == [b"", "½".encode(), b"", b""]


def test_a_dummy_prefix_and_bos_are_inserted_but_a_typed_space_is_not(mistral):
    assert mistral.encode("1 2").inserted.tolist() == [True, True, False, False, False]


def test_a_deleted_character_at_a_tokens_edge_is_dropped():
    assert covered("wordpiece", "\u200dthe\0 sa\u200dcks") == [b"the", "sa\u200dcks".encode()]


def test_a_byte_with_no_token_is_dropped_and_shifts_nothing():
    assert b"|".join(covered("byte-level-lossy", "1\x042")) == b"1|2"


@given(st.lists(st.tuples(st.binary(max_size=3), st.binary(max_size=3), st.binary(max_size=3)), max_size=6))
def test_a_rewrite_carries_each_byte_back_to_where_it_came_from(stretches):
    source, replacements, expected = b"", [], []
    for kept, old, new in stretches:
        expected += [bytes([byte]) for byte in kept] + [old, *[b""] * 2][: len(new)]
        source += kept + old
        replacements.append((len(source) - len(old), len(source), new))
    rewrite = Rewrite(source).replace(replacements)
    ones = np.ones(len(rewrite.text), np.int32)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("engine.alignment.rewrite.CARRIED_AT_ONCE", 3)
        tokens = rewrite.carry_back(Tokens.end_to_end(ones, ones))
    assert [source[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)] == expected
