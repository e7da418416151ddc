import json
import subprocess
import sys

import pytest
from PIL import Image

from engine.cli import main
from tests.chats import WEATHER, said, small_model, web_server


@pytest.fixture
def chat(tmp_path, monkeypatch, capsys):
    """Runs the command on a log of these records, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def chat(records, *arguments):
        (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
        return main(["chat", "log.jsonl", "-t", small_model().source, *arguments]), *capsys.readouterr()

    return chat


def test_a_piped_chat_works_with_the_built_in():
    from mistral_common.protocol.instruct.request import ChatCompletionRequest
    from mistral_common.tokens.tokenizers.mistral import MistralTokenizer

    wanted = (
        MistralTokenizer.v3().encode_chat_completion(ChatCompletionRequest.from_openai(said("Hi"))).tokens
    )
    command = [sys.executable, "-m", "engine.cli", "chat", "-"]
    done = subprocess.run(command, input=json.dumps(said("Hi")).encode(), capture_output=True, check=True)
    assert json.loads(done.stdout) == wanted and not done.stderr


def test_labels_are_the_answer_and_its_end(chat):
    status, output, errors = chat([said("a", "b")], "--format", "json")
    document, vocabulary = json.loads(output), small_model().vocabulary
    answer = [vocabulary.id_of("b"), vocabulary.id_of("<|im_end|>")]
    assert status == 0 and document["labels"] == [-100] * (document["count"] - 3) + answer + [-100]
    assert "Derived" in errors and "doubles" in errors


def test_each_switch_changes_how_the_chat_ends(chat):
    def rendered(*arguments):
        return chat([said("a", "b")], "--rendered", *arguments)[1]

    assert rendered().endswith("b<|im_end|>\n")
    assert rendered("--continue-final-message").endswith("assistant\nb")
    assert rendered("--generation-prompt").endswith("<|im_end|>\n<|im_start|>assistant\n")
    assert rendered("--generation-prompt", "--var", "enable_thinking=false").endswith("<think></think>")


def test_another_template_and_tools(chat, tmp_path):
    (tmp_path / "t.jinja").write_text("{{ tools[0].function.name }}")
    (tmp_path / "tools.json").write_text(json.dumps([WEATHER]))
    assert (
        chat([said("a")], "--rendered", "--template", "t.jinja", "--tools", "tools.json")[1] == "get_weather"
    )


def test_the_first_record_is_taken_unless_another_is_chosen(chat):
    log = [said("first"), said("second")]
    _, output, errors = chat(log, "--rendered")
    assert "first" in output and "--record" in errors
    assert "second" in chat(log, "--rendered", "--record", "2")[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--record", "3"], "Its last is 1"),
        (["--var", "a"], "NAME=VALUE"),
        (["--max-pixels", "0"], "between 1 and"),
        (["--template", "gone.jinja"], "cannot be read"),
        (["-o", "log.jsonl", "--force"], "log.jsonl"),
    ],
)
def test_bad_input_is_status_2_with_a_message(chat, arguments, words):
    status, output, errors = chat([said("a")], *arguments)
    assert (status, output) == (2, "") and words in errors


def test_a_picture_on_the_web(chat, tmp_path):
    Image.new("RGB", (640, 480)).save(tmp_path / "a.png")
    with web_server((tmp_path / "a.png").read_bytes()) as (url, requests):
        log = [said([{"type": "image_url", "image_url": {"url": url}}])]
        assert "--fetch-images" in chat(log)[2] and not requests
        assert "391 tokens; 640 × 480 resized to 644 × 476" in chat(log, "--fetch-images")[2]
