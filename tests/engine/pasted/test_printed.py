import json
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InspectorError
from engine.encoding import Layer
from engine.pasted import parse_ids, printed

IDS = st.integers(0, 2**31 - 1) | st.integers(0, 300) | st.just(-100)
ROW = st.lists(IDS, min_size=1, max_size=40)
GRID = st.integers(1, 30).flatmap(
    lambda width: st.lists(st.lists(IDS, min_size=width, max_size=width), min_size=1, max_size=4)
)


def rows_of(text):
    listing = parse_ids(text)
    return [listing.row(index).tolist() for index in range(listing.row_count)]


@pytest.mark.parametrize(
    "text",
    [
        "1 2 3",
        "1, 2, 3,",
        "1;2;3",
        "1\r\n2\r\n\r\n3\r\n",
        "\ufeff1,\xa02，3",
        "[1, 2, 3]",
        '"[1, 2, 3]"',
        "```\n[1, 2, 3]\n```",
        "(1, 2, 3)",
        "[[1, 2, 3]]",
        "tensor([[1, 2, 3]], device='cuda:0')",
        "tensor([1., 2., 3.], dtype=torch.float16)",
        "array([1, 2, 3], dtype=int32)",
        "array([1, 2, 3], shape=(3,), dtype=uint16)",
        "[np.int64(1), np.int64(2), np.int32(3)]",
        "[tensor(1, device='cuda:7'), tensor(2, device='cuda:7'), tensor(3)]",
        "tf.Tensor([1 2 3], shape=(3,), dtype=int32)",
        "<tf.Tensor: shape=(1, 3), dtype=int32, numpy=array([[1, 2, 3]], dtype=int32)>",
        "1.000000000000000000e+00\n2.000000000000000000e+00\n3.000000000000000000e+00\n",
        "{'input_ids': [1, 2, 3], 'attention_mask': [1, 1, 0]}",
        '{"attention_mask": [[1, 1, 0]], "text": "7 [8] \\" 9", "input_ids": [[1, 2, 3]]}',
        "BatchEncoding(data={'input_ids': tensor([[1, 2, 3]]), 'pixel_values': tensor([[0.5, ..., 0.1]])})",
        "{'input_ids': [1, 2, 3], 'offset_mapping': [(0, 4), (4, 9), (9, 11)]}",
        '{"count": 3, "max_model_len": 4096, "tokens": [1, 2, 3]}',
        '{"tokens": [{"id": 1, "piece": "a"}, {"id": 2, "piece": "7"}, {"id": 3, "piece": [226]}]}',
        "INFO 01-04 10:58:26 request 17: prompt: 'It\\'s 5', prompt_token_ids: [1, 2, 3], lora: None.",
        "tensor([[1, 2, 3]]) torch.Size([1, 3])",
        "Input IDs: [1, 2, 3]",
        "out2 = tensor([1, 2, 3], device='cuda:0')",
    ],
)
def test_every_form_gives_the_same_ids(text):
    assert rows_of(text) == [[1, 2, 3]]


@given(ROW)
def test_a_row_reads_back_however_python_and_numpy_print_it(row):
    array = np.array(row)
    for text in (row, tuple(row), array, repr(array.astype("i4")), list(array), "\n".join(map(str, row))):
        assert rows_of(str(text)) == [row]


@given(GRID)
def test_several_rows_are_a_batch(grid):
    array, lines = np.array(grid), "\n".join(json.dumps({"input_ids": row}) for row in grid)
    for text in (grid, array, repr(array), list(array), lines, json.dumps({"input_ids": grid}, indent=1)):
        assert rows_of(str(text)) == grid


@given(GRID, st.dictionaries(st.sampled_from(["text", "x1", "meta"]), st.text() | ROW | st.floats()))
def test_other_members_of_a_dict_are_not_ids(grid, others):
    record = {**others, "input_ids": grid, "attention_mask": (np.array(grid) > 9).tolist()}
    for text in (repr(record), json.dumps(record)):
        assert rows_of(text) == grid
        assert parse_ids(text).layers[Layer.ATTENTION].tolist() == (np.ravel(grid) > 9).tolist()


