import json
import subprocess

import pytest

import engine
from engine import InspectorError, Kind
from tests.material import reference_python, shared, shared_tokenizer
from tests.specimens import glm_folder, rambling, specimen, written

CHAT_PIECES = ["<pad>", "[MASK]", "[gMASK]", "<sop>", "<eop>", "<|tab|>"]
CHAT_PIECES += [f"<|blank_{width}|>" for width in range(2, 81)]
ICETK = """
import importlib.util, json, sys
# The package's __init__ imports torchvision and downloads models.
sys.modules["icetk"] = importlib.util.module_from_spec(importlib.util.find_spec("icetk"))
from icetk.text_tokenizer import TextTokenizer

ice = TextTokenizer(sys.argv[1])
blanks = {"\\t": "<|tab|>", **{" " * width: f"<|blank_{width}|>" for width in range(2, 81)}}
commands = "[MASK] [gMASK] [sMASK] <eod> <sop> <eop> <ENC> <dBLOCK>".split()
for pieces, kind in ((commands, 3), (blanks.values(), 4), ([f"<0x{n:02X}>" for n in range(256)], 6)):
    for piece in pieces:
        ice.proto.pieces.add(piece=piece, score=0, type=kind)
ice.proto.trainer_spec.byte_fallback = True
ice.refresh()
results = []
for text in json.load(sys.stdin):
    for blank, piece in (("\\n", "<n>"), *reversed(blanks.items())):
        text = text.replace(blank, piece)
    decoded = ice.decode(ids := ice.encode(text))
    for blank, piece in (("\\n", "<n>"), *blanks.items()):
        decoded = decoded.replace(piece, blank)
    results.append([[index + 20000 for index in ids], decoded])
json.dump(results, sys.stdout)
"""


def pieces_and_spans(encoding):
    return [(encoding.token(index).piece, encoding.covered(index)) for index in range(len(encoding))]


def test_ids_and_decoding_equal_icetks_on_generated_text():
    blanks = [" " * width for width in (2, 3, 79, 80, 81, 82, 161)] + [
        "\t",
        "\r\n",
        "[MASK]",
        "<n>",
        "𓀀",
        "\0",
    ]
    texts = [rambling(20 + 10 * seed, seed, blanks * 8) for seed in range(200)] + [rambling(700_000)]
    command = [reference_python("icetk"), "-c", ICETK, shared("tokenizers/glm-130b/ice_text.model")]
    expected = json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))
    glm = shared_tokenizer("glm-130b")
    for text, (ids, decoded) in zip(texts, expected, strict=True):
        assert glm.encode(text).ids.tolist() == ids
        assert glm.decode(ids) == decoded


def test_blanks_lie_over_the_whitespace_that_they_replaced():
    encoding = specimen("glm").tokenizer.encode("the\n\t" + " " * 83 + "the")
    blanks = [pair for pair in pieces_and_spans(encoding) if pair[0].startswith("<")]
    assert blanks == [
        ("<n>", b"\n"),
        ("<|tab|>", b"\t"),
        ("<|blank_80|>", b" " * 80),
        ("<|blank_3|>", b"   "),
    ]
    assert encoding.vocabulary[encoding.vocabulary.id_of("<|blank_3|>")].kind is Kind.BLANK


def test_the_longest_blank_can_be_changed():
    encoding = specimen("glm").tokenizer.with_options(max_blank_length=4).encode("the" + " " * 6 + "the")
    assert [piece for piece, _ in pieces_and_spans(encoding) if "blank" in piece] == [
        "<|blank_4|>",
        "<|blank_2|>",
    ]


def test_glm_130b_names_its_images_commands_and_sentence_ends():
    glm = shared_tokenizer("glm-130b")
    assert (len(glm.vocabulary), glm.vocabulary[19_999].piece) == (150_344, "<image_19999>")
    assert (glm.roles["[MASK]"], glm.roles["EOS"], glm.roles["sentence end ."]) == (150_000, 20_002, 20_007)


@pytest.mark.parametrize(
    ("config", "offset"), [({"num_image_tokens": 0}, 0), ({"padding_side": "left"}, 20_000)]
)
def test_chatglm_ends_in_gmask_and_sop_and_strips_beside_special_tokens(config, offset):
    chatglm = engine.load(glm_folder(f"chatglm-{offset}", CHAT_PIECES, **config))
    encoding = chatglm.encode("the  [MASK]\nthe")
    assert chatglm.roles["UNK"] == offset
    assert b"".join(covered for _, covered in pieces_and_spans(encoding)) == b"the[MASK]the"
    assert pieces_and_spans(encoding)[-2:] == [("[gMASK]", b""), ("<sop>", b"")]


def test_another_sentencepiece_model_under_icetks_name_is_refused(model_bytes):
    folder = written("not-glm", **{"ice_text.model": model_bytes})
    with pytest.raises(InspectorError, match=r"ice_text\.model is a SentencePiece model, but not icetk's"):
        engine.load(folder)
