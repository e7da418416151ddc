"""Files as people save them give the same records, or a problem that names the cause."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InspectorError
from engine.corpus import Method, source
from engine.corpus.files import find_files
from engine.corpus.formats import lines
from engine.corpus.records import read_batches

TEXTS = ["Hello, world. Café", 'She said "no"; twice', "naïve\r\nrésumé", " spaced "]
RECORDS = [{"id": index, "text": text} for index, text in enumerate(TEXTS)]
JSON_LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(separator=",", header=("id", "text", "note")):
    writer = csv.writer(out := io.StringIO(), delimiter=separator)
    writer.writerows([header, *((index, text, "ok") for index, text in enumerate(TEXTS))][not header :])
    return out.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Gives the texts, the line of each, and the `Source` with its problems and notes."""
    folder = tmp_path_factory.mktemp("reading")

    def read(name, content=None, **method):
        if content is not None:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        reader = source.Source(find_files([folder / name])[0], Method(**method))
        batches = list(read_batches(reader, 0))
        texts = [text.decode() for batch in batches for text in batch.texts]
        return texts, [line for batch in batches for line in batch.lines], reader

    read.folder = folder
    return read


def problems(reader):
    return {problem.line: problem.message for problem in reader.problems.listed}


SAVED = {
    "plain.jsonl": JSON_LINES,
    "UPPER.JSONL": JSON_LINES,
    "lines-called.json": JSON_LINES,
    "bom.jsonl": "\ufeff" + JSON_LINES,
    "utf16.jsonl": JSON_LINES.encode("utf-16"),
    "crlf.jsonl": JSON_LINES.replace("\n", "\r\n"),
    "cr.jsonl": JSON_LINES.replace("\n", "\r"),
    "blank-lines.jsonl": "\n" + JSON_LINES.replace("\n", "\n \n"),
    "unended.jsonl": JSON_LINES.rstrip(),
    "capital.jsonl": JSON_LINES.replace('"text"', '"Text"'),
    "strings.jsonl": "\n".join(map(json.dumps, TEXTS)),
    "packed.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "packed.jsonl.bz2": bz2.compress(JSON_LINES.encode()),
    "packed.jsonl.xz": lzma.compress(JSON_LINES.encode()),
    "secretly-packed.jsonl": gzip.compress(JSON_LINES.encode()),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2),
    "indented.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "plain.csv": table(),
    "semicolon.csv": table(";"),
    "pipe.csv": table("|"),
    "tab.tsv": table("\t"),
    "bom.csv": "\ufeff" + table(header=("id", " Text", "note")),
    "utf16.csv": table("\t").encode("utf-16"),
    "declared.csv": "sep=;\r\n" + table(";"),
    "title.csv": "Reviews, spring\r\n\r\n" + table(),
    "padded-title.csv": "Reviews;;\r\n;;\r\n" + table(";") + ";;\r\n",
    "packed.csv.gz": gzip.compress(table().encode()),
    "spaced.csv": "id, text\n" + "".join('1, "{}"\n'.format(text.replace('"', '""')) for text in TEXTS),
}


@pytest.mark.parametrize("chunk_bytes", [1 << 19, 32])
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_texts(read, monkeypatch, name, chunk_bytes):
    monkeypatch.setattr(source, "CHUNK_BYTES", chunk_bytes)
    texts, _, reader = read(name, SAVED[name])
    assert (texts, problems(reader), reader.notes) == (TEXTS, {}, [])


@pytest.mark.parametrize("title", ["", "Reviews\n", "Reviews,,\n,,\n"])
def test_an_unusual_column_is_guessed_aloud(read, title):
    texts, _, reader = read("guess.csv", title + table(header=("id", "review", "note")))
    assert texts == TEXTS
    assert "'review'" in reader.notes[0]
    assert read("guess.csv", field="NOTE")[0] == ["ok"] * len(TEXTS)


def test_a_table_without_a_header_loses_no_row(read):
    texts, _, reader = read("bare.csv", table(header=()))
    assert texts == TEXTS
    assert "no header" in reader.notes[0]


def test_one_column_may_hold_commas_and_a_tsv_stray_quotes(read):
    assert read("one.csv", "text\none, two\nthree\nfour, five\n")[0] == ["one, two", "three", "four, five"]
    assert read("raw.tsv", 'id\ttext\n1\t"Well, he said\n2\tfine\n')[0] == ['"Well, he said', "fine"]


def test_a_nested_field_and_a_missing_one(read):
    content = '{"translation": {"en": "water", "ta": "நீர்"}}\n'
    assert read("nested.jsonl", content, field="translation.ta")[0] == ["நீர்"]
    assert "translation.en, translation.ta" in problems(read("nested.jsonl", field="body")[2])[None]


def test_bad_json_records_are_listed_by_line_and_the_rest_goes_on(read):
    bad = [
        b"{oops",
        b'{"text": null}',
        b'{"text": 7}',
        b'{"text": "\xff"}',
        b'{"text": "\\ud83d"}',
        b"[" * 9999,
    ]
    texts, numbers, reader = read("bad.jsonl", b"\n".join([b'{"text": "a"}', b"", *bad, b'{"text": "b"}']))
    assert (texts, numbers) == (["a", "b"], [1, 9])
    causes = "not JSON", "no 'text'", "a number", "not valid UTF-8", "lone surrogate", "not JSON"
    assert [cause in problems(reader)[line] for line, cause in enumerate(causes, 3)] == [True] * 6


