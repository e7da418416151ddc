from threading import Event

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine import jobs
from engine.display import Look, cells
from engine.pasted import Pasted
from engine.pasted.drift import MAX_DRIFTS, Drift
from tests.material import hub_tokenizer, shared_tokenizer

SENTENCE = "Hello world, it's a naïve test: 12 cats."
FAMILIES = ("llama2", "taonet-appended", "chatglm-6b", "indictrans2-en-indic")


def pasted(tokenizer, value, **options):
    return Pasted(str(value).encode(), **options).encode(tokenizer)


def messages(decoded):
    return " ".join(note.message for note in decoded.notes)


def test_each_token_spans_what_it_spells(mistral, reference):
    hello, world = reference.encode("Hello world")
    decoded = pasted(mistral, [1, hello, -100, 10**6, reference["<0xE2>"], world])
    assert list(map(decoded.covered, range(6))) == [b"<s>", b" Hello", b"", b"", rb"\xe2", b" world"]
    assert [cell.look for cell in cells(decoded)][2:5] == [Look.IGNORED, Look.INVALID, Look.BYTE]
    assert decoded.layers["loss"].tolist() == [1, 1, 0, 1, 1, 1]
    assert decoded.notes[0].tokens == range(3, 4)


def test_spans_point_into_the_decoded_text():
    bert = hub_tokenizer("google-bert/bert-base-uncased")
    decoded = pasted(bert, bert.encode("Hello tokenizers").ids.tolist())
    assert decoded.source == decoded.text == b"[CLS] hello tokenizers [SEP]"
    assert list(map(decoded.covered, range(1, 5))) == [b"hello", b"token", b"izer", b"s"]


def test_special_tokens_can_be_left_out_of_the_text(mistral, reference):
    ids = [1, *reference.encode(SENTENCE), 2]
    assert pasted(mistral, ids).text.decode() == f"<s>{SENTENCE}</s>"
    skipped = pasted(mistral, ids, skip_special=True)
    assert (skipped.text.decode(), skipped.ids.tolist()) == (reference.decode(ids), ids)
    assert b"<s>" not in skipped.source


ANY_ID = st.integers(-2, 1100) | st.integers(0, 33_000) | st.just(-100)


@given(st.lists(st.lists(ANY_ID, min_size=1, max_size=12), max_size=3), st.booleans())
def test_any_ids_keep_the_span_rules(mistral, rows, skip_special):
    decoded = pasted(mistral, rows, skip_special=skip_special)
    edges = np.column_stack([decoded.starts, decoded.ends]).ravel()
    assert (np.diff(edges, prepend=0, append=len(decoded.source)) >= 0).all()
    covered = b"".join(map(decoded.covered, range(len(decoded)))).decode()
    assert covered.split() == decoded.source.decode().split() or len(rows) > 1
    assert sum(len(cell.tokens) for cell in cells(decoded)) == sum(map(len, rows))


@given(st.lists(st.integers(771, 3000), min_size=1, max_size=80))
def test_applying_the_drift_gives_the_references_encoding(mistral, reference, ids):
    changed = list(ids)
    for drift in reversed(pasted(mistral, ids).drifts):
        assert tuple(changed[drift.tokens.start : drift.tokens.stop]) != drift.ids
        changed[drift.tokens.start : drift.tokens.stop] = drift.ids
    assert changed == reference.encode(reference.decode(ids))


def test_drift_is_just_the_tokens_that_are_split_otherwise(mistral, reference):
    split, hello = [reference["▁Hel"], reference["lo"]], tuple(reference.encode("Hello"))
    decoded = pasted(mistral, [1, *split, *reference.encode("big world"), *split])
    assert decoded.drifts == (Drift(range(1, 3), hello), Drift(range(5, 7), hello))
    (note,) = decoded.notes
    assert (note.tokens, note.further) == (range(1, 3), (range(5, 7),))
    assert "in 2 places" in note.message


def test_the_search_for_drift_ends(mistral, reference):
    decoded = pasted(mistral, [reference["▁Hel"], reference["lo"]] * (MAX_DRIFTS + 5))
    assert (len(decoded.drifts), "1,000 or more places" in messages(decoded)) == (MAX_DRIFTS, True)


@pytest.mark.parametrize(
    "name",
    ["mistral-v3", "mistral-tekken", "google-bert/bert-base-uncased", "google-t5/t5-small", *FAMILIES],
)
def test_a_tokenizers_own_ids_do_not_drift(name):
    load = hub_tokenizer if "/" in name else engine.load if "mistral" in name else shared_tokenizer
    tokenizer = load(name)
    decoded = pasted(tokenizer, tokenizer.encode("Hello world, a test of cats.").ids.tolist())
    assert (decoded.drifts, decoded.notes) == ((), ())


def test_padding_is_no_part_of_the_text_that_is_encoded_again(mistral, reference):
    ids = [0, 0, 1, *reference.encode("Hello")]
    assert pasted(mistral, {"input_ids": ids, "attention_mask": [0, 0, 1, 1]}).drifts == ()


@pytest.mark.parametrize(
    ("value", "warning"),
    [
        ([-100, -100], "nothing to learn"),
        ({"input_ids": [1, 2], "labels": [-100, -100]}, "nothing to learn"),
        ({"input_ids": [1, 2], "loss_mask": [0, 0]}, "nothing to learn"),
        ({"input_ids": [1, 2], "attention_mask": [0, 0]}, "nothing to learn"),
        ({"input_ids": [[1, 2], [1, 2]], "labels": [[1, 2], [-100, -100]]}, "in row 2, with nothing"),
        ({"input_ids": [1, 2], "labels": [1, 2], "attention_mask": [1, 0]}, "taken on padding"),
    ],
)
def test_a_useless_mask_gets_a_warning(mistral, value, warning):
    assert warning in messages(pasted(mistral, value))


@pytest.mark.parametrize(
    ("name", "shift", "hint"),
    [("glm-130b", -20_000, "add the offset of 20,000"), ("chatglm-6b", 20_000, "add 20,000 to each id")],
)
def test_glm_ids_with_the_wrong_offset_get_a_hint(name, shift, hint):
    tokenizer = shared_tokenizer(name)
    assert hint in messages(pasted(tokenizer, (tokenizer.encode("Hello").ids + shift).tolist()))


def test_a_long_list_is_shown_before_its_text_is_known(mistral, reference):
    previews, cancel = [], Event()
    ids = reference.encode(SENTENCE) * 2000
    with pytest.raises(engine.Cancelled), jobs.job(cancel=cancel):
        Pasted(str(ids).encode()).encode(
            mistral, preview=lambda early: (previews.append(early), cancel.set())
        )
    assert [(early.provisional, early.ids.tolist()) for early in previews] == [(True, ids)]
