from dataclasses import replace
from itertools import accumulate, pairwise
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Encoding, Vocabulary
from engine.chat import SAMPLE, Chat
from engine.compare import differences, find_differences, lineup
from engine.compare.causes import causes
from engine.compare.lineup import Lineup
from engine.compare.matching import common_runs
from engine.compare.sides import Side, count, round_trip
from engine.encoding import Layer
from engine.pasted import Pasted
from tests.material import hub_tokenizer, shared_tokenizer

SOURCE = b"ab c\nd e" * 12


def vocabulary(letter):
    pieces = [f"{letter}{number}" for number in range(9)]
    return Vocabulary(pieces, list(map(str.encode, pieces)))


ONE, OTHER = vocabulary("x"), vocabulary("y")


def encoding(ends, ids=None, vocabulary=ONE, starts=None, source=SOURCE):
    starts = [0, *ends][:-1] if starts is None else starts
    ids, starts, ends = (np.array(column, np.int32) for column in (ids or [0] * len(ends), starts, ends))
    return Encoding(source, ids, starts, ends, starts == ends, vocabulary)


def stretches(*encodings):
    return [difference.tokens for difference in find_differences(encodings)]


@st.composite
def any_encoding(draw):
    """With inserted tokens, dropped text, and at times a source of its own."""
    source = draw(st.sampled_from([SOURCE, SOURCE, SOURCE, b"<s>" + SOURCE[5:], SOURCE[::-1]]))
    steps = draw(st.lists(st.tuples(st.sampled_from([0, 0, 0, 1, 3]), st.integers(0, 4)), max_size=40))
    edges = [min(edge, len(source)) for edge in accumulate(step for pair in steps for step in pair)]
    ids = draw(st.lists(st.integers(0, 2), min_size=len(steps), max_size=len(steps)))
    return encoding(edges[1::2], ids, draw(st.sampled_from([ONE, OTHER])), edges[::2], source)


def in_small_steps(test):
    """So that short inputs meet the edges of every kind of block."""
    return patch.object(differences, "BYTES_AT_ONCE", 7)(patch.object(lineup, "BLOCK_TOKENS", 4)(test))


@in_small_steps
@given(st.lists(st.sets(st.integers(1, len(SOURCE) - 1)), min_size=2, max_size=4))
def test_boundaries_differ_between_the_cuts_that_all_sides_make(inner_ends):
    sides = [sorted({0, *ends, len(SOURCE)}) for ends in inner_ends]
    common = sorted(set.intersection(*map(set, sides)))
    between = (
        tuple(range(side.index(start), side.index(end)) for side in sides) for start, end in pairwise(common)
    )
    expected = [tokens for tokens in between if max(map(len, tokens)) > 1]
    encodings = [
        encoding(side[1:], [n] * len(side[1:]), vocabulary("abcd"[n])) for n, side in enumerate(sides)
    ]
    assert stretches(*encodings) == expected


@in_small_steps
@given(st.lists(any_encoding(), min_size=2, max_size=3))
def test_outside_the_differences_tokens_pair_up_and_shared_ids_are_equal(encodings):
    found = find_differences(encodings)
    assert found.identical == (len({tuple(each.ids) for each in encodings}) == 1)
    level = [0] * len(encodings)
    for tokens in [*stretches(*encodings), [range(len(each), 0) for each in encodings]]:
        agreed = [
            each.ids[start : own.start].tolist()
            for each, start, own in zip(encodings, level, tokens, strict=True)
        ]
        assert len({own.start - start for start, own in zip(level, tokens, strict=True)}) == 1
        assert tokens[0].start >= level[0]
        assert all(ids == agreed[kin] for ids, kin in zip(agreed, found.kin, strict=True))
        level = [own.stop for own in tokens]
    for difference in found:
        assert any(difference.tokens)
        assert all(cause.endswith(".") for cause in causes(found, difference))


