"""Each check on a tokenizer that is broken in just that way."""

import codecs
import json

import pytest
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

import engine
from engine.check import Status, run_checks
from engine.libraries.tiktoken import rank_file
from tests.gguf_files import CHAT_TEMPLATE, byte_level_keys, write_gguf
from tests.models import BOS, END, EOS, TEMPLATE, edit

FAIL, WARN, PASS, NOT_APPLICABLE = Status


@pytest.fixture
def rebuild(folder):
    """`rebuild(change)` changes tokenizer.json through its own library."""

    def rebuild(change=None, **stages):
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        for name, stage in stages.items():
            setattr(tokenizer, name, stage)
        if change:
            change(tokenizer)
        tokenizer.save(str(folder / "tokenizer.json"))
        return tokenizer

    return rebuild


def only(result, status):
    (finding,) = result.findings
    assert result.status is finding.status is status
    return finding


def marked(example):
    return example.source[example.marked_bytes.start : example.marked_bytes.stop].decode()


def shown(example, source):
    """The ids that Inspect would show."""
    return engine.load(source).with_options(**example.options).encode(example.source).ids.tolist()


def test_before_it_is_broken_the_model_only_lacks_scripts(folder):
    results = run_checks(engine.load(folder), "My own text.\n").results
    assert {each.check.name: each.status for each in results if each.status is not PASS} == {"scripts": WARN}


def test_generation_that_waits_for_another_eos_fails(folder, check):
    edit(folder / "generation_config.json", eos_token_id=3)
    finding = only(check("roles"), FAIL)
    assert (
        "generation_config.json says that EOS is <|start|> (3), but the tokenizer's is </s> (1)"
        in finding.problem
    )
    assert marked(finding.example) == EOS


@pytest.mark.parametrize(
    ("name", "members", "cause"),
    [
        ("config.json", {"eos_token_id": 3}, "config.json says that EOS is"),
        ("config.json", {"bos_token_id": 3}, "config.json says that BOS is"),
        ("config.json", {"pad_token_id": -1}, "PAD is -1 (no token)"),
        ("config.json", {"bos_token_id": None, "text_config": {"bos_token_id": 3}}, "BOS is <|start|>"),
        ("generation_config.json", {"eos_token_id": 4}, "EOS is <|end|>"),
        ("generation_config.json", {"eos_token_id": [1, 10**30]}, "has no token 1000"),
        ("generation_config.json", {"eos_token_id": [1, 50]}, "is ordinary text"),
    ],
)
def test_ids_that_disagree_while_generation_still_stops_warn(folder, check, name, members, cause):
    edit(folder / name, **members)
    assert cause in only(check("roles"), WARN).problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "not valid JSON"), ('{"eos_token_id": "1"}', "'1'"), ('{"eos_token_id": [1.0]}', "[1.0]")],
)
def test_a_damaged_configuration_fails_by_name(folder, check, content, cause):
    (folder / "generation_config.json").write_text(content)
    assert f"generation_config.json is {cause}" in only(check("roles"), FAIL).problem


@pytest.mark.parametrize(("pad", "what"), [(EOS, "EOS"), (END, "the end of a turn")])
def test_pad_that_also_ends_a_text_warns(folder, check, pad, what):
    edit(folder / "tokenizer_config.json", pad_token=pad)
    assert f"PAD is also {what}" in only(check("pad"), WARN).problem


def test_pad_is_judged_as_declared_and_not_as_corrected(folder, check):
    edit(folder / "tokenizer_config.json", pad_token=None)
    tokenizer = engine.load(folder / "tokenizer.json")
    assert tokenizer.roles["PAD"] == tokenizer.roles["EOS"]
    assert check("pad", tokenizer).status is NOT_APPLICABLE


def test_a_turn_that_does_not_stop_generation_fails(folder, check):
    edit(folder / "generation_config.json", eos_token_id=1)
    finding = only(check("end_of_turn"), FAIL)
    assert (finding.fix, marked(finding.example)) == (
        "Set eos_token_id in generation_config.json to [1, 4].",
        END,
    )

    for name in "generation_config.json", "config.json":
        (folder / name).unlink()
    only(check("end_of_turn"), WARN)


