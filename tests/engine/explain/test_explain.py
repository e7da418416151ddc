import json
from dataclasses import replace

import pytest
import tokenizers
from hypothesis import given, settings
from sentencepiece import SentencePieceProcessor
from tokenizers import models, normalizers, pre_tokenizers

import engine
from engine.explain import StageName, explain, explain_dropped
from engine.explain.insides import insides_of
from engine.explain.reasons import AT_CUT, NOT_OURS
from engine.explain.stages import CLOSED, TOO_LONG
from engine.explain.words import MOST_TOKENS
from engine.pasted import Pasted
from tests.gguf_files import byte_level_keys, write_gguf
from tests.material import hub_tokenizer, shared_tokenizer
from tests.specimens import MAKERS, PROSE, hard_texts, rambling, sentencepiece_model, specimen

TEXT = f"{PROSE}\n    indented\tand  spaced </s> ok<|endoftext|>so [MASK] 𓀀\r\n{'人人生而自由平等' * 6} end"
REAL = [
    *("llama2", "llama2/tokenizer.json", "llama3", "kimi-k2", "glm-130b", "chatglm-6b", "taonet-inline"),
    *("indictrans2-en-indic", "indictrans2-indic-en"),
    *(f"gguf/ggml-vocab-{name}.gguf" for name in ("bert-bge", "falcon", "phi-3")),
]
ON_THE_HUB = ["openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small"]


def about(tokenizer, text, byte_offset=0):
    """The explanation of the token at this place, and that token's account."""
    encoding = tokenizer.encode(text)
    tokens = encoding.tokens_in(byte_offset, byte_offset + 1)[:1]
    explanation = explain(tokenizer, encoding, tokens)
    return explanation, explanation.accounts[tokens.start - explanation.tokens.start]


def stages(explanation):
    return {stage.name: list(stage.parts) for stage in explanation.stages}


def shape(step):
    return (step.piece, step.value, *map(shape, step.parts)) if step.parts else step.piece


def assert_ends_in_the_real_tokens(tokenizer, text):
    """Returns the explanations that have remarks."""
    encoding, remarked = tokenizer.encode(text), []
    for index in range(len(encoding)):
        explanation = explain(tokenizer, encoding, range(index, index + 1))
        assert index in explanation.tokens
        assert [(account.index, account.step.piece) for account in explanation.accounts] == [
            (each, encoding.token(each).piece) for each in explanation.tokens
        ]
        assert not any(NOT_OURS in account.reason for account in explanation.accounts)
        remarked += [explanation] * bool(explanation.remarks)
    return remarked


@pytest.fixture
def from_backend(tmp_path):
    def load(model, pre_tokenizer=None, normalizer=None):
        backend = tokenizers.Tokenizer(model)
        backend.pre_tokenizer, backend.normalizer = pre_tokenizer, normalizer
        backend.save(str(tmp_path / "tokenizer.json"))
        return engine.load(tmp_path / "tokenizer.json")

    return load


def numbered(pieces):
    return {piece: number for number, piece in enumerate(pieces.split())}


@pytest.mark.parametrize("name", MAKERS)
def test_every_explanation_ends_in_the_token_that_was_produced(name):
    assert assert_ends_in_the_real_tokens(specimen(name).tokenizer, TEXT) == []


@pytest.mark.parametrize("name", REAL + ON_THE_HUB)
def test_so_it_does_for_real_tokenizers(name):
    tokenizer = hub_tokenizer(name) if name in ON_THE_HUB else shared_tokenizer(name)
    assert assert_ends_in_the_real_tokens(tokenizer, TEXT) == []


@pytest.mark.parametrize(
    "name", ["mistral-v3", "byte-level-lossy", "wordpiece", "unigram", "marked-bpe", "tiktoken-o200k", "glm"]
)
@settings(max_examples=30)
@given(hard_texts)
def test_so_it_does_for_hard_texts(name, text):
    assert_ends_in_the_real_tokens(specimen(name).tokenizer, text)