@in_small_steps
@given(st.lists(any_encoding(), min_size=2, max_size=3))
def test_the_columns_show_each_token_byte_and_difference_once(encodings):
    lined = Lineup(found := find_differences(encodings))
    columns = [column for block in range(lined.block_count) for column in lined.columns(block)]
    for side, each in enumerate(encodings):
        cells = [cell for column in columns for cell in column.cells[side]]
        assert [index for cell in cells for index in cell.tokens] == list(range(len(each)))
        assert b"".join(each.source[cell.byte_start : cell.byte_end] for cell in cells) == each.source
    assert {number for column in columns for number in column.differences} == set(range(len(found)))
    for column in columns:
        assert column.differences or len({sum(len(cell.tokens) for cell in own) for own in column.cells}) == 1


@given(
    st.lists(st.integers(0, 30), max_size=600), st.lists(st.tuples(st.integers(0, 600), st.integers(0, 9)))
)
def test_common_runs_are_equal_and_in_order(left, edits):
    right = list(left)
    for place, length in edits:
        right[place : place + length] = right[:5]
    runs = common_runs(np.array(left, np.int32), np.array(right, np.int32))
    for run in runs:
        assert left[run.left_start :][: run.length] == right[run.right_start :][: run.length]
    for run, following in pairwise(runs):
        assert run.left_start + run.length <= following.left_start
        assert run.right_start + run.length <= following.right_start


def test_ids_count_only_within_a_shared_vocabulary():
    lead = encoding([2, 4, 6], [1, 2, 3])
    assert stretches(lead, encoding([2, 4, 6], [1, 5, 3])) == [(range(1, 2), range(1, 2))]
    found = find_differences([lead, encoding([2, 4, 6], [1, 5, 3], OTHER)])
    assert (len(found), found.identical) == (0, False)


def test_an_inserted_token_is_a_difference_by_itself(mistral):
    framed, bare = (mistral.with_options(add_special=on).encode("Hello world") for on in (True, False))
    found = find_differences([framed, bare])
    assert stretches(framed, bare) == [(range(1), range(0))]
    assert causes(found, found[0]) == ["A adds “<s>”, and B does not."]


def test_an_inserted_token_is_the_cause_even_beside_another_split():
    found = find_differences([encoding([0, 4], [1, 2]), encoding([2, 4], [3, 4])])
    assert causes(found, found[0]) == ["A adds “x1”, and B does not."]


def test_a_dropped_space_is_no_difference_of_boundaries():
    keeping, dropping = encoding([2, 4]), encoding([2, 4], [1, 1], OTHER, starts=[0, 3])
    assert stretches(keeping, dropping) == []


def test_pasted_ids_are_matched_wherever_they_were_edited(mistral):
    own = mistral.encode(" ".join(f"word {number} of many," for number in range(2000)))
    ids = own.ids.tolist()
    ids[9000], ids[5000:5003], ids[:0] = 99_999, [], [1]
    pasted = Pasted(str(ids).encode()).encode(mistral)
    assert stretches(own, pasted) == [
        (range(1, 1), range(1, 2)),
        (range(5000, 5003), range(5001, 5001)),
        (range(9000, 9001), range(8998, 8999)),
    ]
    found = find_differences([own, pasted])
    assert causes(found, found[2]) == ["The id 99999 of B is outside the vocabulary."]


def test_unaligned_tokens_are_compared_by_their_ids():
    lead = encoding([2, 4, 6, 8], [1, 2, 3, 4])
    unaligned = replace(encoding([0] * 4, [1, 7, 3, 4]), aligned=False)
    assert stretches(lead, unaligned) == stretches(unaligned, lead) == [(range(1, 2), range(1, 2))]


def test_a_million_tokens_that_never_meet_are_one_difference_shown_in_blocks():
    source = b"a" * 2_000_001
    even, odd = [*range(2, len(source), 2), len(source)], range(1, len(source) + 1, 2)
    found = find_differences(
        [encoding(even, source=source), encoding(odd, [1] * len(odd), OTHER, source=source)]
    )
    assert len(found) == 1
    (column,) = Lineup(found).columns(2500)
    assert [len(cells) for cells in column.cells] == [pytest.approx(lineup.BLOCK_TOKENS, abs=1)] * 2
    assert abs(column.cells[0][0].byte_start - column.cells[1][0].byte_start) == 1