def test_a_turn_without_an_end_warns_and_a_broken_template_fails(folder, check):
    edit(
        folder / "tokenizer_config.json", chat_template="{% for m in messages %}{{ m.content }}\n{% endfor %}"
    )
    assert "no special token" in only(check("end_of_turn"), WARN).problem
    edit(folder / "tokenizer_config.json", chat_template="{% for %}")
    assert "template" in only(check("end_of_turn"), FAIL).problem
    assert check("pad").status is check("bos").status is PASS


@pytest.mark.parametrize(("count", "status"), [(1, WARN), (2, FAIL)])
def test_bos_in_the_template_doubles(folder, check, count, status):
    edit(folder / "tokenizer_config.json", chat_template="{{ bos_token }}" * count + TEMPLATE)
    assert shown(only(check("bos"), status).example, folder / "tokenizer.json")[:3] == [0, 0, 3]


def test_bos_that_the_tokenizer_adds_twice_fails(folder, check, rebuild):
    rebuild(post_processor=processors.TemplateProcessing(f"{BOS} {BOS} $A", special_tokens=[(BOS, 0)]))
    assert shown(only(check("bos"), FAIL).example, folder / "tokenizer.json")[:2] == [0, 0]


def test_an_id_past_the_embedding_fails(folder, check, rebuild):
    size = rebuild(lambda tokenizer: tokenizer.add_tokens(["<new>"])).get_vocab_size()
    finding = only(check("embedding"), FAIL)
    assert f"resize_token_embeddings({size})" in finding.fix
    assert size - 1 in shown(finding.example, folder / "tokenizer.json")


@pytest.mark.parametrize(
    ("config", "status"),
    [
        ({"vocab_size": 9, "text_config": {"vocab_size": 999}}, PASS),
        ({"vocab_size": 999, "thinker_config": {"text_config": {"vocab_size": 9}}}, FAIL),
        ({"vocab_size": 9, "additional_vocab_size": 999}, PASS),
        ({"vocab_size": None}, NOT_APPLICABLE),
    ],
)
def test_the_embedding_is_that_of_the_part_that_reads_text(folder, check, config, status):
    (folder / "config.json").write_text(json.dumps(config))
    assert check("embedding").status is status


def test_saved_truncation_warns_with_a_text_that_it_cuts(folder, check, rebuild):
    cutting = rebuild(lambda tokenizer: tokenizer.enable_truncation(16))
    finding = only(check("saved_settings", folder), WARN)
    assert "16 tokens" in finding.problem
    assert (
        cutting.encode(finding.example.source.decode()).offsets[-1][1] <= finding.example.marked_bytes.start
    )


def test_saved_padding_warns(check, rebuild):
    rebuild(lambda tokenizer: tokenizer.enable_padding(length=64, pad_id=2, pad_token="<pad>"))
    assert "64 tokens with <pad> (2)" in only(check("saved_settings"), WARN).problem


def test_a_byte_order_mark_warns(folder, check):
    (path := folder / "tokenizer.json").write_bytes(codecs.BOM_UTF8 + path.read_bytes())
    with pytest.raises(Exception, match="expected value"):
        Tokenizer.from_file(str(path))
    assert "tokenizer.json begins with a byte-order mark" in only(check("files"), WARN).problem


def test_readings_that_disagree_warn_on_hard_texts_and_on_the_users(folder, check, rebuild):
    # This class builds its own pipeline, and so ignores the file's normalizer.
    edit(folder / "tokenizer_config.json", tokenizer_class="GPT2Tokenizer", unk_token=EOS)
    rebuild(normalizer=normalizers.Lowercase())
    hard, own = check("readings", folder, "quiet " * 1000 + "LOUD").findings
    assert "hard texts" in hard.problem and "your text" in own.problem
    assert (marked(own.example), own.example.other_reading) == ("L", "tokenizer.json")
    for example in hard.example, own.example:
        assert shown(example, folder) != shown(example, folder / "tokenizer.json")


