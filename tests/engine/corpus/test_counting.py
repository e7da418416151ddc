import json
from collections import Counter
from threading import Event

import numpy as np
import pytest

from engine import Cancelled, jobs
from engine.alignment import streams
from engine.chat import close_hosts
from engine.corpus import Method, count, plots, remarks, source, tables, words
from engine.corpus.examples import find_example
from engine.corpus.labels import labels_of
from tests.material import hub_tokenizer, shared
from tests.specimens import rambling, specimen

NAMES = "mistral-v3", "byte-level", "byte-level-lossy", "wordpiece", "unigram", "tiktoken-llama3", "glm"


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        text = content if isinstance(content, str) else "".join(json.dumps(each) + "\n" for each in content)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", 3000)
    monkeypatch.setattr(streams, "WINDOW_BYTES", 20_000)


def named(table):
    return [dict(zip((column.key for column in table.columns), row.cells, strict=True)) for row in table.rows]


def marked(report, row):
    example = find_example(report, row.tally, row.lead)
    return example.text, example.text[example.marked_bytes.start : example.marked_bytes.stop].decode()


@pytest.mark.parametrize("name", NAMES)
def test_a_streamed_file_has_the_ids_of_one_reference_call(write, small_windows, name):
    tokenizer, reference = specimen(name).tokenizer, specimen(name).reference
    text = "a" + rambling(70_000)
    (tally,) = count([write("long.txt", text)], [tokenizer]).tallies
    assert np.array_equal(tally.counts, np.bincount(reference(text), minlength=len(tally.counts)))
    solid = "".join(c if c > " " else " " for c in text).encode()
    assert (tally.total.records, tally.total.bytes, tally.total.words) == (1, len(solid), len(solid.split()))


def test_records_are_counted_each_by_itself_for_every_tokenizer(write, small_windows):
    texts = [rambling(size, seed=size) for size in range(0, 900, 9)]
    report = count([write("r.jsonl", [{"text": t} for t in texts])], [specimen(n).tokenizer for n in NAMES])
    for name, tally, row in zip(NAMES, report.tallies, named(tables.lengths(report, 100)), strict=True):
        lengths = np.array([len(specimen(name).reference(text)) for text in texts])
        assert tally.total.tokens == lengths.sum()
        expected = np.percentile(lengths, [50, 90, 95, 99, 100], method="inverted_cdf").tolist()
        assert [row[key] for key in ("p50", "p90", "p95", "p99", "longest")] == expected
        assert (row["records_cut"], row["tokens_lost"]) == (
            (lengths > 100).sum(),
            (lengths - 100).clip(0).sum(),
        )
        listed = [(length, place.line) for length, place in tally.lengths.longer_than(100)]
        assert sorted(listed) == sorted((n, line) for line, n in enumerate(lengths.tolist(), 1) if n > 100)
        assert plots.histogram(report, tally, 100).records.sum(axis=1).tolist() == [len(texts)] * len(NAMES)


def test_the_cost_of_a_file(write, mistral):
    # The hieroglyph falls back to its four bytes, after a token for the space.
    (row,) = named(tables.by_file(count([write("a.txt", "Hello world 𓀀")], [mistral])))
    assert (row["tokens"], row["tokens_per_word"], row["bytes_per_token"]) == (8, 8 / 3, 16 / 8)
    assert (row["byte_share"], row["unknown_share"], row["language"]) == (0.5, 0, "Latin script")


def test_an_empty_file_is_one_record_with_only_what_the_tokenizer_adds(write, mistral):
    report = count([write("empty.txt", "")], [mistral])
    assert (report.tallies[0].total.records, report.tallies[0].total.tokens) == (1, 1)
    assert all(make().columns for make in tables.all_tables(report, 8).values())


def test_records_are_grouped_by_the_language_that_they_state(write, mistral):
    records = [{"lang": "en", "text": "one two"}, {"lang": "de", "text": "eins"}, {"lang": "en", "text": "x"}]
    report = count([write("l.jsonl", records), write("t.txt", "வணக்கம்")], [mistral])
    rows = [(row["language"], row["records"], row["words"]) for row in named(tables.by_language(report))]
    assert rows == [("Tamil script", 1, 1), ("de", 1, 1), ("en", 2, 3)]


@pytest.mark.parametrize("method", [Method(), Method(by_line=True)])
def test_lost_characters_are_counted_and_placed(write, small_windows, method):
    text = "the miller said\n" * 3000 + "the mi☃ller \u200b said ☃\n" + "said \u200b the\n" * 2
    report = count([write("lossy.txt", text)], [specimen("wordpiece").tokenizer], method)
    table = tables.lost_characters(report)
    found = {row["character"]: (row["fate"], row["count"], row["line"]) for row in named(table)}
    assert found.pop("\n", None) == (None if method.by_line else ("dropped", 3003, 1))
    assert found == {"☃": ("unknown", 2, 3001), "\u200b": ("dropped", 3, 3001)}
    assert [marked(report, row)[1] for row in table.rows] == [row["character"] for row in named(table)]


