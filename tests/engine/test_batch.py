import io
import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import engine
from engine.batch import Batch, Side, is_batch_by_default
from engine.export.batches import export_batch
from engine.export.formats import Format
from tests.material import hub_tokenizer, shared, shared_tokenizer, vectors

FIRSTS = ["a b c a b c a", "b", "c a b", "a a a a", "c c"]
SECONDS = ["c", "a b c a b c a b", "b b b", "c c c c c", "a b"]


@pytest.fixture(scope="module")
def little_bert(tmp_path_factory):
    pieces = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "a", "b", "c"]
    backend = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(pieces)}))
    backend.add_special_tokens(pieces[:4])
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    folder = tmp_path_factory.mktemp("little-bert")
    backend.save(str(folder / "tokenizer.json"))
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]", "padding_side": "left"}
    (folder / "tokenizer_config.json").write_text(json.dumps(config | {"truncation_side": "left"}))
    return engine.load(folder / "tokenizer.json")


def lists(padded):
    return {name: tensor.tolist() for name, tensor in padded.tensors.items()}


def assert_like_transformers(tokenizer, source):
    from transformers import AutoTokenizer

    reference = AutoTokenizer.from_pretrained(source)
    reference.pad_token = reference.pad_token or reference.eos_token
    lengths = [(None, False), (7, False), (8, True), (9, False), (30, True)]
    for pairs, (length, fixed), side, add in product([False, True], lengths, [None, *Side], [True, False]):
        if side:
            reference.padding_side = reference.truncation_side = side.value
        else:
            sides = reference.init_kwargs
            reference.padding_side = sides.get("padding_side", "right")
            reference.truncation_side = sides.get("truncation_side", "right")
        expected = reference(
            FIRSTS,
            SECONDS if pairs else None,
            padding="max_length" if fixed else "longest",
            truncation=bool(length),
            max_length=length,
            add_special_tokens=add,
            return_token_type_ids=pairs,
        )
        lines = map("\t".join, zip(FIRSTS, SECONDS, strict=True)) if pairs else FIRSTS
        ours = Batch("\n".join(lines).encode(), length, fixed, side, side, pairs)
        assert lists(ours.encode(tokenizer.with_options(add_special=add))) == dict(expected), ours


def test_a_small_tokenizer_batches_as_in_transformers(little_bert):
    assert_like_transformers(little_bert, little_bert.files.folder)


@pytest.mark.parametrize(
    "hub_id",
    [
        "google-bert/bert-base-uncased",
        "FacebookAI/roberta-base",
        "google-t5/t5-small",
        "openai-community/gpt2",
    ],
)
def test_hub_tokenizers_batch_as_in_transformers(hub_id):
    assert_like_transformers(hub_tokenizer(hub_id), hub_id)


def test_a_python_class_keeps_its_own_tokens_when_truncated(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "ByT5Tokenizer"}')
    padded = Batch(b"abcdef\na", max_length=3).encode(engine.load(tmp_path))
    # ByT5's id for a byte is the byte plus 3. Its EOS is 1 and its PAD 0.
    assert lists(padded)["input_ids"] == [[100, 101, 1], [100, 1, 0]]


def lines_and_ids(family, tokenizer, options):
    fitting = [case for case in vectors(family, tokenizer) if case["options"] == options]
    one_line = [case for case in fitting if case["text"].isprintable() and case["text"].strip()]
    assert len(one_line) > 1
    return "\n".join(case["text"] for case in one_line).encode(), [case["ids"] for case in one_line]


def test_taonet_pads_and_truncates_on_the_right():
    source, rows = lines_and_ids("taonet", "taonet-inline", {})
    specials = json.loads(shared("tokenizers/taonet-inline/tokenizer.special_tokens.json").read_bytes())
    pad = specials["special_tokens"]["<PAD>"]
    tensors = lists(Batch(source, 12).encode(shared_tokenizer("taonet-inline")))
    assert tensors["input_ids"] == [(row + [pad] * 12)[:12] for row in rows]
    assert tensors["attention_mask"] == [([1] * len(row) + [0] * 12)[:12] for row in rows]


