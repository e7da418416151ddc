"""The manual's commands and examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.material import hub_tokenizer

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}
HUB_ID = re.compile(r"(?:google-t5|HuggingFaceTB|openai-community)/[\w.-]+")


def blocks(language, containing=""):
    return [
        pytest.param(block, id=f"{path.stem}-{number}")
        for path, text in sorted(PAGES.items())
        for number, block in enumerate(re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S), 1)
        if containing in block
    ]


@pytest.fixture
def block(request, tmp_path, monkeypatch):
    for hub_id in HUB_ID.findall(request.param):
        hub_tokenizer(hub_id)
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return request.param


@pytest.mark.parametrize("block", blocks("python"), indirect=True)
def test_an_example_runs(block):
    exec(block, {})


@pytest.mark.parametrize("block", blocks("sh", "tokinspect "), indirect=True)
def test_the_commands_run(block):
    for words in map(shlex.split, block.splitlines()):
        match words:
            case ["echo", text, ">", name]:
                Path(name).write_text(text, encoding="utf-8")
            case ["tokinspect", *arguments]:
                done = subprocess.run([sys.executable, "-m", "engine.cli", *arguments], capture_output=True)
                finds_a_difference = arguments[0] == "compare" and "mistral-tekken" in arguments
                assert done.returncode == finds_a_difference, done.stderr
                assert b"Traceback" not in done.stderr
            case _:
                pytest.fail(f"This test cannot run {words}.")


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda path: path.stem)
def test_links_lead_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / name).resolve() if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
