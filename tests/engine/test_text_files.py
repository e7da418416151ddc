import codecs
import struct
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InspectorError, text_files
from engine.text_files import decode_text, read_text

FRENCH = "Le cœur a ses raisons que la raison ne connaît point.\r\nOù est passé l’été ? À Noël, déjà.\r\n"
CHINESE = "人人生而自由，在尊严和权利上一律平等。他们赋有理性和良心，并应以兄弟关系的精神相对待。\n"
JAPANESE = "すべての人間は、生まれながらにして自由であり、かつ、尊厳と権利とについて平等である。\n"


@pytest.mark.parametrize("charset", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@given(st.text().map("a{}".format))
def test_a_byte_order_mark_names_the_encoding_and_is_no_part_of_the_text(charset, text):
    read = decode_text(f"\ufeff{text}".encode(charset))
    assert (read.source, read.charset) == (text.encode(), charset)


@pytest.mark.parametrize("data", [b"", b"a\r\nb\rc\n", b"one\0two", b"<html>hi", "a\ufeff\xa0".encode()])
def test_valid_utf8_is_kept_as_it_is(data):
    assert (decode_text(data).source, decode_text(data).caveat) == (data, "")


@pytest.mark.parametrize(("text", "charset"), [(FRENCH, "cp1252"), (CHINESE, "gbk"), (JAPANESE, "shift_jis")])
def test_a_guessed_code_page_is_named(text, charset):
    read = decode_text(text.encode(charset))
    assert read.source.decode() == text
    assert "not valid UTF-8" in read.caveat
    assert f"read as {read.charset}" in read.caveat


def test_a_stray_byte_is_located_and_utf8_can_be_insisted_on():
    data = "naïve ".encode() + b"\xff end"
    assert "byte 7" in decode_text(data).caveat
    read = decode_text(data, "UTF8")
    assert read.source.decode() == "naïve \ufffd end"
    assert "byte 7" in read.caveat


@pytest.mark.parametrize("charset", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_still_names_the_encoding_of_a_file_that_was_cut_short(charset):
    read = decode_text(f"\ufeff{FRENCH}é".encode(charset)[:-1])
    assert (read.source.decode(), read.charset) == (f"{FRENCH}\ufffd", charset)
    assert f"not valid {charset}" in read.caveat


def test_the_caveat_is_all_that_is_said(caplog):
    assert "U+FFFD" in decode_text((CHINESE * 3).encode()[:-3]).caveat
    assert not caplog.records


def test_utf16_without_a_mark_is_not_passed_off_as_utf8_in_silence():
    data = "Hello world".encode("utf-16-le")
    assert "UTF-16" in decode_text(data).caveat
    assert decode_text(data, "utf-16-le").source == b"Hello world"


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (struct.pack("<Q", 9) + b'{"a": {}}', "weights"),
        (bytes(range(256)) * 8, "binary data"),
    ],
)
def test_a_binary_is_called_what_it_is_unless_an_encoding_is_named(tmp_path, data, kind):
    (path := tmp_path / "notes.txt").write_bytes(data)
    with pytest.raises(InspectorError, match=f"notes.txt is .*{kind}"):
        read_text(path)
    assert read_text(path, "latin-1").source.decode() == data.decode("latin-1")


@pytest.mark.parametrize("charset", ["klingon", "hex", "a\0"])
def test_what_is_no_encoding_is_refused(charset):
    with pytest.raises(InspectorError):
        decode_text(b"text", charset)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InspectorError, match=r"gone\.txt cannot be read"):
        read_text(tmp_path / "gone.txt")


@pytest.mark.parametrize(("line", "charset"), [("語", "utf-8"), (CHINESE, "gbk"), (FRENCH, "utf-16")])
def test_a_file_past_the_limit_gives_whole_characters_of_its_beginning(tmp_path, monkeypatch, line, charset):
    monkeypatch.setattr(text_files, "MAX_TEXT_FILE_BYTES", 1000)
    (path := tmp_path / "big.txt").write_bytes((line * 1000).encode(charset))
    read = read_text(path)
    assert read.truncated
    assert "only its beginning" in read.caveat
    assert len(read.source) > 400
    assert (line * 1000).startswith(read.source.decode())


def test_valid_utf8_is_never_held_as_a_str():
    data = codecs.BOM_UTF8 + "🙂".encode() + b"a" * 40_000_000
    tracemalloc.start()
    decode_text(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * len(data)