def test_a_reading_that_does_not_open_warns(folder, check, model_bytes):
    (folder / "tokenizer.model").write_bytes(model_bytes[:5000])
    assert "tokenizer.model does not open" in only(check("readings"), WARN).problem


@pytest.mark.parametrize(
    ("normalizer", "loss"),
    [
        (normalizers.Replace("  ", " "), "Blanks"),
        (normalizers.Lowercase(), "Case"),
        (normalizers.Replace("é", "e"), "Accents"),
        (normalizers.NFC(), "Unicode forms"),
        (normalizers.Replace("\u200c", ""), "Joiners"),
        (normalizers.Replace("\0", ""), "Control characters"),
    ],
)
def test_a_round_trip_names_just_what_it_loses(check, rebuild, normalizer, loss):
    reference = rebuild(normalizer=normalizer)
    result = check("round_trip")
    text = only(result, WARN).example.source.decode()
    assert result.summary == f"Changed: {loss}."
    assert reference.decode(reference.encode(text).ids) != text


def test_a_loss_in_the_users_text_is_found_with_its_line(check, rebuild):
    rebuild(normalizer=normalizers.Replace("§", ""))
    finding = only(check("round_trip", text="a\n" * 999 + "see § 3"), WARN)
    assert "line 1,000" in finding.problem
    assert marked(finding.example) == "§"


def test_a_token_whose_merge_is_missing_is_unreachable(folder, check):
    merges = json.loads((folder / "tokenizer.json").read_bytes())["model"]["merges"]
    edit(folder / "tokenizer.json", lambda document: document["model"]["merges"].pop())
    finding = only(check("unreachable"), WARN)
    assert f"1 token: {''.join(merges[-1])} (" in finding.problem
    assert marked(finding.example) == "".join(merges[-1]).replace("Ġ", " ")


