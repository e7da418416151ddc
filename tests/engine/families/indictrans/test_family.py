import json
import subprocess
import sys
from threading import Event

import numpy as np
import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.errors import Cancelled, InspectorError
from engine.families.indictrans import FILES
from engine.vocabulary import Kind
from tests.material import joined_texts, shared_tokenizer, vectors

FRAGMENTS = [
    *" \t\n\r\xa0\u200d\u200b\x01\x1c.,:'\"`()%/|…—ﬁ看𓀀1१\u095b\u094d",
    *["the", "mill", "A", "a@b.in", "www.a.in/", "#go", "नदी", "வணக்கம்", "\u0bc6\u0bbe", "كِتاب", "DOTMULTI"],
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join)


def reference_ids(tokenizer, suffix, text):
    folder = tokenizer.files.folder
    ids = json.loads((folder / f"dict.{suffix}.json").read_bytes())
    model = sentencepiece.SentencePieceProcessor(str(folder / f"model.{suffix}"))
    return [ids.get(piece, 3) for piece in model.encode_as_pieces(text)]


def covered(tokenizer, text):
    """Each piece of the text with what it stands for."""
    encoding = tokenizer.with_options(add_special=False).encode(text)
    return [(encoding.token(i).piece, encoding.covered(i).decode()) for i in range(len(encoding))]


def notes(tokenizer, text):
    return tokenizer.review(tokenizer.encode(text))


@given(texts)
def test_ids_are_the_dictionarys_for_sentencepieces_pieces(en_indic, text):
    plain = en_indic.with_options(preprocess="off")
    assert plain.encode(text).ids.tolist() == [4, 5, *reference_ids(plain, "SRC", text), 2]
    target = plain.with_options(mode="target")
    assert target.encode(text).ids.tolist() == [*reference_ids(plain, "TGT", text), 2]


def test_a_long_text_in_blocks_has_the_ids_of_one_call():
    tokenizer, text = shared_tokenizer("indictrans2-indic-en"), joined_texts()[-150_000:]
    encoding = tokenizer.with_options(preprocess=False, add_special=False).encode(text)
    assert encoding.aligned
    assert encoding.ids.tolist() == reference_ids(tokenizer, "SRC", text)


def test_the_reference_vectors():
    for case in vectors("indictrans"):
        tokenizer = shared_tokenizer(case["tokenizer"]).with_options(**case["options"])
        assert tokenizer.encode(case["text"]).ids.tolist() == case["ids"], case


@pytest.mark.parametrize("tag", ["eng_Latn", "hin_Deva", "tam_Taml", "urd_Arab"])
@given(text=texts, mode=st.sampled_from(["source", "target"]))
def test_spans_are_ordered_and_leave_out_no_latin_letter(en_indic, tag, text, mode):
    encoding = en_indic.with_options(mode=mode, src_lang=tag, tgt_lang=tag).encode(text)
    edges = [0, *np.column_stack([encoding.starts, encoding.ends]).ravel().tolist(), len(encoding.source)]
    assert encoding.aligned
    assert edges == sorted(edges)
    assert (encoding.starts == encoding.ends)[encoding.inserted].all()
    dropped = "".join(encoding.source[a:b].decode() for a, b in zip(edges[::2], edges[1::2], strict=True))
    assert not any(letter.isascii() and letter.isalnum() for letter in dropped)


@given(st.lists(st.sampled_from(["வணக்கம்", "உலகம்", "கம", " ", ",", "  "])).map("".join))
def test_each_devanagari_piece_covers_its_own_tamil_letters(indic_en, text):
    in_tamil = {code: code + 0x280 for code in range(0x900, 0x970)}
    for piece, source in covered(indic_en.with_options(src_lang="tam_Taml"), text):
        assert piece.lstrip("▁").translate(in_tamil) == source.strip()


def test_the_first_token_of_a_placeholder_gets_the_url(en_indic):
    pieces, sources = zip(*covered(en_indic, "https://example.org/a?b=1"), strict=True)
    assert "".join(pieces) == "▁<▁ID1▁>"
    assert [source for source in sources if source] == ["https://example.org/a?b=1"]
    assert next(source for piece, source in zip(pieces, sources, strict=True) if "<" in piece)


