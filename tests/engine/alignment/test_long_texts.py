"""Blocks, edits, streams and batches give the tokens of one reference call."""

from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import engine
from engine.alignment import breaks, streams
from engine.alignment.blocks import encode_text
from tests.material import assert_same_tokens, in_one_call, rows
from tests.specimens import MAKERS, hard_texts, kimi_parts, rambling, specimen

TAME = ["  ", "\r\n", "\n\n", "\t", "\xa0", "\0", "\u200d", "e\u0301", "𓀀", " \0", "\xad "]
"""Nothing here makes a fast path decline."""
TEXTS = {
    "odd": rambling(12_000, 1),
    "tame": rambling(12_000, 2, TAME),
    "code": Path(engine.tokenizer.__file__).read_text(encoding="utf-8"),
    "no blanks": "".join(rambling(9000, 3).split()),
    "runs": "".join(
        f"the {run * 2100}{run}" for run in ("7", " ", "\n", ",", "a", ", ", "\0", " \0", "\u0301")
    ),
}
every_specimen = pytest.mark.parametrize("name", MAKERS)


@every_specimen
@pytest.mark.parametrize("fast", [False, True])
def test_blocks_equal_one_call(name, fast, small_blocks, request):
    if fast:
        request.getfixturevalue("eager_fast_paths")
    tokenizer = specimen(name).tokenizer
    for text in TEXTS.values():
        encoding = tokenizer.encode(text)
        assert encoding.ids.tolist() == specimen(name).reference(text)
        assert_same_tokens(encoding, in_one_call(tokenizer, text))


edits = st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 700]), hard_texts | st.just("7" * 900))


@pytest.mark.parametrize(
    "name", ["mistral-v3", "sentencepiece-bpe", "byte-level-qwen", "wordpiece", "unigram", "kimi", "glm"]
)
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(start=st.sampled_from(list(TEXTS)), edits=st.lists(edits, min_size=1, max_size=4))
def test_edits_equal_one_call(name, start, edits, small_blocks):
    tokenizer, text = specimen(name).tokenizer.with_options(add_special=True), TEXTS[start][:8000]
    encoding = tokenizer.encode(text)
    for where, deleted, typed in edits:
        place = round(where * len(text))
        text = text[:place] + typed + text[place + deleted :]
        encoding = tokenizer.encode(text, previous=encoding)
        assert_same_tokens(encoding, in_one_call(tokenizer, text))


def test_an_edit_encodes_only_its_surroundings(mistral):
    sizes = []
    spy = replace(
        mistral.pipeline, encode=lambda part: sizes.append(len(part)) or mistral.pipeline.encode(part)
    )
    text = rambling(300_000).encode()
    place = text.index(b" ", 150_000)
    encode_text(spy, text[:place] + b"x" + text[place:], mistral.encode(text))
    assert 0 < sum(sizes) < 4000


def test_an_edit_moves_the_references_own_cuts():
    kimi, text = specimen("kimi"), rambling(900_000)
    edited = kimi.tokenizer.encode("ab" + text, previous=kimi.tokenizer.encode(text))
    assert edited.ids.tolist() == kimi.reference("ab" + text)


@given(st.lists(st.tuples(st.sampled_from("a é\u3000\n你"), st.integers(1, 70)), max_size=12))
def test_breaks_are_the_references(runs):
    text = "".join(character * count for character, count in runs)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(breaks, "SECTION_CHARS", 100)
        patch.setattr(breaks, "RUN_CHARS", 20)
        found = breaks.long_text_breaks(text.encode())
    assert found == np.cumsum([len(part.encode()) for part in kimi_parts(text, 100, 20)])[:-1].tolist()


def streamed(tokenizer, text):
    source = text.encode()
    parts = list(tokenizer.encode_stream(source[start : start + 777] for start in range(0, len(source), 777)))
    assert b"".join(part.source for part in parts) == source
    offsets = np.cumsum([0, *(len(part.source) for part in parts[:-1])])
    shifted = [rows(part) + np.array([0, 1, 1, 0]) * at for part, at in zip(parts, offsets, strict=True)]
    return parts, np.concatenate(shifted)


@every_specimen
def test_a_stream_equals_one_call(name, small_blocks):
    tokenizer = specimen(name).tokenizer.with_options(add_special=True)
    for text in ("", *TEXTS.values()):
        parts, tokens = streamed(tokenizer, text)
        np.testing.assert_array_equal(tokens, rows(in_one_call(tokenizer, text)))
        assert not any(part.provisional for part in parts)


def test_a_stream_keeps_the_references_own_cuts(small_blocks):
    kimi, text = specimen("kimi"), rambling(500_000) + "a" * 60_000 + rambling(400_000)
    parts, tokens = streamed(kimi.tokenizer, text)
    assert len(parts) == 3
    assert tokens[:, 0].tolist() == kimi.reference(text)


def test_a_stream_with_no_safe_cut_says_where_it_guessed(small_blocks, monkeypatch):
    monkeypatch.setattr(streams, "LONGEST_UNCUT_BYTES", 9000)
    parts, _ = streamed(specimen("glm").tokenizer, TEXTS["odd"][:10_000])
    assert [part.provisional for part in parts] == [True, False]


@every_specimen
def test_many_texts_at_once_equal_each_by_itself(name, eager_fast_paths):
    tokenizer = specimen(name).tokenizer.with_options(add_special=True)
    texts = [*rambling(90_000, 4, TAME).encode().splitlines()[:900], b"", TEXTS["tame"].encode() * 3, b""]
    ids, boundaries = tokenizer.encode_ids(texts)
    expected = [in_one_call(tokenizer, text.decode()).ids.tolist() for text in texts]
    assert [row.tolist() for row in np.split(ids, boundaries[1:-1])] == expected


def test_another_long_text_is_previewed_but_an_edit_is_not(mistral):
    previews, text = [], rambling(250_000)
    encoding = mistral.encode(text, previous=mistral.encode("Hello"), preview=previews.append)
    mistral.encode(text + "!", previous=encoding, preview=previews.append)
    (preview,) = previews
    assert preview.provisional
    assert preview.ids[:1000].tolist() == encoding.ids[:1000].tolist()


def test_a_long_text_reports_progress_and_stops_when_cancelled(mistral):
    cancel, reports = Event(), []

    def progress(done, total):
        reports.append((done, total))
        cancel.set()

    with pytest.raises(engine.Cancelled):
        mistral.encode(text := rambling(400_000), progress=progress, cancel=cancel)
    ((done, total),) = reports
    assert 0 < done < total == len(text.encode())