def test_chats_in_other_templates_line_up_by_message(mistral, variant):
    template = "{% for m in messages %}<|reserved|>{{ m.role }}\n{{ m.content }}<|endoftext|>{% endfor %}"
    encodings = [Chat(SAMPLE).encode(each) for each in (mistral, variant(chat_template=template))]
    lined = Lineup(find_differences(encodings))
    seen = set()
    for column in (column for block in range(lined.block_count) for column in lined.columns(block)):
        messages = {
            int(each.layers[Layer.MESSAGE][index])
            for each, cells in zip(encodings, column.cells, strict=True)
            for cell in cells
            for index in cell.tokens
        }
        assert len(messages - {-1}) <= 1
        seen |= messages
    assert seen == {-1, *range(len(SAMPLE.messages))}


def test_a_fine_tunes_template_differs_only_where_it_was_changed(variant):
    body = "{% for m in messages %}{{ m.role }}\n{{ m.content }}<|endoftext|>{% endfor %}"
    base, tuned = (Chat(SAMPLE).encode(variant(chat_template=each)) for each in (body, "<|reserved|>" + body))
    assert stretches(base, tuned) == [(range(0), range(1))]


def split_more(document):
    stage = {"type": "Split", "pattern": {"String": "ll"}, "behavior": "Isolated", "invert": False}
    document["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [stage, document["pre_tokenizer"]]}


def swap_ids(document):
    ids = document["model"]["vocab"]
    ids["hello"], ids["Ġworld"] = ids["Ġworld"], ids["hello"]


@pytest.mark.parametrize(
    ("change", "text", "cause"),
    [
        (lambda d: d.update(normalizer={"type": "Lowercase"}), "Hello", "B normalises this text to “hello”."),
        (
            lambda d: d.update(normalizer={"type": "NFC"}),
            "e\u0301",
            "B normalises this text to Unicode's NFC.",
        ),
        (split_more, "hello", "A and B both have these tokens, so they split or merge by other rules."),
        (swap_ids, "hello", "The same text has other ids in B than in A."),
        (
            lambda d: d["added_tokens"].pop(),
            "<|reserved|>",
            "B has the token “<|reserved|>” too, but reads it as ordinary text.",
        ),
    ],
)
def test_the_cause_names_what_was_changed(variant, change, text, cause):
    found = find_differences([variant().encode(text), variant(change).encode(text)])
    assert causes(found, found[0]) == [cause]


def test_the_readings_of_llama_2_part_at_the_prefix_space():
    tokenizers = shared_tokenizer("llama2"), shared_tokenizer("llama2/tokenizer.json")
    found = find_differences([each.encode(" Hello") for each in tokenizers])
    (difference,) = found
    assert [each.ids[own].tolist() for each, own in zip(found.encodings, difference.tokens, strict=True)] == [
        [],
        [29871],
    ]
    assert causes(found, difference) == ["B adds a prefix space, “▁”, and A does not."]


def test_a_gguf_is_identical_to_its_original():
    tokenizers = hub_tokenizer("openai-community/gpt2"), shared_tokenizer("gguf/ggml-vocab-gpt-2.gguf")
    found = find_differences([each.encode("Hello  wörld 123\n\n한국") for each in tokenizers])
    assert (found.identical, found.kin) == (True, (0, 0))


def test_a_side_counts_the_bytes_that_it_drops_and_fails_its_round_trip(variant):
    lacking = variant(lambda document: document["model"]["vocab"].pop("!"))
    whole, lossy = (Side(each, each.encode("hello! é!")) for each in (variant(), lacking))
    assert (count(whole).dropped_bytes, count(whole).byte_tokens, str(round_trip(whole))) == (0, 2, "exact")
    assert (count(lossy).dropped_bytes, str(round_trip(lossy))) == (2, "differs at byte 5")
