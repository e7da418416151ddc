"""llama.cpp's rules, on small files. The expected pieces are those of its build b9222."""

import io
import json
import random

import numpy as np
import pytest
from gguf import TokenType
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

import resources
from engine import InspectorError
from engine.export.formats import Format
from engine.export.saving import native_files
from engine.export.vocabularies import export_vocabulary
from engine.families.gguf.schemes import known_schemes
from engine.lexicon import Lexicon
from engine.libraries.byte_level import piece_of
from engine.vocabulary import Kind
from tests.gguf_files import CHAT_TEMPLATE, byte_level_keys, converted_keys, sentencepiece_keys
from tests.specimens import ODDITIES, rambling, specimen

SAMPLE = (resources.FOLDER / "sample.txt").read_text("utf-8")
WORDPIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "▁cafe", "s", "▁!", "▁你", "▁ᄒ", "▁क", "ि", "▁e"]
WORDPIECE_KEYS = {
    "model": "bert",
    "tokens": WORDPIECES,
    "token_type": [int(TokenType.CONTROL)] * 4 + [int(TokenType.NORMAL)] * (len(WORDPIECES) - 4),
    "unknown_token_id": 1,
    "bos_token_id": 2,
    "seperator_token_id": 3,
    "mask_token_id": 0,
}


@pytest.fixture(scope="module")
def unigram_model():
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter([*SAMPLE.splitlines(), "the theme . .. ... then"] * 20),
        model_writer=model,
        vocab_size=120,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    return model.getvalue()


@pytest.mark.parametrize(
    ("pre", "words"),
    [
        ("gpt-2", [" 12345", " I", "'", "LL"]),
        ("llama-bpe", [" ", "123", "45", " I", "'LL"]),
        ("qwen2", [" ", "1", "2", "3", "4", "5", " I", "'LL"]),
        ("tekken", ["camel", "Case", " क", "ि."]),
        ("gpt-4o", ["I'll", " ", "123", "4"]),
        ("deepseek-v3", ["123", "4", "你好", ".a", " ", "~", "!"]),
        ("falcon", ["a", "+=", "123", "45"]),
        ("smollm", ["a", "  ", "1", "2"]),
        ("tiny_aya", ["a", " ", "12", "345"]),
    ],
)
def test_each_pattern_splits_as_in_llama_cpp(make_gguf, pieces, pre, words):
    text = "".join(words)
    stretches = [text[start:end] for start in range(len(text)) for end in range(len(text), start, -1)]
    keys = byte_level_keys(stretches, pre, add_bos_token=False)
    # With a merge for every cut of every stretch, whatever the pattern leaves together becomes one token.
    known = set(keys["tokens"])
    cuts = ((piece[:cut], piece[cut:]) for piece in keys["tokens"] for cut in range(1, len(piece)))
    keys["merges"] = [f"{left} {right}" for left, right in cuts if {left, right} <= known]
    assert pieces(make_gguf(keys), text) == [piece_of(word.encode()) for word in words]


def test_every_known_pattern_keeps_the_whole_text(make_gguf):
    tokenizer = make_gguf(byte_level_keys(pre=None)).with_options(add_special=False)
    for name in {scheme: name for name, scheme in known_schemes().items() if not scheme.spells_text}.values():
        for later_rules in False, True:
            chosen = tokenizer.with_options(pattern=name, later_rules=later_rules)
            assert chosen.decode(chosen.encode(SAMPLE).ids) == SAMPLE


@pytest.mark.parametrize(("pre", "cause"), [(None, "names no pre-tokenizer"), ("new", "unknown .* 'new'")])
def test_without_a_known_pattern_only_the_vocabulary_opens(make_gguf, pre, cause):
    tokenizer = make_gguf(byte_level_keys(pre=pre)).prepared()
    assert tokenizer.vocabulary[tokenizer.vocabulary.id_of("Ġhello")].bytes == b" hello"
    with pytest.raises(InspectorError, match=f"{cause}.*option pattern"):
        tokenizer.encode(" hello")
    for pattern in "gpt-2", r" ?\w+":
        chosen = tokenizer.with_options(pattern=pattern)
        encoding = chosen.encode(" hello")
        assert encoding.ids.tolist() == [tokenizer.vocabulary.id_of("Ġhello")]
        assert [note.message[:10] for note in chosen.review(encoding)] == ["Unverified"]
    for pattern, complaint in ("qwen", "No split pattern is called"), ("(", "not a valid regular expression"):
        with pytest.raises(InspectorError, match=complaint):
            tokenizer.with_options(pattern=pattern).encode("a")


