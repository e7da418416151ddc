"""tiktoken's rank files, Kimi and Tekken."""

import json
import shutil

import pytest
import tiktoken
from tiktoken_ext import openai_public

import engine
from engine import InspectorError, Kind
from engine.libraries import fastokens, hosted_ranks
from tests.material import shared_tokenizer
from tests.specimens import PATTERNS, PROSE, kimi_folder, rambling, rank_file, ranks, specimen, written


@pytest.mark.parametrize("name", ["r50k", "cl100k", "o200k"])
def test_patterns_and_special_tokens_are_tiktokens(name, monkeypatch):
    from resources import table

    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: {})
    theirs = getattr(openai_public, f"{name}_base")()
    assert PATTERNS[name] == theirs["pat_str"]
    assert table("ranks")["known"][f"{name}_base"]["specials"] == theirs["special_tokens"]


def test_unknown_ranks_open_but_wait_for_a_pattern():
    tokenizer = engine.load(written("unknown", ranks=rank_file()) / "ranks")
    assert len(tokenizer.vocabulary) == len(ranks())
    with pytest.raises(InspectorError, match="Set the option pattern"):
        tokenizer.encode("Hello")


def test_what_a_pattern_of_the_users_does_not_match_is_dropped():
    encoding = specimen("tiktoken-r50k").tokenizer.with_options(pattern="[a-z]+").encode("the 12 sacks")
    assert b"".join(map(encoding.covered, range(len(encoding)))) == b"thesacks"


def test_a_pattern_of_the_users_gives_tiktokens_ids():
    pattern = r" ?\p{L}+|\p{N}|[\s\S]"
    reference = tiktoken.Encoding("own", pat_str=pattern, mergeable_ranks=ranks(), special_tokens={})
    tokenizer = specimen("tiktoken-r50k").tokenizer.with_options(pattern=pattern)
    assert tokenizer.encode(PROSE).ids.tolist() == reference.encode(PROSE)
    assert tokenizer.encode_ids([PROSE.encode(), b""])[0].tolist() == reference.encode(PROSE)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [(r"(a|aa)+\1b", "backtracking"), ("b*", "matches an empty stretch"), ("(", "parenthesis")],
)
def test_a_pattern_that_tiktoken_fails_on_is_explained_and_prints_nothing(pattern, cause, capfd):
    with pytest.raises(InspectorError, match=cause):
        specimen("tiktoken-r50k").tokenizer.with_options(pattern=pattern).encode("a" * 60)
    assert capfd.readouterr().err == ""


def test_a_pattern_that_would_take_hours_is_stopped(monkeypatch):
    monkeypatch.setattr(hosted_ranks, "PATTERN_SECONDS", 1)
    monkeypatch.setattr(hosted_ranks, "SLOWEST_BYTES_A_SECOND", 10**9)
    with pytest.raises(InspectorError, match="split pattern was stopped"):
        specimen("tiktoken-r50k").tokenizer.with_options(pattern=".*b|.").encode("a" * 2_000_000)


def test_the_fast_path_takes_no_run_that_tiktoken_refuses():
    with pytest.raises(InspectorError, match="in a row"):
        specimen("tiktoken-o200k").tokenizer.encode("a " * fastokens.PAYS_FROM_BYTES + " " * 1_000_000 + "a")


def test_a_rank_file_saved_on_windows_gives_the_same_ids():
    path = written("windows", ranks=b"\xef\xbb\xbf" + rank_file().replace(b"\n", b"\r\n") + b"\r\n") / "ranks"
    ids = engine.load(path).with_options(pattern="o200k").encode(PROSE).ids
    assert ids.tolist() == specimen("tiktoken-o200k").reference(PROSE)


def test_a_piece_that_is_not_utf8_is_spelled_with_escapes():
    token = specimen("kimi").tokenizer.vocabulary[ranks()[b"\xe0"]]
    assert (token.piece, token.kind) == ("\\xe0", Kind.BYTE)


@pytest.mark.parametrize("run", [" ", "a", "7", "\u0301"], ids=ascii)
@pytest.mark.parametrize(
    "name", ["mistral-v3", "mistral-tekken", "kimi", "byte-level-o200k", "tiktoken-o200k"]
)
def test_a_million_of_one_character_is_encoded_or_refused_by_name(name, run):
    tokenizer = specimen(name).tokenizer
    try:
        encoding = tokenizer.encode(run * 1_000_000)
    except InspectorError as error:
        assert "in a row" in str(error)
        with pytest.raises(BaseException, match=r"(?i)stack"):
            specimen(name).reference(run * 1_000_000)
    else:
        assert tokenizer.decode(encoding.ids) == run * 1_000_000


def test_kimi_keeps_its_references_cuts_in_long_texts():
    kimi, text = specimen("kimi"), rambling(380_000) + "1" * 60_001 + " " * 26_000 + rambling(100)
    assert kimi.tokenizer.encode(text).ids.tolist() == kimi.reference(text)


def test_kimi_k2_reserves_258_ids():
    kimi = shared_tokenizer("kimi-k2")
    assert len(kimi.vocabulary) == 163_584 + 258
    assert kimi.vocabulary[163_841].piece == "<|reserved_token_163841|>"
    assert {role: kimi.roles[role] for role in ("BOS", "EOS", "UNK", "PAD")} == {
        "BOS": 163_584,
        "EOS": 163_585,
        "UNK": 163_838,
        "PAD": 163_839,
    }


def test_kimi_skips_reserved_tokens_when_decoding():
    kimi, reserved = specimen("kimi").tokenizer, len(ranks()) + 9
    ids = [ranks()[b"a"], reserved, ranks()[b"b"]]
    assert (kimi.decode(ids), kimi.decode(ids, skip_special=True)) == (
        f"a<|reserved_token_{reserved}|>b",
        "ab",
    )


def test_kimi_names_a_missing_file_and_one_that_does_not_belong(tmp_path):
    folder = shutil.copytree(kimi_folder(), tmp_path / "kimi")
    config = json.loads((folder / "tokenizer_config.json").read_bytes())
    config |= {"added_tokens_decoder": {"9999": {"content": "<s>"}}, "auto_map": {"a": "tokenization_kimi.A"}}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    with pytest.raises(InspectorError, match=r"tokenizer_config\.json and tiktoken\.model .* do not belong"):
        engine.load(folder)
    (folder / "tiktoken.model").unlink()
    with pytest.raises(InspectorError, match=r"tiktoken\.model is missing"):
        engine.load(folder)


def test_tekken_has_mistral_commons_special_tokens():
    from mistral_common.tokens.tokenizers.tekken import Tekkenizer

    tekken = engine.load("mistral-tekken")
    reference = Tekkenizer.from_file(tekken.files.folder / tekken.files.chosen)
    assert len(tekken.vocabulary) == reference.n_words
    assert list(tekken.vocabulary.pieces[:1000]) == [reference.id_to_piece(each) for each in range(1000)]
    assert tekken.encode("[INST]Hi").ids.tolist() == reference.encode("[INST]Hi", bos=True, eos=False)