def test_spans_pass_through_digits_and_quotes(en_indic):
    sources = [source.strip() for _, source in covered(en_indic, "the ’ ३ mill")]
    assert "’" in sources
    assert "३" in sources


def test_a_change_that_cannot_be_traced_spoils_only_its_own_phrase(en_indic):
    pairs = covered(en_indic, 'the mill "' + "…" * 40 + " the river")
    words = [(piece.lstrip("▁"), source.strip()) for piece, source in pairs if piece.lstrip("▁").isalpha()]
    assert "".join(source for _, source in words) == "themilltheriver"
    assert all(piece == source for piece, source in words)


def test_words_keep_their_spans_beside_the_normalisers_rule_for_colons(en_indic):
    pairs = covered(en_indic.with_options(src_lang="hin_Deva"), "\\:(mill)")
    assert "".join(source for piece, source in pairs if piece.lstrip("▁").isalpha()) == "mill"


def test_the_mode_switches_vocabulary_padding_and_decoding(en_indic):
    target = en_indic.with_options(mode="target")
    assert (en_indic.pipeline.pads_left, target.pipeline.pads_left) == (True, False)
    assert en_indic.vocabulary[4].kind is Kind.SPECIAL
    assert "eng_Latn" not in target.vocabulary.ids_by_piece
    ids = en_indic.encode("The old mill").ids
    assert en_indic.decode(ids) == "eng_Latn hin_Deva The old mill</s>"
    assert en_indic.decode(ids, skip_special=True) == "The old mill"
    assert target.decode(target.encode("नदी के पास।").ids, skip_special=True) == "नदी के पास ।"


@pytest.mark.parametrize(
    ("sides", "direction"),
    [
        (("en", "indic"), ("eng_Latn", "hin_Deva")),
        (("indic", "en"), ("hin_Deva", "eng_Latn")),
        (("indic", "indic"), ("hin_Deva", "tam_Taml")),
    ],
)
def test_the_default_direction_is_one_that_the_model_has(make_folder, sides, direction):
    tokenizer = engine.load(make_folder(*sides))
    assert (tokenizer.settings["src_lang"], tokenizer.settings["tgt_lang"]) == direction
    assert not tokenizer.pipeline.notes


def test_the_published_models_have_their_directions():
    assert shared_tokenizer("indictrans2-en-indic").settings["tgt_lang"] == "hin_Deva"
    assert shared_tokenizer("indictrans2-en-indic").settings["src_lang"] == "eng_Latn"
    assert shared_tokenizer("indictrans2-indic-en").settings["tgt_lang"] == "eng_Latn"


def test_a_direction_that_the_model_lacks_has_a_remedy(en_indic):
    (note,) = en_indic.with_options(src_lang="tam_Taml", tgt_lang="eng_Latn").pipeline.notes
    assert note.remedy == {"src_lang": "eng_Latn", "tgt_lang": "tam_Taml"}


def test_pasted_tags_set_the_languages_and_are_not_doubled(indic_en):
    text = "tam_Taml eng_Latn வணக்கம்"
    encoding = indic_en.encode(text)
    assert encoding.ids.tolist() == [6, 4, *reference_ids(indic_en, "SRC", "वणक्कम्"), 2]
    assert (encoding.covered(0), encoding.covered(1)) == (b"tam_Taml", b"eng_Latn")
    (note,) = indic_en.review(encoding)
    assert note.automatic
    assert not notes(indic_en.with_options(**note.remedy), text)
    assert not notes(indic_en.with_options(**note.remedy), "tam_Taml eng_Latn वणक्कम्")


