import json

import pytest
from tokenizers import Tokenizer, models, processors

import engine
from engine import Kind
from tests.specimens import PROSE, byte_level_backend, specimen, written


@pytest.fixture
def backend():
    return Tokenizer.from_str(byte_level_backend("own").to_str())


def load(backend, name="changed", **config):
    files = {
        "tokenizer.json": backend.to_str().encode(),
        "tokenizer_config.json": json.dumps(config).encode(),
    }
    return engine.load(written(name, **files) / "tokenizer.json")


def test_what_the_post_processor_adds_is_inserted(backend):
    specials = [(piece, backend.token_to_id(piece)) for piece in ("<s>", "</s>")]
    backend.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=specials)
    encoding = load(backend).encode("the")
    assert encoding.ids.tolist() == backend.encode("the").ids
    assert encoding.inserted.tolist() == [True, *[False] * (len(encoding) - 2), True]


def test_saved_truncation_and_padding_are_switched_off_and_reported(backend):
    expected = backend.encode(PROSE).ids
    backend.enable_truncation(4)
    backend.enable_padding(length=999)
    tokenizer = load(backend)
    encoding = tokenizer.encode(PROSE)
    assert encoding.ids.tolist() == expected
    assert [note.message.split()[2] for note in tokenizer.review(encoding)] == ["cuts", "pads"]


def test_a_post_processor_that_adds_an_id_of_no_token_is_refused(backend):
    backend.post_processor = processors.TemplateProcessing("<x> $A", special_tokens=[("<x>", 9999)])
    with pytest.raises(engine.InspectorError, match=r"post_processor of .*tokenizer\.json adds the id 9999"):
        load(backend)


def test_saved_padding_with_an_id_of_no_token_gives_no_role(backend):
    backend.enable_padding(pad_id=9999)
    assert "PAD" not in load(backend).roles


def test_special_tokens_can_be_left_as_text(backend):
    literal = load(backend).with_options(parse_special=False)
    backend.encode_special_tokens = True
    assert literal.encode("a</s>b").ids.tolist() == backend.encode("a</s>b").ids


def test_an_added_token_is_plain_text_not_the_byte_alphabet(backend):
    backend.add_tokens(["đx"])
    tokenizer = load(backend)
    token = tokenizer.vocabulary[backend.token_to_id("đx")]
    assert (token.bytes, token.kind, tokenizer.decode([token.id])) == ("đx".encode(), Kind.ADDED, "đx")


def test_an_unknown_token_covers_what_it_stands_for():
    encoding = specimen("wordpiece").tokenizer.encode("the 𓀀𓀁 sacks")
    assert (encoding.token(1).kind, encoding.covered(1)) == (Kind.UNKNOWN, "𓀀𓀁".encode())


def test_eos_serves_as_pad_unless_that_is_switched_off(backend):
    tokenizer = load(backend, eos_token="</s>")
    assert tokenizer.roles["PAD"] == backend.token_to_id("</s>")
    assert "PAD" not in tokenizer.pipeline.roles
    assert "PAD" not in tokenizer.with_options(correct_pad=False).roles


@pytest.mark.parametrize(("name", "is_corrected"), [("gemma-2-2b-it", True), ("gemma-2-9b-it", False)])
def test_gemma_2s_eos_is_corrected_by_the_sources_name(backend, name, is_corrected):
    tokenizer, declared = load(backend, name, eos_token="</s>"), backend.token_to_id("</s>")
    assert tokenizer.roles["EOS"] == tokenizer.roles["PAD"] == (107 if is_corrected else declared)
    assert tokenizer.with_options(correct_gemma2=False).roles["EOS"] == declared


def test_gemma_2s_correction_never_names_an_id_past_the_vocabulary():
    tiny = Tokenizer(models.WordLevel({"</s>": 0, "a": 1}, "</s>"))
    assert load(tiny, "tiny-gemma-2-2b-it", eos_token="</s>").roles["EOS"] == 0