def test_user_defined_tokens_match_even_when_special_ones_do_not(make_gguf, pieces):
    tokenizer = make_gguf(byte_level_keys(control=["<c>"], user_defined=["<think>"]))
    assert pieces(tokenizer, "<think><c>") == ["<think>", "<c>"]
    assert pieces(tokenizer.with_options(parse_special=False), "<think><c>") == ["<think>", "<", "c", ">"]


def test_the_longest_special_token_wins_wherever_it_stands(make_gguf, pieces):
    assert pieces(make_gguf(byte_level_keys(user_defined=["ab", "bcd"])), "abcd") == ["a", "bcd"]


def test_merges_that_the_library_would_refuse_or_skip(make_gguf, pieces):
    keys = byte_level_keys(["#versions"], "llama-bpe", add_bos_token=False)
    keys["merges"] += ["no such", keys["merges"][0]]
    tokenizer = make_gguf(keys)
    assert pieces(tokenizer, "#versionsx") == ["#versions", "x"]
    assert tokenizer.vocabulary[tokenizer.vocabulary.id_of("#v")].score == 0


def test_the_flags_say_what_is_added(make_gguf, pieces):
    end = "<|endoftext|>"
    assert pieces(make_gguf(byte_level_keys()), "a") == ["a"]
    assert pieces(make_gguf(byte_level_keys(pre="llama-bpe")), "a") == [end, "a"]
    tokenizer = make_gguf(byte_level_keys(add_bos_token=True, add_eos_token=True))
    assert pieces(tokenizer, "a") == [end, "a", end]
    assert pieces(tokenizer.with_options(add_special=False), "a") == ["a"]


def test_a_sentencepiece_bpe_gives_the_ids_of_its_original(make_gguf, pieces, model_bytes):
    tokenizer, original = (
        make_gguf(sentencepiece_keys(model_bytes)),
        SentencePieceProcessor(None, model_bytes),
    )
    text = "Naïve  splits\n𓀀 你好"
    assert pieces(tokenizer, text) == ["<s>", *original.encode_as_pieces(text)]
    assert pieces(tokenizer, "a</s>b") == ["<s>", "▁a", "</s>", "▁b"]
    assert tokenizer.decode(tokenizer.encode(text).ids, skip_special=True) == text


def test_phi_3s_special_tokens_swallow_the_blanks_after_them(make_gguf, pieces, model_bytes):
    keys = sentencepiece_keys(model_bytes)
    keys["tokens"][3] = "<|endoftext|>"
    tokenizer = make_gguf(keys, {"general.name": "Phi3"})
    assert pieces(tokenizer, "</s> \n a") == ["<s>", "</s>", "▁a"]
    assert tokenizer.encode("</s> \n a").covered(2) == b"a"


def test_a_unigram_gives_the_ids_of_its_original(make_gguf, pieces, unigram_model):
    tokenizer = make_gguf(sentencepiece_keys(unigram_model, add_eos_token=True))
    original, text = SentencePieceProcessor(None, unigram_model), "  the ﬁrst  theme ЖЖ then"
    assert pieces(tokenizer, text) == [*original.id_to_piece(original.encode(text)), "</s>"]
    encoding = tokenizer.encode(text)
    (unknown,) = (index for index in range(len(encoding)) if encoding.token(index).kind is Kind.UNKNOWN)
    assert encoding.covered(unknown).decode() == "ЖЖ"


def test_a_unigrams_unknown_token_may_have_any_name(make_gguf, pieces, unigram_model):
    keys = sentencepiece_keys(unigram_model, add_eos_token=False)
    keys["tokens"][keys["unknown_token_id"]] = "[UNK]"
    assert pieces(make_gguf(keys), "Ж") == ["▁", "[UNK]"]


def test_only_the_named_token_is_the_unknown_one(make_gguf, unigram_model):
    keys = sentencepiece_keys(unigram_model)
    keys["token_type"][-1] = int(TokenType.UNKNOWN)
    assert [token.id for token in make_gguf(keys).vocabulary if token.kind is Kind.UNKNOWN] == [0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cafés!你\0", ["▁cafe", "s", "▁!", "▁你"]),
        ("한 cafex", ["▁ᄒ", "[UNK]"]),
        ("\u0301 कि", ["[UNK]", "▁क", "ि"]),
        ("▁cafe", ["[UNK]"]),
    ],
)
def test_wordpiece_normalises_as_in_llama_cpp(make_gguf, pieces, text, expected):
    assert pieces(make_gguf(WORDPIECE_KEYS), text) == ["[CLS]", *expected, "[SEP]"]