@pytest.mark.parametrize("parse_special", [True, False])
def test_special_tokens_in_the_text_are_found_and_added_ones_are_not(write, mistral, parse_special):
    path = write("s.jsonl", ["clean", "a </s> b </s>", "clean", "[INST] x"])
    report = count([path], [mistral.with_options(parse_special=parse_special)])
    table = tables.special_tokens(report)
    assert [(r["token"], r["count"], r["line"]) for r in named(table)] == [("</s>", 2, 2), ("[INST]", 1, 4)]
    assert marked(report, table.rows[1]) == (b"[INST] x", "[INST]")


def test_the_commonest_tokens_and_their_examples(write):
    tokenizer, reference = specimen("mistral-v3").tokenizer, specimen("mistral-v3").reference
    texts = "one two", "three cat cat cat"
    report = count([write(f"{i}.txt", text) for i, text in enumerate(texts)], [tokenizer])
    table, expected = tables.commonest_tokens(report), Counter(reference(texts[0]) + reference(texts[1]))
    assert {row["id"]: row["count"] for row in named(table)} == expected
    assert marked(report, table.rows[0]) == (texts[1].encode(), " cat")
    assert remarks.on_tokens(report, report.tallies[0]).startswith("4 of the vocabulary's 32,768")


def test_the_worst_word_opens_as_a_whole_word(write, mistral):
    report = count(
        [write("w.jsonl", ["the cat", "a xxqzjkvxqzjkv", "(qzjkv) 你好世界你好世界你好世界"])], [mistral]
    )
    table, reference = tables.worst_words(report), specimen("mistral-v3").reference
    expected = [(word, len(reference(word))) for word in ("xxqzjkvxqzjkv", "qzjkv")]
    assert [(row["word"], row["tokens"]) for row in named(table)] == expected
    text, word = marked(report, table.rows[1])
    assert (text[:7], word) == (b"(qzjkv)", "qzjkv")


def test_a_sample_of_words_reaches_the_end_and_says_that_it_is_one(
    write, mistral, small_windows, monkeypatch
):
    monkeypatch.setattr(words, "SAMPLE_BYTES", 5000)
    report = count([write("w.txt", "the cat\n" * 5000 + "qzjkv\n" * 1000)], [mistral])
    assert [row["word"] for row in named(tables.worst_words(report))] == ["qzjkv"]
    assert "from a sample: 1/16" in remarks.on_words(report, report.tallies[0])


def test_a_cut_record_opens_with_what_is_lost_marked(write, mistral):
    report = count([write("c.jsonl", ["short", "one two three four"])], [mistral])
    (row,) = tables.cut_records(report, 3).rows
    assert marked(report, row) == (b"one two three four", " three four")


def test_chats_go_through_the_template_and_a_tokenizer_without_one_says_so(write):
    from transformers import AutoTokenizer

    hub_id = "HuggingFaceTB/SmolLM2-135M-Instruct"
    tokenizers = [hub_tokenizer(hub_id), specimen("byte-level").tokenizer]
    chats = [[{"role": "user", "content": text}, {"role": "assistant", "content": "Yes."}] for text in "ab"]
    shared_gpt = [{"from": "human", "value": "c <|im_end|>"}]
    paths = (
        write("a.jsonl", [{"messages": c} for c in chats]),
        write("b.jsonl", [{"conversations": shared_gpt}]),
    )
    try:
        report = count(paths, tokenizers)
    finally:
        close_hosts()
    chats.append([{"role": "user", "content": "c <|im_end|>"}])
    expected = AutoTokenizer.from_pretrained(hub_id).apply_chat_template(chats)["input_ids"]
    assert [tally.total.tokens for tally in report.tallies] == [sum(map(len, expected)), 0]
    assert [(problem.file, "template" in problem.message) for problem in report.problems.listed] == [
        ("a.jsonl", True),
        ("b.jsonl", True),
    ]
    (row,) = tables.special_tokens(report).rows
    assert list(find_example(report, row.tally, row.lead).chat.messages) == chats[-1]


def test_progress_runs_to_the_end_and_cancel_stops_it(write, mistral, small_windows):
    paths, seen = [write("a.txt", "word " * 20_000), write("b.jsonl", ["word"] * 2000)], []
    with jobs.job(lambda *progress: seen.append(progress)):
        count(paths, [mistral, mistral])
    size = sum(path.stat().st_size for path in paths)
    assert (seen, seen[-1]) == (sorted(seen), (size, size))
    cancel = Event()
    with pytest.raises(Cancelled), jobs.job(lambda *_: cancel.set(), cancel):
        count(paths, [mistral])


def test_namesakes_are_told_apart(mistral):
    bare = mistral.with_options(add_special=False)
    assert labels_of([mistral, bare]) == ["Mistral v3 (add_special=true)", "Mistral v3 (add_special=false)"]
    assert labels_of([mistral, mistral]) == ["Mistral v3 #1", "Mistral v3 #2"]


def test_a_tokenizer_that_cannot_read_a_language_is_not_called_its_cheapest(mistral):
    report = count([shared("texts/udhr/tel.txt")], [specimen("wordpiece").tokenizer, mistral])
    table = tables.by_file(report)
    assert remarks.cheapest(table, table.rows).startswith("Fewest tokens without losing text: Mistral v3")
    assert plots.bars(report, table, table.rows, "tokens").is_lossy.tolist() == [[True], [False]]
