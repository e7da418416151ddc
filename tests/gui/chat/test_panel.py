import json

import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractButton, QApplication, QInputDialog

from engine.chat import SAMPLE, parse_record
from engine.encoding import Layer
from tests.chats import WEATHER, learned, said, small_model, web_server, with_tool_call
from tests.gui.driving import LEFT, Key, click_cell


@pytest.fixture
def panel(window, settle):
    window.state.open_tokenizer(small_model, "Loading")
    panel = window.tabs.front.panels.bring_forward("Chat")
    # Starting torch for each test would only slow them.
    panel.messages.picture.positions.setChecked(False)
    settle(window.state)
    return panel


@pytest.fixture
def shown(window, settle):
    """The text of the tokens in the view."""

    def shown():
        settle(window.state)
        encoding = window.tabs.front.view.encoding
        return None if encoding is None else encoding.source.decode()

    return shown


@pytest.fixture
def errors(window):
    errors = []
    window.state.failed.connect(errors.append)
    return errors


@pytest.fixture
def click(panel, qtbot):
    def click(text):
        buttons = (button for button in panel.findChildren(QAbstractButton) if button.isVisible())
        button = next(button for button in buttons if button.text().replace("&", "").startswith(text))
        qtbot.mouseClick(button, LEFT, pos=QPoint(6, button.height() // 2))

    return click


@pytest.fixture
def pick(panel, qtbot):
    return lambda row: click_cell(qtbot, panel.messages.table, row, 2)


@pytest.fixture
def picture(tmp_path):
    Image.new("RGB", (640, 480), "red").save(path := tmp_path / "red.png")
    return path


def test_chat_works_on_first_launch(window, shown):
    panel = window.tabs.front.panels.bring_forward("Chat")
    assert shown().startswith("<s>[INST] What is the capital of France?[/INST] Paris.</s>")
    assert "Derived" in panel.mask_line.text()


def test_typing_in_a_row_keeps_the_true_text(panel, pick, paste, shown, qtbot):
    pick(1)
    paste(panel.messages.editor, "a\r\n\xa0")
    qtbot.keyClicks(panel.messages.editor, "b")
    assert "assistant\na\r\n\xa0b<|im_end|>" in shown()
    assert learned(panel.state.encoding).startswith("a\r\n\xa0b<|im_end|>")


def test_rows_are_added_moved_removed_and_brought_back(panel, pick, click, shown, qtbot):
    before = shown()
    pick(3)
    click("+ Message")
    qtbot.keyClicks(QApplication.focusWidget(), "More")
    assert shown() == before + "<|im_start|>user\nMore<|im_end|>\n"
    panel.messages.role.setCurrentText("tool")
    click("↑")
    assert "tool\nMore<|im_end|>\n<|im_start|>assistant\nTokyo" in shown()
    panel.messages.table.setFocus()
    qtbot.keyClick(panel.messages.table, Key.Key_Delete)
    assert shown() == before
    click("Undo")
    assert "More" in shown()


def test_an_emptied_chat_says_what_to_do(panel, click, shown, errors):
    for _ in SAMPLE.messages:
        click("Remove")
    assert shown() is None and "no messages" in str(errors[-1])
    click("+ Message")
    assert shown() == "<s><|im_start|>user\n<|im_end|>\n"


def test_rows_and_tokens_select_each_other(panel, pick, shown):
    pick(1)
    state = panel.state
    assert state.encoding.source[state.selected_bytes.start :].startswith(b"<|im_start|>assistant\nParis")
    japan = state.encoding.source.index(b"Japan")
    state.select(state.encoding.tokens_in(japan, japan + 1))
    assert panel.messages.editor.source == b"And of Japan?"


def test_the_model_of_rows(panel, qtmodeltester, shown):
    panel.reveal(parse_record(with_tool_call()))
    shown()
    model = panel.messages.table.model()
    qtmodeltester.check(model)
    assert model.index(3, 2).data() == 'get_weather({"city": "Köln", "days": 3})'
    assert sum(int(model.index(row, 3).data() or 0) for row in range(model.rowCount())) == len(
        panel.state.encoding
    )


def test_json_and_rows_are_the_same_chat(panel, click, paste, shown):
    click("JSON")
    assert json.loads(panel.json.source) == {"messages": list(SAMPLE.messages)}
    paste(panel.json, typed := '{"conversations": [{"from": "human", "value": "Hi"}]}')
    assert shown() == "<s><|im_start|>user\nHi<|im_end|>\n" and panel.json.source.decode() == typed
    assert panel.messages.editor.source == b"Hi"


def test_broken_json_shows_its_line_and_no_stale_tokens(panel, click, paste, shown, errors, qtbot):
    click("JSON")
    paste(panel.json, '[\n{"role": }]')
    assert shown() is None and "line 2" in str(errors[-1]) and panel.json.marked_line == 2
    click("Messages")
    qtbot.keyClicks(panel.messages.editor, "So. ")
    assert "So. What" in shown()
    click("JSON")
    panel.json.undo()
    assert panel.json.source == b'[\n{"role": }]'


def test_the_switches_exclude_each_other(panel, click, shown, qtbot):
    click("Generation prompt")
    assert shown().endswith("<|im_end|>\n<|im_start|>assistant\n")
    qtbot.keyClicks(panel.variables, "enable_thinking=false")
    assert shown().endswith("<think></think>")
    click("Continue last message")
    assert shown().endswith("Tokyo (東京).") and not panel.generation_prompt.isChecked()


def test_editing_the_template_and_the_tools(panel, click, paste, shown, errors):
    before = shown()
    click("Tools")
    paste(panel.tools, json.dumps([WEATHER]))
    shown()
    click("Template")
    assert b"add_generation_prompt" in panel.template.editor.source
    paste(panel.template.editor, "{{ tools[0].function.name }}")
    assert shown() == "get_weather"
    paste(panel.template.editor, "a\n{% if %}")
    assert shown() is None and panel.template.editor.marked_line == 2
    click("Reset")
    assert shown() == before and panel.template.editor.marked_line is None


def test_named_templates_follow_the_tokenizer(panel, shown):
    panel.state.open_tokenizer(lambda: small_model("two", (("default", "D"), ("rag", "R"))), "Loading")
    assert shown() == "D"
    panel.template.names.activated.emit(2)
    assert shown() == "R" == panel.template.editor.source.decode()
    panel.state.open_tokenizer(small_model, "Loading")
    assert "Paris" in shown()


def test_a_model_without_a_template_says_so_and_takes_a_dropped_one(panel, drop, shown, errors, tmp_path):
    panel.state.open_tokenizer(lambda: small_model("bare", None), "Loading")
    assert shown() is None and "has no chat template" in str(errors[-1])
    (path := tmp_path / "chat_template.jinja").write_text("{{ messages[1].content }}")
    drop(path)
    assert shown() == "Paris."


def test_a_dropped_log_is_stepped_through(window, drop, shown, choose, errors, tmp_path, qtbot):
    lines = [json.dumps({"messages": said(f"Number {number}")}) for number in range(1, 501)]
    lines[2] = "{oops"
    (path := tmp_path / "log.jsonl").write_text("\n".join(lines))
    drop(path)
    stepper = window.tabs.front.panels.front.stepper
    assert "Number 1[" in shown() and stepper.total.text() == "of 500"
    choose("Next Record")
    assert "Number 2[" in shown()
    qtbot.mouseClick(stepper.next, LEFT)
    assert shown() is None and "line 3" in str(errors[-1])
    stepper.number.selectAll()
    qtbot.keyClicks(stepper.number, "500\r")
    assert "Number 500[" in shown() and not stepper.next.isEnabled()


def test_a_dropped_picture_shows_its_grid_and_cost(window, panel, pick, drop, shown, picture, qtbot):
    pick(3)
    drop(picture)
    assert "user\n(<|image_pad|>)And of Japan?" in shown()
    pane, (placed,) = panel.messages.picture, panel.state.encoding.pictures
    assert pane.isVisible() and pane.cost.text() == "391 tokens" and "644 × 476" in pane.facts.text()
    assert pane.view.grab().toImage().pixelColor(2, 2).red() > 200

    view = window.tabs.front.view
    assert panel.state.selection == placed.tokens and view.token_rect(placed.tokens[0])
    assert view.token_rect(placed.tokens[0]) == view.token_rect(placed.tokens[-1])
    qtbot.mouseClick(pane.view, LEFT, pos=QPoint(1, 1))
    assert panel.state.selection == placed.tokens[:1]

    pane.most.selectAll()
    qtbot.keyClicks(pane.most, f"{28 * 28 * 12}\r")
    shown()
    assert pane.cost.text() == "12 tokens"


def test_positions_are_a_column_of_the_table(window, panel, click, drop, shown, picture):
    pytest.importorskip("torch")
    panel.state.open_tokenizer(lambda: small_model("rope", config='{"model_type": "qwen2_vl"}'), "Loading")
    drop(picture)
    click("Positions")
    shown()
    first, last = (panel.state.encoding.pictures[0].tokens[index] for index in (0, -1))
    assert panel.state.encoding.layers[Layer.POSITION][last].tolist() == [first, first + 16, first + 22]
    model = window.tabs.front.table.model()
    assert model.index(last, model.columnCount() - 1).data() == f"{first}, {first + 16}, {first + 22}"


def test_a_url_waits_for_its_button(panel, drop, click, shown, picture, tmp_path):
    with web_server(picture.read_bytes()) as (url, requests):
        (path := tmp_path / "chat.json").write_text(
            json.dumps(said([{"type": "image_url", "image_url": url}]))
        )
        drop(path)
        assert not requests and panel.messages.picture.cost.text() == "Not counted"
        click("Fetch")
        shown()
        assert len(requests) == 1 and panel.messages.picture.cost.text() == "391 tokens"


def test_the_text_comes_back_and_the_chat_is_kept(window, panel, shown, qtbot):
    qtbot.keyClicks(panel.messages.editor, "So. ")
    window.tabs.front.panels.bring_forward("Text")
    assert shown() == window.state.text.source.decode()
    window.tabs.front.panels.bring_forward("Chat")
    assert "So. What" in shown()


def test_a_picture_dropped_on_the_text_goes_to_the_chat(window, panel, drop, shown, picture):
    window.tabs.front.panels.bring_forward("Text")
    drop(picture)
    assert panel.isVisible() and "<|image_pad|>" in shown()
    assert dict(window.tabs.front.details.grid.facts)["Pieces"] == "<|image_pad|> × 391"


def test_a_file_is_read_again_in_another_encoding_at_the_same_record(
    window, panel, drop, click, shown, tmp_path
):
    lines = (json.dumps({"messages": said(word)}, ensure_ascii=False) for word in ("Нет", "Да"))
    (path := tmp_path / "log.jsonl").write_bytes("\n".join(lines).encode("cp866"))
    drop(path)
    click("›")
    assert "Да" not in shown()
    click("Encoding…")
    dialog = window.findChild(QInputDialog)
    dialog.setTextValue("cp866")
    dialog.accept()
    assert "Да" in shown() and panel.stepper.charset.text() == "CP866"