def test_combining_marks_bring_the_offer_of_later_rules(make_gguf, pieces):
    tokenizer = make_gguf(WORDPIECE_KEYS)
    assert not tokenizer.review(tokenizer.encode("cafés"))
    (note,) = tokenizer.review(tokenizer.encode("कि"))
    later = tokenizer.with_options(**note.remedy)
    assert pieces(later, "कि") == ["[CLS]", "▁क", "[SEP]"]
    assert not later.review(later.encode("कि"))


@pytest.mark.parametrize("model", ["gpt2", "llama", "t5", "bert"])
def test_blocks_and_batches_equal_one_call(make_gguf, model_bytes, unigram_model, model):
    keys = {
        "gpt2": lambda: byte_level_keys(user_defined=["\n\n"]),
        "llama": lambda: sentencepiece_keys(model_bytes),
        "t5": lambda: sentencepiece_keys(unigram_model),
        "bert": lambda: WORDPIECE_KEYS,
    }
    tokenizer = make_gguf(keys[model]()).with_options(add_special=False)
    words = [*SAMPLE.split(), "....", "hello", "cafés", "</s>", "<|im_end|>", "[SEP]", "\n\n", " " * 40]
    source = " ".join(random.Random(0).choices(words, k=12_000)).encode()
    encoding, whole = tokenizer.encode(source), tokenizer.pipeline.encode(source)
    assert tokenizer.pipeline.cuts and encoding.aligned
    assert all(map(np.array_equal, (encoding.ids, encoding.starts, encoding.ends), whole.columns))
    for texts in [b"the hello", b"", b"cafes"], [word.encode() for word in words]:
        ids, boundaries = tokenizer.encode_ids(texts)
        rows = [row.tolist() for row in np.split(ids, boundaries[1:-1])]
        assert rows == [tokenizer.encode(text).ids.tolist() for text in texts]


def test_roles_templates_and_the_context_length_come_from_the_file(make_gguf):
    metadata = {
        "tokenizer.chat_template": CHAT_TEMPLATE,
        "tokenizer.chat_template.tool_use": "tools",
        "llama.context_length": 4096,
    }
    tokenizer = make_gguf(byte_level_keys(padding_token_id=0), metadata)
    named = {role: tokenizer.vocabulary.pieces[token_id] for role, token_id in tokenizer.roles.items()}
    assert named == {"BOS": "<|endoftext|>", "EOS": "<|endoftext|>", "PAD": "Ā", "end of turn": "<|im_end|>"}
    assert tokenizer.blueprint.chat_templates == {"default": CHAT_TEMPLATE, "tool_use": "tools"}
    assert tokenizer.blueprint.max_length == 4096


def test_the_vocabulary_exports_but_no_gguf_is_written(make_gguf):
    keys = byte_level_keys(user_defined=["<think>", "[PAD999]"])
    keys["token_type"][-1] = int(TokenType.UNUSED)
    tokenizer = make_gguf(keys)
    ids = np.arange(len(tokenizer.vocabulary))
    rows = json.loads(b"".join(export_vocabulary(Lexicon(tokenizer), ids, Format.JSON, None)))
    assert [row["piece"] for row in rows] == keys["tokens"]
    assert [row["kind"] for row in rows[-3:]] == ["special", "added", "unused"]
    with pytest.raises(InspectorError, match="Export its vocabulary"):
        native_files(tokenizer)


@pytest.mark.parametrize("pre", ["gpt-2", "llama-bpe", "qwen2", "qwen35", "smollm", "a SentencePiece BPE"])
def test_the_fast_path_gives_the_same_tokens(make_gguf, model_bytes, pre):
    if pre in known_schemes():
        keys = converted_keys(specimen("byte-level-o200k").tokenizer.pipeline.model, pre)
    else:
        keys = sentencepiece_keys(model_bytes)
    pipeline, taken = make_gguf(keys).pipeline, 0
    for seed in range(150):
        source = rambling(200, seed, ODDITIES * 3).encode()
        if (fast := pipeline.fast_path.encode(source)) is not None:
            taken += 1
            assert all(map(np.array_equal, fast.columns, pipeline.encode(source).columns))
    assert taken > 30
