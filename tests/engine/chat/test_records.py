"""Reading chats from JSON, and editing them."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InspectorError
from engine.chat import Chat, editing, open_records, parse_record, records
from engine.chat.conversation import calls_of
from engine.chat.parsing import parse_variables
from tests.chats import ARGUMENTS, WEATHER, said, small_model, with_tool_call

CHATS = [said(f"Grüße aus Köln, schöne Straße {number}", "Danke schön") for number in range(3)]
LINES = [json.dumps({"messages": chat}, ensure_ascii=False) for chat in CHATS]
KEYS = (
    "messages conversations role from content value tool_calls function arguments name type text image tools"
)
JSON = st.recursive(
    st.sampled_from([None, True, 1, "", "user", "assistant", "function_call", "image", "<image>", "{}"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3)
    ),
    max_leaves=8,
)
MESSAGES = st.fixed_dictionaries(
    {"role": st.sampled_from(["user", "assistant", "tool"])},
    optional=dict.fromkeys(["content", "tool_calls", "reasoning_content", "tool_call_id"], JSON),
)


def all_of(path):
    found = open_records(path)
    return [list(found.read(index).messages) for index in range(found.count())]


@pytest.mark.parametrize("name", ["log.jsonl", "log.json"])
@pytest.mark.parametrize(
    "data",
    [
        "\n".join(LINES).encode(),
        ("\r\n\r\n" + "\r\n\r\n".join(LINES) + "\r\n").encode("utf-8-sig"),
        "\r".join(LINES).encode(),
        "\r\n".join(LINES).encode("utf-16"),
        "\n".join(map(json.dumps, CHATS)).encode(),
        json.dumps(CHATS).encode(),
        ("[\n" + ",\n".join(LINES) + "\n]").encode(),
        "".join(json.dumps({"body": {"messages": chat}}, indent=2) for chat in CHATS).encode(),
    ],
    ids=["lines", "windows", "cr", "utf-16", "lists", "list of lists", "list", "indented batch"],
)
def test_many_chats_however_they_are_saved(tmp_path, name, data):
    (path := tmp_path / name).write_bytes(data)
    assert records.holds_chats(path) and all_of(path) == CHATS


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(CHATS[0]),
        json.dumps({"messages": CHATS[0]}, indent=1).replace("\n", "\r"),
        LINES[0],
        "\n".join(map(json.dumps, CHATS[0])),
    ],
)
def test_one_chat_however_it_is_saved(tmp_path, text):
    (path := tmp_path / "chat.json").write_text(text, "utf-8")
    assert all_of(path) == CHATS[:1]


def test_a_guessed_encoding_is_mentioned(tmp_path):
    (path := tmp_path / "chat.jsonl").write_text(LINES[0], "cp1252")
    assert "not valid UTF-8" in open_records(path).read(0).caveat
    assert list(open_records(path, "cp1252").read(0).messages) == CHATS[0]


def test_a_log_is_read_only_as_far_as_needed_and_a_broken_line_spoils_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(records, "BLOCK_BYTES", 200)
    lines = [json.dumps(said(str(number))) for number in range(1000)]
    lines[0], lines[500] = '{"messages": [', '{"text": "a"}'
    (path := tmp_path / "log.jsonl").write_text("\n\n".join(lines))
    log = open_records(path)
    assert list(log.read(1).messages) == said("1") and log._indexed < 20
    assert [log.read(index).messages[0]["content"] for index in (999, 499, 7)] == ["999", "499", "7"]
    assert log.read(1000) is None and log.count() == 1000
    for index, words in (0, "not valid JSON at line 1,"), (500, "Line 1,001 of log.jsonl.*Its keys: text"):
        with pytest.raises(InspectorError, match=words):
            log.read(index)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "is empty"),
        ("```json\n[]\n```", "Markdown fence"),
        ("[{'role': 'user'}]", "Python's spelling"),
        ('[{"role": "user",\n}]', "line 2, column 1: the comma"),
        ('[\n{"role": "user",\n"content": }]', "line 3"),
        ('[{"content": "a"}]', 'Message 1 has no "role"'),
        ('[{"role": "user", "content": 5}]', "Put it in quotes"),
        ("[" * 100_000, "nested more than 64"),
        ('[{"role": "user", "x": ' + "[" * 70 + "]" * 70 + "}]", "nested more than 64"),
        (json.dumps(said(*"a" * 10_001)), "The limit is 10,000"),
        ("[" + LINES[0] + ",", "cut short"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named_for_what_is_wrong(tmp_path, text, words):
    (path := tmp_path / "chat.json").write_text(text, "utf-8")
    with pytest.raises(InspectorError, match=words):
        all_of(path)


def test_sharegpt_with_tools_and_pictures():
    call = {"name": "get_weather", "arguments": ARGUMENTS}
    turns = (
        ("human", "<image>Where?"),
        ("function_call", json.dumps(call)),
        ("observation", "3"),
        ("gpt", "Cold."),
    )
    conversation = parse_record(
        {
            "system": "Be brief.",
            "conversations": [{"from": speaker, "value": value} for speaker, value in turns],
            "tools": json.dumps([WEATHER]),
            "images": ["a.png"],
        }
    )
    assert conversation.tools == (WEATHER,) and conversation.messages == (
        {"role": "system", "content": "Be brief."},
        {
            "role": "user",
            "content": [{"type": "image", "image": "a.png"}, {"type": "text", "text": "Where?"}],
        },
        {"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": call}]},
        {"role": "tool", "content": "3"},
        {"role": "assistant", "content": "Cold."},
    )


@given(JSON | st.lists(MESSAGES, min_size=1, max_size=3))
def test_any_json_is_a_chat_or_is_refused(mistral, value):
    for tokenizer in small_model(), mistral:
        with suppress(InspectorError):
            conversation = parse_record(value)
            assert parse_record(json.loads(conversation.as_json())) == conversation
            for row in editing.rows_of(conversation):
                assert editing.without(conversation, row) != conversation
            assert len(Chat(conversation).encode(tokenizer).turns) == len(conversation.messages)


@pytest.mark.parametrize(
    "line",
    [
        """think=false, n = 3 day="1 May" ids=[1, 2] who=me""",
        """think=False n=3 day='1 May' ids=[1,2] who="me" """,
    ],
)
def test_variables_read_alike_as_a_line_and_as_json(line):
    wanted = {"think": False, "n": 3, "day": "1 May", "ids": [1, 2], "who": "me"}
    assert parse_variables(line) == parse_variables(json.dumps(wanted)) == wanted


def test_an_edit_changes_its_row_alone():
    conversation = parse_record(with_tool_call(content=None))
    row = next(row for row in editing.rows_of(conversation) if row.field is editing.Field.CALL)
    assert json.loads(row.text) == ARGUMENTS
    assert list(editing.with_text(conversation, row, "{}").messages) == with_tool_call("{}", None)
    assert next(calls_of(conversation.messages[2]))[1]["arguments"] == ARGUMENTS


def test_removing_a_picture_gives_the_plain_message_back():
    plain = parse_record(said("a"))
    pictured = editing.with_picture(plain, 0, {"type": "image", "image": "a.png"})
    assert editing.without(pictured, editing.rows_of(pictured)[0]) == plain