def test_the_merge_tree_has_the_ranks_of_the_file(from_backend):
    merges = [("b", "c"), ("a", "b"), ("a", "bc"), ("ab", "c")]
    tokenizer = from_backend(models.BPE(numbered("a b c d bc ab abc"), merges), pre_tokenizers.Whitespace())
    explanation, account = about(tokenizer, "abcd")
    assert shape(account.step) == ("abc", 2, "a", ("bc", 0, "b", "c"))
    assert [each.reason for each in explanation.accounts] == ["No merge joins abc and d.", AT_CUT]


def test_marks_for_a_words_inside_and_end_are_part_of_the_tree(from_backend):
    vocabulary, merges = numbered("a ##b ##c</w> ##bc</w>"), [("##b", "##c</w>")]
    model = models.BPE(vocabulary, merges, continuing_subword_prefix="##", end_of_word_suffix="</w>")
    explanation, account = about(from_backend(model, pre_tokenizers.Whitespace()), "abc", 1)
    assert (shape(account.step), explanation.remarks) == (("##bc</w>", 0, "##b", "##c</w>"), ())


def test_a_word_that_skips_the_merges_is_said_to(tmp_path):
    keys = byte_level_keys(["ab"], "glm4")
    keys["tokens"].append("abc")
    keys["token_type"].append(1)
    _, account = about(engine.load(write_gguf(tmp_path / "model.gguf", keys)), "abc")
    assert shape(account.step) == ("abc", None, ("ab", 0, "a", "b"), "c")
    assert "merges are skipped" in account.reason


def test_sentencepiece_ranks_are_its_scores_negated(mistral, reference):
    explanation, account = about(mistral, "a surprising 𓀀", 3)
    assert account.step.value == -reference.get_score(reference["▁surprising"])
    assert stages(explanation) == {
        StageName.TYPED: ["·surprising"],
        StageName.NORMALIZED: ["▁surprising"],
        StageName.PIECES: ["▁surprising"],
    }
    assert about(mistral, "a surprising 𓀀", 14)[1].step.outcome == "byte fallback"


def test_unigram_shows_the_scores_and_the_librarys_second_best():
    reference = SentencePieceProcessor(model_proto=sentencepiece_model(model_type="unigram"))
    best, second = reference.nbest_encode_as_pieces("daughters", 2)
    explanation, account = about(specimen("sentencepiece-unigram").tokenizer, "daughters")
    assert [each.step.value for each in explanation.accounts] == reference.get_score(reference[best])
    total = sum(reference.get_score(reference[second]))
    assert f"{' + '.join(second)}, scores {total:.3f}" in account.reason


def test_wordpiece_shows_its_matches_in_order(from_backend):
    model = models.WordPiece(numbered("[UNK] u un ##do ##ne ,"))
    tokenizer = from_backend(model, pre_tokenizers.BertPreTokenizer(), normalizers.BertNormalizer())
    explanation, _ = about(tokenizer, "Úndone, undox")
    assert stages(explanation) == {
        StageName.TYPED: ["Úndone,"],
        StageName.NORMALIZED: ["undone,"],
        StageName.PRE_TOKENIZED: ["undone", ","],
        StageName.PIECES: ["un", "##do", "##ne", ","],
    }
    assert [shape(account.step) for account in explanation.accounts] == [
        ("un", None, "undone", "undon", "undo", "und"),
        ("##do", None, "##done", "##don"),
        "##ne",
        ",",
    ]
    _, unknown = about(tokenizer, "undox")
    assert [step.piece for step in unknown.step.parts] == ["un", "##do", "##x"]
    assert unknown.reason == "Nothing matches at ##x, so the whole word is unknown."


