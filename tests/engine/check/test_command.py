import json

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from engine.check import CHECKS
from engine.cli import main
from tests.models import edit

HOSTILE = "<b>*x*|[a](b)`\x1b[2J\n# h"


@pytest.fixture
def run(folder, capfd):
    def run(*arguments):
        status = main(["check", "-t", str(folder / "tokenizer.json"), *map(str, arguments)])
        return status, capfd.readouterr().out

    return run


def test_only_a_failure_exits_with_1(folder, run):
    status, printed = run()
    assert status == 0 and "warn  Scripts" in printed and "FAIL" not in printed
    edit(folder / "config.json", vocab_size=9)
    status, printed = run()
    assert status == 1 and "FAIL  Every id fits the embedding" in printed
    assert run(folder / "no such text")[0] == 2


def test_json_has_every_check_and_examples_with_their_options(folder, run, tmp_path):
    edit(folder / "generation_config.json", eos_token_id=1)
    (path := tmp_path / "mine.txt").write_text("wörld", encoding="utf-16")
    report = json.loads(run(path, "--format", "json")[1])
    assert (report["status"], report["text_bytes"]) == ("fail", 6)
    assert [check["name"] for check in report["checks"]] == [check.name for check in CHECKS]
    (example,) = (check["findings"][0]["example"] for check in report["checks"] if check["status"] == "fail")
    assert example["text"].encode()[example["byte_start"] : example["byte_end"]] == b"<|end|>"
    assert example["options"] == {"add_special": False, "parse_special": True}


def test_a_token_stays_text_in_markdown_and_in_a_terminal(folder, run, tmp_path):
    edit(folder / "tokenizer.json", lambda document: document["model"]["vocab"].update({HOSTILE: 900}))
    assert "\x1b" not in run()[1]
    path = tmp_path / "report.md"
    assert run("-o", path) == (1, "")
    page = BeautifulSoup(MarkdownIt().enable("table").render(path.read_text(encoding="utf-8")), "html.parser")
    assert "<b>*x*|[a](b)`" in page.text
    assert not page.find_all(["b", "em", "a", "code"])
    assert (len(page.find_all("h1")), len(page.find_all("h2"))) == (1, len(CHECKS))
