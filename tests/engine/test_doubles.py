import pytest

from engine.pasted import Pasted


def doubled(tokenizer, encoding):
    return [
        (note.tokens, bool(note.remedy)) for note in tokenizer.review(encoding) if "doubled" in note.message
    ]


@pytest.mark.parametrize(
    ("text", "add_special", "expected"),
    [
        ("", True, []),
        ("Hello", True, []),
        ("<s>", True, [(range(2), True)]),
        ("<s>Hello", True, [(range(2), True)]),
        ("<s>Hello", False, []),
        ("<s><s>Hello", False, [(range(2), False)]),
        ("Hello</s></s>", True, []),
    ],
)
def test_a_bos_is_doubled_by_the_tokenizer_or_by_the_text(mistral, text, add_special, expected):
    tokenizer = mistral.with_options(parse_special=True, add_special=add_special)
    assert doubled(tokenizer, tokenizer.encode(text)) == expected


@pytest.mark.parametrize(
    ("ids", "expected"), [(b"1 1 3", [(range(2), False)]), (b"2 2 1 3", []), (b"-100 -100 99999 99999", [])]
)
def test_pasted_ids_may_begin_with_padding_but_not_with_two_bos(mistral, ids, expected):
    assert doubled(mistral, Pasted(ids).encode(mistral)) == expected