def test_bad_rows_are_listed_by_the_line_that_they_begin_on(read):
    content = 'id,text\n1,"two\nlines"\n2,too,many\n3,"bad"quote\n4,fine\n5,good\n6,ok\n7,"never closed\n'
    texts, numbers, reader = read("bad.csv", content)
    assert (texts, numbers) == (["two\nlines", "fine", "good", "ok"], [2, 6, 7, 8])
    assert sorted(problems(reader)) == [4, 5, 9]


def test_a_row_with_an_empty_cell_is_no_record(read):
    texts, _, reader = read("total.csv", "id,text,stars\n1,good,4\nTotal,,4\n")
    assert (texts, problems(reader)) == (["good"], {3: "The record has no 'text'."})


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_of_messages_is_one_chat(read, indent):
    chat = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    assert read("chat.json", json.dumps(chat, indent=indent))[0] == ["Hi\nHello"]
    assert read("chats.json", json.dumps([chat, chat], indent=indent))[0] == ["Hi\nHello"] * 2
    assert read("chats.json", json.dumps([{"messages": chat}] * 2, indent=indent))[0] == ["Hi\nHello"] * 2


def test_a_damaged_array_keeps_what_came_before(read):
    texts, _, reader = read("cut.json", '[\n{"text": "a"},\n{"text": "b')
    assert texts == ["a"]
    assert "The rest of the file is not counted" in problems(reader)[3]


def test_a_line_past_the_limit_is_skipped(read, monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", 16)
    monkeypatch.setattr(lines, "MAX_RECORD_BYTES", 64)
    texts, numbers, reader = read("long.txt", f"a\n{'x' * 500}\nb\n", by_line=True)
    assert (texts, numbers, list(problems(reader))) == (["a", "b"], [1, 3], [2])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("paper.txt", b"%PDF-1.7\n", "a PDF document"),
        ("sheet.csv", b"PK\x03\x04....[Content_Types].xml", "an office document"),
        ("cut.txt.gz", gzip.compress(b"word " * 99)[:-12], "damaged or cut short"),
        ("fake.parquet", b"not a table at all", "not a whole Parquet file"),
        ("numbers.jsonl", b'{"id": 1}', "neither text nor messages"),
        ("absent.txt", None, "No such file"),
    ],
)
def test_an_unreadable_file_is_called_what_it_is(read, name, content, cause):
    texts, _, reader = read(name, content)
    assert not texts
    assert cause in problems(reader)[None]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting_for_it(read):
    os.mkfifo(read.folder / "pipe.txt")
    assert "pipe" in problems(read("pipe.txt")[2])[None]


def test_another_encoding_is_noticed_even_after_a_long_ascii_start(read, monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", 256)
    text = "plain words\n" * 64 + "Le café était très agréable, et l'élève a préféré la crème brûlée.\n"
    texts, _, reader = read("late.txt", text.encode("cp1252"))
    assert "".join(texts) == text
    assert "not valid UTF-8" in reader.notes[0]
    assert read("named.txt", "Привет".encode("koi8-r"), charset="koi8-r")[0] == ["Привет"]


@pytest.mark.parametrize("charset", ["utf-16-le", "utf-16-be"])
def test_utf16_is_known_though_its_first_chunk_ends_inside_a_character(read, monkeypatch, charset):
    monkeypatch.setattr(source, "CHUNK_BYTES", 32)
    text = "a" * 14 + "😀 café\n"
    texts, _, reader = read("emoji.txt", f"\ufeff{text}".encode(charset))
    assert ("".join(texts), reader.notes) == (text, [])


def test_a_late_stray_byte_is_placed(read, monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", 32)
    texts, _, reader = read("stray.txt", "café\n".encode() * 40 + b"a\xffb\n")
    assert "".join(texts) == "café\n" * 40 + "a\ufffdb\n"
    assert list(problems(reader)) == [41]


@given(st.text("ab é語😀\r\n", max_size=120))
def test_passages_and_lines_do_not_depend_on_where_chunks_end(read, text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "CHUNK_BYTES", 8)
        assert "".join(read("any.txt", text)[0]) == text
        texts, numbers, _ = read("any.txt", by_line=True)
    expected = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    assert list(zip(numbers, texts, strict=True)) == expected


@given(st.sampled_from(["x.csv", "x.json"]), st.text('{}[]":,;\t\r\n\\0atex ', max_size=60))
def test_any_content_is_read_without_an_exception(read, name, content):
    texts, numbers, _ = read(name, content)
    assert len(texts) == len(numbers)


def test_parquet_plain_and_gzipped(read):
    parquet = pytest.importorskip("pyarrow.parquet")
    import pyarrow

    parquet.write_table(
        pyarrow.Table.from_pylist([*RECORDS, {"id": 9}]), out := io.BytesIO(), row_group_size=2
    )
    for name, content in ("t.parquet", out.getvalue()), ("t.parquet.gz", gzip.compress(out.getvalue())):
        texts, numbers, reader = read(name, content)
        assert (texts, numbers, list(problems(reader))) == (TEXTS, [1, 2, 3, 4], [5])


def test_parquet_says_how_to_get_its_library(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in problems(read("t.parquet", b"PAR1")[2])[None]


def test_a_folder_is_walked_once_without_its_hidden_files(tmp_path):
    for name in "b.txt", "a/c.txt", ".git/config", "a/.hidden":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    assert [file.name for file in find_files([tmp_path, tmp_path / "b.txt"])] == ["a/c.txt", "b.txt"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(InspectorError, match="no files"):
        find_files([tmp_path / "empty"])
