import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from engine import InspectorError, Kind
from engine.lexicon import Field, Lexicon, Query, SearchBy, count_ids, search, summarize
from engine.lexicon.strings import Strings
from tests.material import shared_tokenizer

ITEMS = st.lists(st.text("abB \nж", max_size=4), max_size=8)
ATOMS = [
    "a",
    "b",
    ".",
    r"\s",
    "[^a]",
    "^",
    "$",
    r"\b",
    r"\B",
    r"\A",
    r"\Z",
    "(?!b)",
    "(?<!\n)",
    "|",
    "a?",
    r"\W*",
]


@pytest.fixture(scope="module")
def lexicon(mistral):
    return Lexicon(mistral)


def pieces(lexicon, query):
    return [lexicon.vocabulary.pieces[token_id] for token_id in lexicon.select(query)]


@given(ITEMS, st.text("abB \nЖ", min_size=1, max_size=3))
def test_a_literal_is_found_in_any_case_and_never_across_tokens(items, text):
    found = search.TextIndex(Strings(items)).containing(text)
    assert found.tolist() == [text.lower() in item.lower() for item in items]


@given(ITEMS, st.lists(st.sampled_from(ATOMS), min_size=1, max_size=3).map("".join))
def test_one_pass_finds_what_a_search_of_each_token_finds(items, expression):
    expected = [bool(regex.search(expression, item, regex.MULTILINE)) for item in items]
    assert search.matching(Strings(items), expression).tolist() == expected


def test_a_search_looks_at_the_text_and_the_piece(lexicon):
    assert pieces(lexicon, Query(" hello")) == pieces(lexicon, Query("▁HELLO")) == ["▁Hello"]
    assert pieces(lexicon, Query("^<0x0A>$", SearchBy.REGEX)) == ["<0x0A>"]


def test_ids_and_ranges(lexicon):
    assert lexicon.select(Query("[7, 3-5 32766-]", SearchBy.ID)).tolist() == [3, 4, 5, 7, 32766, 32767]
    assert pieces(lexicon, Query("23325", SearchBy.TEXT_OR_ID)) == ["▁Hello"]
    assert not len(lexicon.select(Query("9" * 18, SearchBy.ID)))


@pytest.mark.parametrize(
    ("query", "message"),
    [
        (Query("(", SearchBy.REGEX), "not valid"),
        (Query("((a{999}){999}){999}", SearchBy.REGEX), "repeats too often"),
        (Query("1 " * 99 + "x", SearchBy.ID), "not a list of ids"),
        (Query(script="Klingon"), "Latin"),
    ],
)
def test_a_bad_query_is_explained(lexicon, query, message):
    with pytest.raises(InspectorError, match=message):
        lexicon.select(query)


def test_endless_backtracking_is_stopped():
    with pytest.raises(InspectorError, match="was stopped"):
        search.matching(Strings(["a" * 60 + "!"]), "^(a|aa)+$")


def test_filters_combine(lexicon):
    cyrillic = pieces(lexicon, Query("при", script="cyrillic", kind=Kind.TEXT))
    assert "▁при" in cyrillic
    assert not pieces(lexicon, Query("при", script="Latin"))
    scripts = {
        "▁Hello": "Latin",
        "你": "Han",
        "1": "Common",
        "<s>": "None",
        "<0xF0>": "None",
        "क": "Devanagari",
    }
    assert {piece: lexicon.script_of(lexicon.vocabulary.id_of(piece)) for piece in scripts} == scripts


@pytest.mark.parametrize("field", sorted(set(Field) - {Field.ROLE}))
def test_every_column_sorts(lexicon, field):
    counts = np.arange(len(lexicon.vocabulary)) % 7
    keys = {
        Field.TEXT: lambda token: token.bytes,
        Field.SCRIPT: lambda token: lexicon.script_of(token.id),
        Field.LENGTH: lambda token: len(token.bytes),
        Field.COUNT: lambda token: token.id % 7,
    }
    expected = sorted(lexicon.vocabulary, key=keys.get(field, lambda token: getattr(token, field)))
    assert lexicon.select(Query(order=field), counts).tolist() == [token.id for token in expected]


def test_tokens_without_a_role_come_last_in_either_direction(lexicon):
    assert pieces(lexicon, Query(order=Field.ROLE))[:4] == ["<s>", "</s>", "<unk>", "[INST]"]
    assert pieces(lexicon, Query(order=Field.ROLE, descending=True))[:4] == ["<unk>", "</s>", "<s>", "[INST]"]


def test_counts_ignore_ids_outside_the_vocabulary():
    assert count_ids(np.array([2, -100, 2, 0, 9]), 3).tolist() == [1, 0, 2]


def test_the_summary_accounts_for_every_token(mistral, lexicon):
    summary = summarize(mistral, lexicon)
    assert sum(summary.kinds.values()) == sum(summary.scripts.values()) == summary.size == 32768
    assert summary.added[3] == ("special",)


def test_the_summary_has_the_flags_of_the_file():
    tokenizer = shared_tokenizer("llama2/tokenizer.json").with_added_tokens(["zzq"])
    assert summarize(tokenizer, Lexicon(tokenizer)).added[32000] == ("added", "normalized")
