"""Real models by their Hub ids, against AutoTokenizer."""

import numpy as np
import pytest

from engine import Kind
from tests.material import hub_tokenizer, shared

LOSSLESS = ("openai-community/gpt2", "FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M-Instruct")
NORMALISING = (
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
)
NOVEL_CHARACTERS = 30_000


def letters(text):
    return "".join(filter(str.isalnum, text))


def texts():
    paths = sorted(shared("texts").rglob("*.txt"))
    return [path.read_bytes().decode()[:NOVEL_CHARACTERS] for path in paths]


@pytest.mark.parametrize("hub_id", LOSSLESS + NORMALISING)
def test_ids_are_autotokenizers_and_spans_lie_within_its_offsets(hub_id):
    from transformers import AutoTokenizer

    tokenizer = hub_tokenizer(hub_id)
    reference = AutoTokenizer.from_pretrained(tokenizer.files.folder)
    for text in texts():
        expected = reference(text, return_offsets_mapping=True, return_special_tokens_mask=True)
        encoding = tokenizer.encode(text)
        assert encoding.ids.tolist() == expected["input_ids"]
        assert encoding.aligned
        assert encoding.inserted[np.array(expected["special_tokens_mask"], bool)].all()
        assert (np.diff(np.column_stack([encoding.starts, encoding.ends]).ravel()) >= 0).all()

        own = np.flatnonzero(~encoding.inserted).tolist()
        if hub_id in LOSSLESS:
            assert [encoding.covered(i) for i in own] == [encoding.token(i).bytes for i in own]
            assert b"".join(map(encoding.covered, own)) == text.encode()
            continue
        # The library's offsets are coarser than spans, and leave out a word's space.
        for index in own:
            covered = encoding.covered(index).decode().strip()
            assert letters(covered) in letters(text[slice(*expected["offset_mapping"][index])])
            if covered.isascii() and covered and encoding.token(index).kind is Kind.TEXT:
                assert covered.lower() == encoding.token(index).bytes.decode().strip().lower()
        assert letters(b"".join(map(encoding.covered, own)).decode()) == letters(text)


@pytest.mark.parametrize("hub_id", ["google-t5/t5-small", "FacebookAI/xlm-roberta-base"])
def test_splits_that_tie_fall_as_autotokenizers_do(hub_id):
    from transformers import AutoTokenizer

    tokenizer = hub_tokenizer(hub_id)
    reference = AutoTokenizer.from_pretrained(tokenizer.files.folder)
    text = " ".join(sign * count for sign in "-=*._#" for count in range(1, 90)) + " <extra_id_3><mask></s>"
    assert tokenizer.encode(text).ids.tolist() == reference(text).input_ids
    literal = tokenizer.with_options(parse_special=False)
    assert literal.encode(text).ids.tolist() == reference(text, split_special_tokens=True).input_ids
    reference.add_tokens(["<new>"])
    extended = tokenizer.with_added_tokens(["<new>"])
    assert extended.encode(text + "<new>").ids.tolist() == reference(text + "<new>").input_ids
