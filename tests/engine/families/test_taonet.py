import pytest
import sentencepiece

import engine
from engine import InspectorError, Kind
from tests.specimens import sentencepiece_model, taonet_folder


@pytest.fixture(scope="module")
def model():
    return sentencepiece.SentencePieceProcessor(model_proto=sentencepiece_model(model_type="bpe"))


@pytest.fixture(scope="module")
def taonet(model):
    ids = {"<BOS>": 1, "<user>": len(model) + 3, "<user>x": len(model) + 1, "unlisted": 2}
    configured = ["<BOS>", "<user>", "<user>x", "<tool>"]
    return engine.load(taonet_folder("full", special_tokens=ids, configured_special_tokens=configured))


def test_names_win_inside_the_model_and_holes_lie_past_it(taonet, model):
    assert (taonet.vocabulary[1].piece, taonet.roles["BOS"]) == ("<BOS>", 1)
    kinds = [taonet.vocabulary[len(model) + step].kind for step in range(4)]
    assert kinds == [Kind.UNUSED, Kind.SPECIAL, Kind.UNUSED, Kind.SPECIAL]


def test_the_longest_token_splits_and_each_part_gets_its_own_prefix(taonet, model):
    expected = [*model.encode("the"), len(model) + 1, *model.encode("say")]
    assert taonet.encode("the<user>xsay").ids.tolist() == expected


def test_a_configured_token_without_an_id_splits_the_text_and_is_reported(taonet, model):
    encoding = taonet.encode("the<tool>say")
    assert encoding.ids.tolist() == [each for part in ("the", "<tool>", "say") for each in model.encode(part)]
    assert ["<tool> is configured but has no id" in note.message for note in taonet.review(encoding)] == [
        True
    ]


def test_a_token_that_is_not_configured_is_looked_up_only_as_a_whole_part(taonet, model):
    assert taonet.encode("unlisted").ids.tolist() == model.encode("unlisted")
    assert taonet.encode("<BOS>unlisted").ids.tolist() == [1, 2]


def test_an_id_past_the_model_decodes_to_its_name(taonet, model):
    ids = [len(model) + 3, *model.encode("the sacks")]
    assert (taonet.decode(ids), taonet.decode(ids, skip_special=True)) == ("<user>the sacks", "the sacks")


def test_a_hole_decodes_to_nothing(taonet, model):
    assert taonet.decode([*model.encode("the"), len(model), *model.encode("sacks")]) == "the sacks"


def test_either_key_may_be_missing(model):
    assert engine.load(taonet_folder("empty")).encode("<BOS>").ids.tolist() == model.encode("<BOS>")


@pytest.mark.parametrize("ids", [{"<a>": 2**31}, {"<a>": -1}, {"<a>": "7"}, ["<a>"]])
def test_bad_ids_are_refused_with_the_files_name(ids):
    with pytest.raises(InspectorError, match=r"tokenizer\.special_tokens\.json"):
        engine.load(taonet_folder("bad", special_tokens=ids))