def test_a_rewrite_is_a_stage():
    explanation, _ = about(specimen("glm").tokenizer, "a    b", 2)
    assert list(stages(explanation).values()) == [["····"], ["<|blank_4|>"], ["<|blank_4|>"]]


def test_indictrans_shows_the_transliteration_of_a_pasted_direction():
    text = "tam_Taml eng_Latn ஒரு தமிழ் சொல்"
    explanation, _ = about(shared_tokenizer("indictrans2-indic-en"), text, text.encode().index("த".encode()))
    assert (stages(explanation)[StageName.REWRITTEN], explanation.remarks) == (["·तमिऴ्"], ())


def test_inserted_and_special_tokens_are_not_the_models_doing(mistral):
    tokenizer = mistral.with_options(parse_special=True)
    encoding = tokenizer.encode("[INST]a")
    accounts = [explain(tokenizer, encoding, range(index, index + 1)).accounts[0] for index in (0, 1)]
    assert [account.step.outcome for account in accounts] == ["inserted", "matched whole"]


def test_dropped_text_shows_the_stage_that_lost_it():
    for name, dropped, last in ("wordpiece", "\u200d", []), ("byte-level-lossy", "\x04", ["…⟨U+0004⟩"]):
        tokenizer = specimen(name).tokenizer
        stretch = range(2, 2 + len(dropped.encode()))
        explanation = explain_dropped(tokenizer, tokenizer.encode(f"a {dropped} b"), stretch)
        assert [list(stage.parts) for stage in explanation.stages[-2:]] == [last, []]
        assert bool(explanation.remarks) == bool(last)


def test_ids_that_the_tokenizer_would_not_make_are_not_explained_as_its_own(mistral):
    ids = [mistral.vocabulary.id_of(piece) for piece in ("▁a", "▁th", "e", "▁", "<0xE0>")]
    encoding = Pasted(json.dumps([*ids, -100]).encode()).encode(mistral)
    assert NOT_OURS in explain(mistral, encoding, range(1, 2)).accounts[0].reason
    assert explain(mistral, encoding, range(4, 5)).accounts[-1].step.outcome == "byte fallback"
    assert explain(mistral, encoding, range(5, 6)).accounts[0].step.outcome == "unused"


def test_a_model_that_cannot_be_looked_into_shows_its_ends_alone(mistral):
    closed = replace(mistral.blueprint, build=lambda _: replace(mistral.pipeline, model=None))
    explanation, _ = about(replace(mistral, blueprint=closed), "Hello")
    assert (list(stages(explanation).values()), explanation.remarks) == ([["Hello"], ["▁Hello"]], (CLOSED,))


@pytest.mark.parametrize("name", ["byte-level-llama3", "sentencepiece-unigram", "wordpiece"])
@pytest.mark.parametrize(
    "unit", [rambling(2000), "a", " ", "1", "你", "𓀀", "\u0301"], ids=lambda unit: ascii(unit[0])
)
def test_only_the_text_nearby_is_looked_at(monkeypatch, name, unit):
    tokenizer, lengths = specimen(name).tokenizer, [0]
    encoding = tokenizer.encode(f"a {unit * (40_000 // len(unit))} b")
    insides = insides_of(tokenizer.pipeline.model)
    normalize = insides.normalize
    monkeypatch.setattr(insides, "normalize", lambda text: lengths.append(len(text)) or normalize(text))
    for tokens in range(len(encoding) // 2, len(encoding) // 2 + 1), range(len(encoding)):
        explanation = explain(tokenizer, encoding, tokens)
        assert len(explanation.tokens) < 3 * MOST_TOKENS
        assert max(len(part) for stage in explanation.stages for part in stage.parts) < 20_000
    assert max(lengths) < 4000


def test_a_token_over_a_very_long_stretch_skips_the_stages():
    explanation, _ = about(specimen("sentencepiece-unigram").tokenizer, "𓀀" * 5000)
    assert explanation.remarks == (TOO_LONG,)
