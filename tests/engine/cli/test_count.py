import csv
import json

import pytest

from engine.cli import main
from tests.specimens import specimen

TEXTS = {"a.txt": "Hello world", "=b.txt": "வணக்கம் உலகம்"}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts").mkdir()
    for name, text in TEXTS.items():
        (tmp_path / "texts" / name).write_text(text, encoding="utf-8")
    return lambda *arguments: (main(["count", *arguments]), *capsys.readouterr())


def test_total_tokens_has_a_number_for_each_tokenizer(run):
    other = specimen("byte-level")
    arguments = "-t", "mistral-v3", "-t", other.tokenizer.source, "--set", "add_special=false"
    status, out, _ = run("texts", *arguments, "--format", "json")
    references = specimen("mistral-v3").reference, other.reference
    expected = [sum(len(reference(text)) for text in TEXTS.values()) for reference in references]
    assert (status, json.loads(out)["total_tokens"], len(json.loads(out)["files"])) == (0, expected, 4)


def test_the_default_is_a_table_of_files_and_totals(run):
    status, out, err = run("texts")
    assert (status, err) == (0, "")
    assert [line.split()[0] for line in out.splitlines() if line] == [
        "File",
        "=b.txt",
        "a.txt",
        "Tokenizer",
        "Mistral",
    ]


def test_columns_line_up_beside_wide_letters(run, tmp_path):
    (tmp_path / "texts" / "日本語.txt").write_text("Hello")
    lines = run("texts", "--show", "files")[1].replace("日本語", "123456").splitlines()
    assert len(set(map(len, lines))) == 1


def test_a_csv_is_safe_in_a_spreadsheet_and_overwrites_nothing(run, tmp_path):
    assert run("texts", "-o", "cost.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "cost.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["file"], row["words"]) for row in rows] == [("'=b.txt", "2"), ("a.txt", "2")]
    assert "--force" in run("texts", "-o", "cost.csv")[2]
    assert run("texts", "-o", "texts/a.txt", "--force")[0] == 2
    assert (tmp_path / "texts" / "a.txt").read_text() == TEXTS["a.txt"]


def test_problems_go_to_standard_error_and_the_rest_is_counted(run, tmp_path):
    (tmp_path / "r.jsonl").write_text('{"body": "one two three"}\nnonsense\n{"body": "one"}\n')
    status, out, err = run(
        "r.jsonl", "gone.txt", "--field", "body", "--context", "2", "--show", "cut", "-f", "json"
    )
    assert (status, [(row["line"], row["tokens_lost"]) for row in json.loads(out)]) == (0, [(1, 2)])
    assert "r.jsonl, line 2: The line is not JSON" in err
    assert "gone.txt: It cannot be read" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone"], "No such file"),
        (["-"], "standard input"),
        (["texts", "--encoding", "klingon"], "not an encoding"),
        (["texts", "--encoding", "hex"], "not an encoding"),
    ],
)
def test_bad_input_has_status_2(run, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out, cause in err) == (2, "", True)