@pytest.mark.parametrize("mode", ["source", "target"])
def test_indictrans_pads_its_source_on_the_left_and_its_target_on_the_right(mode):
    name = "indictrans2-en-indic"
    options = [case["options"] for case in vectors("indictrans", name)]
    options = max((each for each in options if each.get("mode", "source") == mode), key=options.count)
    source, rows = lines_and_ids("indictrans", name, options)
    tokenizer = shared_tokenizer(name).with_options(**options)
    width = max(map(len, rows)) - 1
    cut = [[*row[:-1][: width - 1], 2] for row in rows]
    pads = [[1] * (width - len(row)) for row in cut]
    expected = map(list.__add__, *((pads, cut) if mode == "source" else (cut, pads)))
    assert lists(Batch(source, width).encode(tokenizer))["input_ids"] == list(expected)
    assert is_batch_by_default(tokenizer, source)
    assert is_batch_by_default(tokenizer, b"One line.\rAnother.")
    assert not is_batch_by_default(tokenizer, b"One line.\r\n")


@given(
    st.lists(st.tuples(*[st.text("ab é", max_size=6)] * 2).map("\t".join), max_size=4).map("\r\n".join),
    st.none() | st.integers(3, 8),
    st.sampled_from(Side),
    st.sampled_from(Side),
    st.booleans(),
)
def test_spans_keep_their_rules(little_bert, text, length, pad_side, cut_side, pairs):
    padded = Batch(text.encode(), length, True, pad_side, cut_side, pairs).encode(little_bert)
    assert (np.diff(np.column_stack([padded.starts, padded.ends]).ravel()) >= 0).all()
    assert (padded.starts == padded.ends)[padded.inserted].all()
    for index in np.flatnonzero(padded.ids >= 4):
        assert padded.covered(index).strip() == padded.token(index).bytes.strip()


def test_every_line_is_a_row_whatever_ends_it(little_bert):
    padded = Batch(b"a\r\n\nb c\rc\n", max_length=3, cut_side=Side.RIGHT).encode(little_bert)
    assert lists(padded)["input_ids"] == [[2, 4, 3], [1, 2, 3], [2, 5, 3], [2, 6, 3]]
    assert [padded.cut_from(row).tolist() for row in range(4)] == [[], [], [6], []]


def test_a_stand_in_for_pad_is_named(mistral):
    padded = Batch(b"Hello world\nHello").encode(mistral)
    assert padded.ids[-1] == mistral.roles["EOS"]
    assert "padded with EOS" in padded.notes[0].message


def test_what_cannot_be_a_batch_is_explained(little_bert, monkeypatch):
    monkeypatch.setattr("engine.batch.input.MAX_TOKENS", 100)
    monkeypatch.setattr("engine.batch.input.MAX_ROWS", 5)
    for bad, message in [
        (Batch(b"a\tb\nc", pairs=True), "Line 2 has no tab"),
        (Batch(b"a", max_length=1), "adds 2 tokens"),
        (Batch(b"a", max_length=101, pad_to_max=True), "over 100 tokens"),
        (Batch(b"a\n" * 6), "at most 5 lines"),
        (Batch(b"a\r" * 6), "at most 5 lines"),
    ]:
        with pytest.raises(engine.InspectorError, match=message):
            bad.encode(little_bert)


def test_a_batch_exports_what_the_model_takes(little_bert):
    padded = Batch(b"a b\nc").encode(little_bert)
    expected = {"input_ids": [[2, 4, 5, 3], [1, 2, 6, 3]], "attention_mask": [[1, 1, 1, 1], [0, 1, 1, 1]]}

    def exported(format):
        return io.BytesIO(b"".join(export_batch(padded, format)))

    assert json.load(exported(Format.JSON)) == expected
    assert [json.loads(line)["input_ids"] for line in exported(Format.JSONL)] == expected["input_ids"]
    assert {name: array.tolist() for name, array in np.load(exported(Format.NPZ)).items()} == expected
    tensors = pytest.importorskip("torch").load(exported(Format.PT))
    assert {name: tensor.tolist() for name, tensor in tensors.items()} == expected
