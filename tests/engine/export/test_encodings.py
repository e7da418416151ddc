import csv
import io
import json
import re
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InspectorError
from engine.encoding import Layer
from engine.export.encodings import ENCODING_FORMATS, export_encoding
from engine.export.formats import Format

TEXT = "=SUM naïve 𓀀 <script>alert('&')</script>\r\n\x1b[31m\x9b\u202e"


def exported(encoding, format, title=""):
    return b"".join(export_encoding(encoding, format, title))


@pytest.fixture
def layered(mistral):
    encoding = mistral.encode("Hello world")
    layers = {Layer.LOSS: np.array([0, 0, 1]), Layer.POSITION: np.arange(9).reshape(3, 3)}
    return replace(encoding, layers=layers)


def test_every_format_holds_the_ids(mistral):
    ids = (encoding := mistral.encode(TEXT)).ids.tolist()
    document = json.loads(exported(encoding, Format.JSON))
    assert document["count"] == len(ids)
    assert document["ids"] == [token["id"] for token in document["tokens"]] == ids
    assert list(map(json.loads, exported(encoding, Format.JSONL).splitlines())) == document["tokens"]
    assert json.loads(exported(encoding, Format.IDS)) == ids
    assert np.load(io.BytesIO(exported(encoding, Format.NPY))).tolist() == ids
    rows = list(csv.DictReader(exported(encoding, Format.CSV).decode("utf-8-sig").splitlines()))
    assert [int(row["id"]) for row in rows] == ids
    assert b"".join(bytes.fromhex(row["bytes"]) for row in rows) == f"<s> {TEXT}".encode()


@pytest.mark.parametrize("format", sorted(set(ENCODING_FORMATS) - {Format.PT}))
def test_no_tokens_is_no_error(mistral, format):
    data = exported(mistral.with_options(add_special=False).encode(""), format)
    assert bool(data) == (format not in (Format.COLOR, Format.JSONL))


@given(st.text("aé你𓀀 \n", max_size=12), st.sampled_from([1, 1, 1, 700]))
def test_spans_in_characters_cover_the_same_text_as_spans_in_bytes(mistral, text, repeats):
    source = (text := text * repeats).encode()
    character_at = [index for index, character in enumerate(text) for _ in character.encode()] + [len(text)]
    for token in map(json.loads, exported(mistral.encode(text), Format.JSONL).splitlines()):
        start, end = token["byte_start"], token["byte_end"]
        assert token["text"] == source[start:end].decode(errors="backslashreplace")
        assert token["char_start"] == character_at[start]
        assert token["char_end"] == (character_at[end - 1] + 1 if end > start else character_at[start])


def test_a_loss_layer_becomes_labels(layered):
    document = json.loads(exported(layered, Format.JSON))
    assert document["labels"] == [-100, -100, document["ids"][2]]
    assert document["position_ids"] == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]
    header, *_, last = exported(layered, Format.TSV).decode().splitlines()
    assert header.endswith("labels\tposition_time\tposition_row\tposition_column")
    assert last.endswith(f"\t{document['ids'][2]}\t6\t7\t8")


def test_tensors_load_in_torch(layered):
    torch = pytest.importorskip("torch")
    plain = torch.load(io.BytesIO(exported(replace(layered, layers={}), Format.PT)))
    assert (plain.tolist(), plain.dtype) == (layered.ids.tolist(), torch.int64)
    tensors = torch.load(io.BytesIO(exported(layered, Format.PT)))
    assert tensors["labels"].tolist() == [-100, -100, tensors["input_ids"][2]]


def test_without_torch_pt_says_how_to_get_it(layered, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InspectorError, match="pip install torch"):
        exported(layered, Format.PT)


def test_a_page_that_no_browser_would_open_is_refused_before_its_first_byte(mistral, monkeypatch):
    monkeypatch.setattr("engine.export.page.MAX_PAGE_TOKENS", 2)
    with pytest.raises(InspectorError, match="too large for a browser"):
        next(export_encoding(mistral.encode("a b c"), Format.HTML))


def test_the_page_shows_markup_as_text(mistral):
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.handle_data = lambda text: texts.append(text) if parser.get_starttag_text() == "<b>" else None
    parser.feed(page := exported(mistral.encode(TEXT + '">'), Format.HTML, "<img src=x> $cells").decode())
    assert not tags & {"script", "img", "src", "href", "s"}
    assert "&lt;img src=x&gt; $cells" in page
    assert "<script>alert('&')</script>" in re.sub(r"\d|\s", "", "".join(texts))


@pytest.mark.parametrize("format", [format for format in ENCODING_FORMATS if not format.is_binary])
def test_no_text_format_passes_on_a_control_character(mistral, format, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    text = exported(mistral.encode(TEXT), format).decode().replace("\r\n", "\n")
    without_our_colours = re.sub(r"\x1b\[[\d;]*(38;5;\d+|48;5;\d+|0)m", "", text)
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", without_our_colours)


def test_without_colour_bars_divide_the_tokens(mistral, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert exported(mistral.encode("Hello world\n𓀀"), Format.COLOR).decode() == "<s>│Hello│·world│↵\n𓀀⁴\n"
