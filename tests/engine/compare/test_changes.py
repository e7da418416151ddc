import json

import pytest

import engine
from engine.compare import share_vocabulary
from engine.compare.changes import Contrast, changes_between
from engine.compare.vocabularies import Change
from tests.gguf_files import write_gguf
from tests.material import hub_tokenizer, shared_tokenizer


def pieces(changes):
    return {
        change: [tuple(token and token.piece for token in changes.pair(change, n)) for n in range(len(pairs))]
        for change, pairs in changes.tokens.items()
        if pairs
    }


def test_a_copy_has_no_changes(variant):
    assert not changes_between(variant(), variant())


def test_what_a_fine_tune_changed(variant):
    def fine_tune(document):
        ids, (end, reserved) = document["model"]["vocab"], document["added_tokens"]
        ids["hello"], ids["Ġworld"] = ids["Ġworld"], ids["hello"]
        ids["<think>"], reserved["content"] = ids.pop("<|reserved|>"), "<think>"
        document["added_tokens"].append({**end, "id": len(ids), "content": "<|im_end|>", "rstrip": True})
        document["normalizer"] = {"type": "NFC"}

    base, tuned = (
        variant(chat_template="a\nb\n"),
        variant(fine_tune, eos_token="<|im_end|>", chat_template="a\nc\n"),
    )
    changes = changes_between(base, tuned)
    assert pieces(changes) == {
        Change.REPLACED: [("<|reserved|>", "<think>")],
        Change.MOVED: sorted(
            [("hello",) * 2, ("Ġworld",) * 2], key=lambda pair: base.vocabulary.id_of(pair[0])
        ),
        Change.ONLY_SECOND: [(None, "<|im_end|>")],
    }
    assert changes.roles == (Contrast("EOS", "<|endoftext|> (0)", f"<|im_end|> ({len(base.vocabulary)})"),)
    assert Contrast("Normalizer", "none", "NFC") in changes.settings
    assert Contrast("Added tokens that take the space after", "none", "<|im_end|>") in changes.settings
    assert [line for line in changes.templates[0].lines if line[0] in "+-"] == ["-b", "+c"]
    assert pieces(changes_between(tuned, base))[Change.ONLY_FIRST] == [("<|im_end|>", None)]


def test_a_template_on_one_line_is_compared_tag_by_tag(variant):
    template = "{% if a %}" * 20 + "{{ bos_token }}" + "{% endif %}" * 20
    changes = changes_between(
        variant(chat_template=template), variant(chat_template=template.replace("bos", "eos"))
    )
    assert [line for line in changes.templates[0].lines if line[0] in "+-"] == [
        "-{{ bos_token }}",
        "+{{ eos_token }}",
    ]


def test_roles_are_judged_without_the_correction_of_pad(variant):
    changes = changes_between(variant(), variant(pad_token="<|endoftext|>"))
    assert changes.roles == (Contrast("PAD", "none", "<|endoftext|> (0)"),)


def test_merges_in_another_order_are_reported(variant, original):
    first, second = json.loads((original / "tokenizer.json").read_bytes())["model"]["merges"][:2]
    swapped = variant(lambda d: d["model"].update(merges=[second, first, *d["model"]["merges"][2:]]))
    expected = Contrast("First other merge, rank 0", " + ".join(first), " + ".join(second))
    assert changes_between(variant(), swapped).settings == (expected,)


def test_a_conversion_that_lost_a_special_token_and_named_another_pattern(variant, original, tmp_path):
    model = json.loads((original / "tokenizer.json").read_bytes())["model"]
    tokens = [*sorted(model["vocab"], key=model["vocab"].get), "[PAD300]"]
    keys = {
        "model": "gpt2",
        "pre": "qwen2",
        "tokens": tokens,
        "token_type": [3, *[1] * (len(tokens) - 2), 5],
        "merges": list(map(" ".join, model["merges"])),
    }
    changes = changes_between(variant(), engine.load(write_gguf(tmp_path / "model.gguf", keys)))
    assert pieces(changes) == {Change.KIND: [("<|reserved|>", "<|reserved|>")]}
    assert "Pre-tokenizer" in [contrast.name for contrast in changes.settings]


def test_a_vocabulary_is_shared_even_if_every_id_has_moved(variant, mistral):
    def shift(document):
        document["model"]["vocab"] = {"<pad>": 0} | {
            piece: n + 1 for piece, n in document["model"]["vocab"].items()
        }
        document["added_tokens"] = []

    assert share_vocabulary(variant().vocabulary, variant(shift).vocabulary)
    assert not share_vocabulary(variant().vocabulary, mistral.vocabulary)


@pytest.mark.parametrize(
    ("original_id", "gguf"),
    [("google-bert/bert-base-uncased", "bert-bge"), ("openai-community/gpt2", "gpt-2")],
)
def test_a_gguf_has_the_tokens_of_its_original_however_it_spells_them(original_id, gguf):
    changes = changes_between(hub_tokenizer(original_id), shared_tokenizer(f"gguf/ggml-vocab-{gguf}.gguf"))
    assert pieces(changes) == {}
