import ast
import json
import unicodedata
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.batch import Batch
from engine.display import Look, cells, finding, look_of, visible
from engine.display.finding import find, occurrences, tally
from engine.display.lines import BLOCK_BYTES, Lines
from engine.export import copies
from engine.export.copies import Form, copied
from tests.material import hub_tokenizer

TEXTS = st.text(st.sampled_from("ab \n\r\t\0'\"\\é\xa0\u200b\u0301क्ष👩\u200d🚀م"), max_size=30)


@pytest.fixture(scope="module")
def bert():
    return hub_tokenizer("google-bert/bert-base-uncased")


@pytest.fixture
def small_slices(monkeypatch):
    monkeypatch.setattr(finding, "SCANNED_AT_ONCE", 3)
    monkeypatch.setattr(copies, "BYTES_AT_ONCE", 5)


@given(st.text())
def test_no_blank_or_control_character_stays_unseen(text):
    assert not {unicodedata.category(character) for character in visible(text)} & {"Cc", "Zs", "Zl", "Zp"}


@given(TEXTS)
def test_cells_tile_the_tokens_and_the_source_in_whole_characters(mistral, bert, text):
    for tokenizer in mistral, bert:
        grouped = list(cells(encoding := tokenizer.encode(text)))
        assert [index for cell in grouped for index in cell.tokens] == list(range(len(encoding)))
        assert "".join(encoding.source[cell.byte_start : cell.byte_end].decode() for cell in grouped) == text


def test_a_grapheme_is_one_cell(mistral):
    labels = [cell.label for cell in cells(mistral.encode("क्षत्रिय👩‍🚀")) if cell.byte_start < cell.byte_end]
    assert labels == ["क्ष", "त्रि", "य", "👩‍🚀"]


def test_ids_outside_the_vocabulary_have_looks_of_their_own(mistral):
    encoding = replace(mistral.encode("a b"), ids=np.array([1, -100, 10**6], np.int32))
    assert [look_of(encoding, index) for index in range(3)] == [Look.INSERTED, Look.IGNORED, Look.INVALID]


def test_the_tally_counts_dropped_stretches_and_characters(bert, small_slices):
    counts = tally(bert.encode(" é  b\u200b 🦩 "))
    assert counts.characters == 9
    assert [counts.looks[look] for look in (Look.DROPPED, Look.INSERTED, Look.UNKNOWN)] == [4, 2, 1]


def test_the_line_ends_of_a_batch_are_not_dropped_text(mistral):
    batch = Batch(b"one\r\none two three four\r\nthree\r\n", max_length=3).encode(mistral)
    assert tally(batch).looks[Look.DROPPED] == 1
    assert [cell.label for cell in cells(batch) if cell.look is Look.DROPPED] == ["·three·four⟨CR⟩↵"]


@pytest.mark.parametrize(("step", "expected"), [(1, [4, 11, 0, 4]), (-1, [11, 4, 0, 11])])
def test_finding_steps_through_the_places_and_wraps(mistral, small_slices, step, expected):
    encoding, byte_offset = mistral.encode("cat cat or cat"), 0
    for place in expected:
        found = find(encoding, b"cat", 0, byte_offset, step)
        assert (found.source_bytes, found.number, found.total) == (
            range(place, place + 3),
            [0, 4, 11].index(place) + 1,
            3,
        )
        byte_offset = place


def test_a_long_run_is_found_in_a_longer_one(mistral):
    assert occurrences(mistral.encode("a" * 1_000_000), b"a" * 30_000) == 1_000_000 - 30_000 + 1


@given(st.lists(st.sampled_from(["1", "12", "112"]), max_size=12), st.integers(0, 90), st.integers(33, 50))
def test_long_runs_that_overlap_are_all_counted(mistral, units, first, length):
    encoding = mistral.encode("".join(unit * 20 for unit in units))
    for values in encoding.source, tuple(encoding.ids.tolist()):
        if run := values[first : first + length]:
            expected = sum(values[place : place + len(run)] == run for place in range(len(values)))
            assert occurrences(encoding, run) == expected


def test_runs_of_ids_and_dropped_text_are_found(bert, small_slices):
    encoding = bert.encode("a b a b   a")
    assert occurrences(encoding, tuple(encoding.ids[1:3].tolist())) == 2
    assert occurrences(encoding, b"a b a b   a and more") == occurrences(encoding, (10**9,)) == 0
    assert find(encoding, Look.DROPPED, 0, 0, -1).source_bytes == range(7, 10)


@given(TEXTS.filter(bool))
def test_copies_parse_back(mistral, text):
    encoding = mistral.encode(text)

    def copy(form):
        return b"".join(copied(encoding, range(len(encoding)), range(len(encoding.source)), form)).decode()

    assert copy(Form.TEXT) == json.loads(copy(Form.JSON)) == ast.literal_eval(copy(Form.PYTHON)) == text
    assert json.loads(copy(Form.IDS)) == encoding.ids.tolist()
    assert json.loads(copy(Form.PIECES)) == [mistral.vocabulary.pieces[token_id] for token_id in encoding.ids]


def test_part_of_a_character_copies_the_whole(mistral, small_slices):
    encoding = mistral.encode("a𓀀𓀀b")
    assert b"".join(copied(encoding, range(3, 7), range(2, 6), Form.TEXT)).decode() == "𓀀𓀀"


def test_lines_are_numbered_across_blocks():
    source = b"123456\n" * BLOCK_BYTES
    assert Lines(source).number_at(7 * 100_000 + 3) == 100_001