def test_pieces_from_inside_a_word_are_reachable_and_placeholders_are_not(tmp_path, check):
    pieces = ["[UNK]", "[unused0]", "a", "b", "##a", "##ing", "##!", "!"]
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    model |= {"max_input_chars_per_word": 100, "vocab": {piece: i for i, piece in enumerate(pieces)}}
    document = {"pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}
    (path := tmp_path / "pieces.json").write_text(json.dumps(document))
    assert "2 tokens: [unused0] (1) and ##! (6)" in only(check("unreachable", path), WARN).problem


def test_a_piece_that_is_listed_twice_warns(folder, check):
    path = folder / "tokenizer.json"
    path.write_text(path.read_text().replace('"vocab": {', '"vocab": {"hello": 900, '))
    assert "“hello” as 900 and" in only(check("duplicates"), WARN).problem


def test_two_pieces_with_one_id_fail(folder, check):
    edit(folder / "tokenizer.json", lambda document: document["model"]["vocab"].update(twin=50))
    assert "“twin” are 50" in only(check("duplicates"), FAIL).problem


def test_an_added_token_that_repeats_an_ordinary_one_warns(check, rebuild):
    rebuild(lambda tokenizer: tokenizer.add_tokens([" world"]))
    assert "Ġworld" in only(check("duplicates"), WARN).problem


def test_a_stray_byte_is_no_duplicate_of_its_escape(tmp_path, check):
    tokens = [*(bytes([byte]) for byte in range(256)), b"\\xff"]
    (path := tmp_path / "ranks").write_bytes(rank_file((token, i) for i, token in enumerate(tokens)))
    assert check("duplicates", path).status is PASS


def test_an_added_token_that_decodes_wrongly_warns(check, rebuild):
    reference = rebuild(lambda tokenizer: tokenizer.add_tokens(["đông"]))
    assert reference.decode(reference.encode("đông").ids) != "đông"
    assert marked(only(check("added_tokens"), WARN).example) == "đông"


@pytest.mark.parametrize(("flag", "side"), [("lstrip", "before"), ("rstrip", "after")])
def test_an_added_token_that_swallows_spaces_warns(check, rebuild, flag, side):
    rebuild(lambda tokenizer: tokenizer.add_tokens([AddedToken("<tool>", **{flag: True})]))
    finding = only(check("added_tokens"), WARN)
    assert f"{side} <tool>" in finding.problem and flag in finding.fix
    assert marked(finding.example) == "  "


def test_an_added_token_that_does_not_get_its_stated_id_fails(folder, check, rebuild):
    rebuild(lambda tokenizer: tokenizer.add_tokens(["<far>"]))
    edit(folder / "tokenizer.json", lambda document: document["added_tokens"][-1].update(id=900))
    assert "instead of 900" in only(check("added_tokens"), FAIL).problem


def test_a_script_that_is_dropped_is_told_from_those_in_bytes(check, rebuild):
    rebuild(normalizer=normalizers.Replace(Regex(r"\p{Tamil}"), ""))
    result = check("scripts")
    lost, in_bytes = (finding.problem for finding in result.findings)
    assert lost.startswith("Text in Tamil becomes unknown")
    assert "Thai" in in_bytes and "Tamil" not in in_bytes and "Latin" not in in_bytes
    assert ["Han", "3.00", "0%", "100%"] in result.table.rows


@pytest.mark.parametrize(
    ("pattern", "summary"),
    [
        (r"\d", "Each digit is a token."),
        (r"\d{1,3}", "Digits go in groups of 3, from the left."),
        (r"\d{1,3}(?=(\d{3})*\b)", "Digits go in groups of 3, from the right."),
    ],
)
def test_the_rule_for_digits_is_named(tmp_path, check, pattern, summary):
    numbers = [f"{number:0{width}}" for width in (1, 2, 3) for number in range(10**width)]
    tokenizer = Tokenizer(models.WordLevel({piece: i for i, piece in enumerate(["?", *numbers])}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(pattern), "isolated")
    tokenizer.save(str(tmp_path / "digits.json"))
    result = check("digits", tmp_path / "digits.json")
    assert (result.status, result.summary) == (PASS, summary)


def test_numbers_that_split_irregularly_or_vanish_warn(check, rebuild):
    rebuild(lambda tokenizer: tokenizer.add_tokens(["12", "46"]))
    assert "different places" in only(check("digits"), WARN).problem
    rebuild(normalizer=normalizers.Replace("7", ""))
    assert "7" in marked(only(check("digits"), WARN).example)


def statuses(path):
    return {result.check.name: result.status for result in run_checks(engine.load(path)).results}


def test_a_gguf_is_checked_against_its_own_header(tmp_path):
    keys = byte_level_keys(control=["<|stop|>"])
    size, path = len(keys["tokens"]), tmp_path / "model.gguf"

    def faults(rows=size, template=CHAT_TEMPLATE, **changes):
        write_gguf(path, keys | changes, {"tokenizer.chat_template": template}, embedding_rows=rows)
        return {
            name: each for name, each in statuses(path).items() if each in (FAIL, WARN) and name != "scripts"
        }

    assert faults() == {}
    assert faults(rows=size - 1) == {"embedding": FAIL}
    assert faults(template=CHAT_TEMPLATE.replace("<|im_end|>", "<|stop|>")) == {"end_of_turn": FAIL}
    assert faults(padding_token_id=keys["eos_token_id"]) == {"pad": WARN}
    assert faults(eos_token_id=ord("a")) == {"roles": WARN}
    assert faults(tokens=[*keys["tokens"][:-1], "a"])["duplicates"] is FAIL
    assert faults(pre=None) == {"files": WARN}


def test_a_rank_file_is_not_judged_on_text_until_it_has_a_pattern(tmp_path, check):
    (path := tmp_path / "ranks").write_bytes(rank_file((bytes([byte]), byte) for byte in range(256)))
    result = check("round_trip", path)
    assert result.status is NOT_APPLICABLE and "pattern" in result.summary
    assert check("round_trip", engine.load(path).with_options(pattern="r50k")).status is PASS


def test_a_class_that_stays_in_the_host_is_checked_too(tmp_path):
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "ByT5Tokenizer"}')
    (tmp_path / "config.json").write_text('{"vocab_size": 300, "eos_token_id": 1}')
    found = statuses(tmp_path)
    assert (found["embedding"], found["roles"], found["unreachable"]) == (FAIL, PASS, PASS)
