import codecs
import csv
import io
import json
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.export import arrays
from engine.export.escapes import spreadsheet_text
from engine.export.formats import Format
from engine.export.tables import TABLE_FORMATS, export_rows

TEXTS = st.text(st.characters() | st.sampled_from('=",;\t\r\n %'))


def exported(format, names, rows):
    return b"".join(export_rows(format, names, rows))


@pytest.mark.parametrize(
    "text",
    ["=SUM", "-1+2", "+1", "@a", " =1", "＝1", "'=1", "007", "1e5", "1/2", "1.0", "12:30", "TRUE", "1" * 16],
)
def test_what_a_spreadsheet_would_change_stays_text(text):
    assert spreadsheet_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["word", "'s", "0", "123", "a=b", "तमिल", ".", "e", "truer", ""])
def test_other_text_is_left_alone(text):
    assert spreadsheet_text(text) == text


@given(st.lists(st.tuples(TEXTS, st.binary(max_size=4)), max_size=5))
@pytest.mark.parametrize(("format", "dialect"), [(Format.CSV, "excel"), (Format.TSV, "excel-tab")])
def test_a_row_is_one_line_and_its_bytes_are_exact(format, dialect, rows):
    data = exported(format, ["text", "bytes"], rows)
    assert data.startswith(codecs.BOM_UTF8)
    text = data.decode("utf-8-sig")
    assert len(text.splitlines()) == len(rows) + 1
    read = list(csv.DictReader(io.StringIO(text, newline=""), dialect=dialect))
    assert [bytes.fromhex(row["bytes"]) for row in read] == [own for _, own in rows]
    assert not [row for row in read if row["text"].strip().startswith(tuple("=+-@"))]


@given(st.lists(st.tuples(TEXTS, st.none() | st.booleans() | st.integers() | st.floats(-9, 9)), max_size=5))
def test_json_is_exact_and_free_of_controls(rows):
    expected = [{"a%b": text, "value": value} for text, value in rows]
    text = exported(Format.JSON, ["a%b", "value"], rows).decode()
    assert json.loads(text) == expected
    assert not [each for each in text.replace("\n", "") if unicodedata.category(each) == "Cc"]
    lines = exported(Format.JSONL, ["a%b", "value"], rows).decode().splitlines()
    assert list(map(json.loads, lines)) == expected


@pytest.mark.parametrize("format", TABLE_FORMATS)
def test_a_long_table_comes_in_slices(format):
    chunks = list(export_rows(format, ["n"], ([n] for n in range(20_000))))
    assert max(map(len, chunks)) < sum(map(len, chunks)) / 3
    if format is Format.JSON:
        assert json.loads(b"".join(chunks)) == [{"n": n} for n in range(20_000)]


@pytest.mark.parametrize("shape", [(0,), (1,), (200_001,), (0, 0), (3, 0), (30_000, 3)])
def test_lists_of_numbers_are_what_json_writes(shape):
    numbers = np.random.default_rng(0).integers(-100, 120_000, shape, np.int32)
    assert b"".join(arrays.json_list(numbers)).decode() == json.dumps(numbers.tolist())
    assert np.array_equal(np.load(io.BytesIO(b"".join(arrays.npy_file(numbers)))), numbers)