@given(st.lists(st.sampled_from([*"[](){}'\",:=.-+e 19\n\\é", "input_ids", "labels", "true", "np.int64("])))
def test_anything_gives_ids_or_a_message(parts):
    try:
        listing = parse_ids("".join(parts))
    except InspectorError as error:
        assert str(error).endswith(".")
    else:
        assert all(
            len(layer) == len(listing.ids) == listing.boundaries[-1] for layer in listing.layers.values()
        )


def test_a_long_list_is_not_cut_inside_a_number():
    ids = np.random.default_rng(0).integers(-100, 200_000, 120_000)
    with np.printoptions(threshold=sys.maxsize):
        assert np.array_equal(parse_ids(str(ids.tolist())).ids, ids)


@pytest.mark.parametrize("text", ["", " \n", "[]", "[[]]", "{'input_ids': []}", "tensor([], size=(1, 0))"])
def test_nothing_is_no_ids(text):
    assert rows_of(text) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (repr(np.arange(2000)), r"cut short with '\.\.\.'"),
        ("[1, 2, …]", "cut short"),
        ("[\n1, 2,\n... 900 more items]", "Line 3: the output was cut short"),
        ("1 2\nthree", "Line 2: 'three' is not an id"),
        ("hello", "'hello' is not an id"),
        ("1 2\n3-4", "Line 2: '3-4' is not an id"),
        ("0x1f", "'x1f' is not an id"),
        ("[1, None]", "'None' is not an id"),
        ("[1, 2.5]", "Value 2 of the ids is not a whole number"),
        ("[2147483648]", "below 2³¹"),
        ("9" * 5000, "below 2³¹"),
        ("[print('x')]", "is not an id"),
        ("{'a': [1], 'b': [2]}", "no input_ids here, only 'a', 'b'"),
        ("{'attention_mask': [1, 1]}", "no input_ids"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_ids_is_refused_by_name(text, message):
    with pytest.raises(InspectorError, match=message):
        parse_ids(text)


def test_nesting_is_limited_only_by_the_number_of_parts(monkeypatch):
    assert rows_of("[" * 5000 + "7" + "]" * 5000) == [[7]]
    monkeypatch.setattr(printed, "MAX_PARTS", 100)
    with pytest.raises(InspectorError, match="over 100 brackets"):
        parse_ids("[" * 5000)


def test_labels_and_masks_become_layers():
    listing = parse_ids(
        "{'input_ids': [5, 6, 7, 0], 'labels': [-100, 6, 7, -100], 'loss_mask': tensor([1., 0., 1., 1.]),"
        " 'attention_mask': [True, True, True, False], 'token_type_ids': [0, 0, 1, 1]}"
    )
    layers = {name: layer.tolist() for name, layer in listing.layers.items()}
    assert layers == {"loss": [0, 0, 1, 0], "attention": [1, 1, 1, 0], "type_id": [0, 0, 1, 1]}
    assert listing.remarks == ()


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("[1, 2, 3", "brackets do not pair up"),
        ("{'input_ids': [1, 2, 3], 'labels': [2, 3]}", "labels has 2 values and there are 3 ids"),
        ("{'input_ids': [1, 2, 3], 'labels': [2, 3, -100]}", "already shifted"),
        ("{'input_ids': [1, 2, 3], 'labels': [1, 9, 3]}", "differ from the ids at 1 of 3"),
        ("Output(prompt_token_ids=[1, 2, 3], outputs=[Part(token_ids=(4, 5))])", "token_ids is left out"),
    ],
)
def test_a_doubt_is_told(text, remark):
    listing = parse_ids(text)
    assert listing.ids.tolist() == [1, 2, 3]
    assert [remark in told for told in listing.remarks] == [True]