def test_extra_tags_extend_the_pickers_and_warn_if_the_dictionary_lacks_them(en_indic):
    with pytest.raises(InspectorError, match="tcy_Knda"):
        en_indic.with_options(tgt_lang="tcy_Knda")
    tulu = en_indic.with_options(tgt_lang="tcy_Knda", extra_tags="tcy_Knda,xnr_Deva")
    picker = next(option for option in tulu.options if option.name == "tgt_lang")
    assert (len(picker.choices), picker.choice_labels["tam_Taml"]) == (36, "Tamil (tam_Taml)")
    assert tulu.encode("").ids.tolist() == [4, 3, 2]
    assert "tcy_Knda" in notes(tulu, "mill")[0].message
    pasted = notes(en_indic, "eng_Latn tcy_Knda mill")[0]
    assert en_indic.with_options(**pasted.remedy).settings["tgt_lang"] == "tcy_Knda"


@pytest.mark.parametrize(
    ("options", "text", "remedy"),
    [
        ({}, "வணக்கம்", {"mode": "source", "src_lang": "tam_Taml"}),
        ({}, "The old mill", {"mode": "target", "tgt_lang": "eng_Latn"}),
        ({"src_lang": "tam_Taml", "preprocess": False}, "வணக்கம்", {"preprocess": True}),
    ],
)
def test_a_script_that_does_not_fit_has_a_remedy(indic_en, options, text, remedy):
    tokenizer = indic_en.with_options(**options)
    assert [note.remedy for note in notes(tokenizer, text)] == [remedy]
    assert not notes(tokenizer.with_options(**remedy), text)


def test_an_address_does_not_make_hindi_latin(indic_en):
    assert not notes(indic_en, "नदी https://example.org/a/very/long/address/indeed")


def test_special_tokens_are_parsed_on_request(en_indic):
    assert notes(en_indic, "mill</s>")[0].remedy == {"parse_special": True}
    pairs = covered(en_indic.with_options(parse_special="true"), "the</s> hin_Deva")
    assert pairs[-2:] == [("</s>", "</s>"), ("hin_Deva", "hin_Deva")]


@pytest.mark.parametrize("name", FILES)
def test_any_file_opens_the_family_and_a_missing_one_is_named(make_folder, name):
    folder = make_folder()
    tokenizer = engine.load(folder / name)
    assert tokenizer.blueprint.native_files(tokenizer.settings) == {
        n: (folder / n).read_bytes() for n in FILES
    }
    (folder / name).unlink()
    with pytest.raises(InspectorError, match=f"{name} is missing"):
        engine.load(folder)


@pytest.mark.parametrize(
    "content",
    [
        "[1, 2]",
        '{"model": {}}',
        '{"<s>": 0,',
        '{"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 2147483648}',
        '{"<s>": 0, "<pad>": 1, "</s>": 2, "<unk>": 3, "other": 4}',
    ],
)
def test_a_wrong_dictionary_is_named_once_its_side_is_used(make_folder, content):
    (path := make_folder() / "dict.TGT.json").write_text(content)
    tokenizer = engine.load(path.parent)
    with pytest.raises(InspectorError, match=r"dict\.TGT\.json"):
        tokenizer.with_options(mode="target").encode("")


def test_a_dictionary_with_a_bom_works_and_is_named(make_folder, en_indic):
    path = make_folder() / "dict.SRC.json"
    path.write_text(path.read_text(), encoding="utf-8-sig")
    tokenizer = engine.load(path.parent)
    assert tokenizer.encode("old mill").ids.tolist() == en_indic.encode("old mill").ids.tolist()
    assert "dict.SRC.json" in tokenizer.pipeline.notes[0].message


def test_a_long_text_can_be_cancelled(en_indic):
    cancel = Event()
    with pytest.raises(Cancelled):
        en_indic.encode("the mill " * 30_000, progress=lambda *_: cancel.set(), cancel=cancel)


def test_the_libraries_load_on_first_use_and_without_pandas_or_sphinx(make_folder):
    program = """
import sys
sys.modules.update(pandas=None, sphinx=None)
import engine
tokenizer = engine.load(sys.argv[1])
assert not {"sacremoses", "indicnlp"} & sys.modules.keys()
for tag in next(option.choices for option in tokenizer.options if option.name == "src_lang"):
    tokenizer.with_options(src_lang=tag).encode("a नदी")
"""
    subprocess.run([sys.executable, "-c", program, make_folder()], check=True)
