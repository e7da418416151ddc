"""Choosing a template, and running it safely."""

import json
import subprocess
import sys
from threading import Event, Timer

import psutil
import pytest

from engine import Cancelled, InspectorError, jobs
from engine.chat import (
    SAMPLE,
    Chat,
    NoTemplate,
    TemplateError,
    close_hosts,
    has_chat_format,
    hosts,
    jinja,
)
from engine.loading.chat_templates import read_template_file
from tests.chats import WEATHER, encode, said, small_model

ENDLESS = "a\n{% for i in range(99999) %}{% for j in range(99999) %}{% endfor %}{% endfor %}"


@pytest.mark.parametrize(
    ("template", "line", "words"),
    [
        ("a\n\n{% if %}", 3, "Expected an expression"),
        ("a\n{{ messages[9].content }}", 2, "no element 9"),
        (
            "{% macro m() %}\n{{ raise_exception('Roles must alternate') }}{% endmacro %}\n{{ m() }}",
            2,
            "alternate",
        ),
        ("{{ 1 / 0 }}", 1, "division by zero"),
        ("\n{{ messages.append(1) }}", 2, "unsafe"),
        ("{{ ''.__class__.__name__ }}", 1, "unsafe"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", 1, "recursion"),
    ],
)
def test_an_error_shows_its_line(template, line, words):
    with pytest.raises(TemplateError, match=words) as caught:
        encode(small_model(), said("a"), template=template)
    assert caught.value.line == line and template.split("\n")[line - 1] in str(caught.value)


def test_an_endless_template_is_stopped_and_the_host_lives_on(monkeypatch):
    encode(small_model(), said("a"))
    pid = hosts.TEMPLATES.pid
    with monkeypatch.context() as patch, pytest.raises(TemplateError, match="was stopped") as caught:
        patch.setattr(jinja, "TEMPLATE_SECONDS", 0.5)
        encode(small_model(), said("a"), template=ENDLESS)
    assert caught.value.line == 2
    assert encode(small_model(), said("a"), template="b").source == b"b" and hosts.TEMPLATES.pid == pid


def test_too_much_text_is_refused():
    with pytest.raises(TemplateError, match="more than"):
        encode(small_model(), said("a"), template="{{ messages[0].content * 70000000 }}")


def test_cancelling_does_not_kill_a_host_that_is_starting():
    tokenizer, cancel = small_model(), Event()
    close_hosts()
    Timer(0.1, cancel.set).start()
    with pytest.raises(Cancelled), jobs.job(cancel=cancel):
        encode(tokenizer, said("a"), template=ENDLESS.replace("99999", "999"))
    pid = hosts.TEMPLATES.pid
    encode(tokenizer, said("a"))
    assert pid in (hosts.TEMPLATES.pid, None)


def test_a_killed_host_is_replaced():
    before = encode(small_model(), said("a"))
    psutil.Process(hosts.TEMPLATES.pid).kill()
    assert encode(small_model(), said("a")).source == before.source


def test_no_host_outlives_the_app():
    program = (
        "import os, engine, engine.chat as c; c.Chat(c.SAMPLE, 'a').encode(engine.load('mistral-v3'));"
        "print(c.hosts.TEMPLATES.pid, flush=True); input(); os._exit(0)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as app:
        host = psutil.Process(int(app.stdout.readline()))
        app.communicate(b"\n")
    _, alive = psutil.wait_procs([host], 5)
    assert not alive or host.status() == psutil.STATUS_ZOMBIE


def test_a_model_without_a_template_says_so():
    tokenizer = small_model("bare", None)
    assert not has_chat_format(tokenizer)
    with pytest.raises(NoTemplate, match="has no chat template"):
        Chat(SAMPLE).encode(tokenizer)


def test_named_templates_are_chosen_as_transformers_chooses_them():
    tokenizer = small_model("named", (("default", "D"), ("tool_use", "T"), ("rag", "R")))
    assert encode(tokenizer, said("a")).source == b"D"
    assert encode(tokenizer, said("a"), [WEATHER]).source == b"T"
    assert encode(tokenizer, said("a"), [WEATHER], template_name="rag").source == b"R"
    with pytest.raises(InspectorError, match="default, tool_use, rag"):
        encode(tokenizer, said("a"), template_name="other")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"generation_prompt": True, "continue_final": True}, "not both"),
        ({"variables": {"messages": []}}, "cannot be set as a variable"),
        ({"template": "{{ '\\ud83d' }}"}, "lone surrogate"),
    ],
)
def test_what_cannot_be_rendered_is_named(settings, words):
    with pytest.raises(InspectorError, match=words):
        encode(small_model(), said("a"), **settings)


def test_a_template_that_writes_nothing_gives_no_tokens():
    assert not len(encode(small_model(), said("a", "b"), template=""))


def test_a_template_is_read_from_jinja_or_from_a_configuration(tmp_path):
    (tmp_path / "a.jinja").write_bytes(b"\xef\xbb\xbfone\r\ntwo")
    (tmp_path / "b.json").write_text(json.dumps({"chat_template": "three"}))
    (tmp_path / "c.json").write_text("{}")
    assert [read_template_file(tmp_path / name) for name in ("a.jinja", "b.json")] == ["one\ntwo", "three"]
    for name, words in ("c.json", "no default"), ("d.json", "cannot be read"):
        with pytest.raises(InspectorError, match=words):
            read_template_file(tmp_path / name)
