import json
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from engine import jobs
from engine.check import CHECKS, Status
from engine.inputs import Text
from tests.gui.driving import LEFT, Key, click_cell, selected_text
from tests.material import shared
from tests.models import TEMPLATE, edit, write_model


@pytest.fixture
def broken(tmp_path):
    folder = write_model(tmp_path / "model")
    edit(folder / "generation_config.json", eos_token_id=1)
    edit(folder / "tokenizer_config.json", chat_template="{{ bos_token }}" + TEMPLATE)
    return folder / "tokenizer.json"


@pytest.fixture
def tab(window, drop, broken, settle):
    drop(broken)
    tab = window.tabs.bring_forward("Check")
    settle(window.state)
    return tab


def click_check(qtbot, tab, name):
    click_cell(qtbot, tab.list, [check.name for check in CHECKS].index(name))


def test_the_failure_is_shown_first_with_its_remedy(tab, qtmodeltester):
    qtmodeltester.check(tab.model, force_py=True)
    assert tab.verdict.text().startswith("1 fails, 2 warn")
    assert tab.list.currentIndex().siblingAtColumn(1).data() == "Fails"
    labels = tab.details.findChildren(QLabel)
    assert "Set eos_token_id in generation_config.json to [1, 4]." in [label.text() for label in labels]
    assert all(label.textFormat() is Qt.TextFormat.PlainText for label in labels if label.text())


def test_an_example_opens_in_inspect_with_its_options_and_the_report_stays(
    window, tab, choose, qtbot, settle
):
    state, report, own = window.state, tab.report, window.state.text.source
    qtbot.mouseClick(tab.details.cards[0].buttons["Open in Inspect"], LEFT)
    settle(state)
    assert window.tabs.front is not tab
    assert (selected_text(state), state.encoding.ids[:2].tolist()) == ("<|end|>", [0, 3])
    choose("Undo")
    assert state.text.source == own
    window.tabs.bring_forward("Check")
    assert tab.report is report


def test_the_keyboard_finds_a_doubled_bos(window, tab, qtbot, settle):
    qtbot.keyClick(tab.list, Key.Key_Down)
    qtbot.keyClick(tab.list, Key.Key_Return)
    settle(window.state)
    assert window.state.encoding.ids[:2].tolist() == [0, 0]


def test_readings_that_disagree_open_in_compare(window, tab, drop, qtbot, settle):
    drop(shared("tokenizers/llama2"))
    click_check(qtbot, tab, "readings")
    qtbot.mouseClick(tab.details.cards[0].buttons["Compare"], LEFT)
    settle(window.state)
    assert window.tabs.tabText(window.tabs.currentIndex()) == "Compare"
    assert window.state.text.source == b" Hello"


def test_a_hidden_tab_forgets_a_stale_report_and_does_no_work(window, tab, settle):
    window.tabs.bring_forward("Inspect")
    window.state.set_text(Text(b"new"))
    assert not (tab.report or tab.model.results or window.state.workers.busy("check"))
    window.tabs.bring_forward("Check")
    settle(window.state)
    assert tab.report.text_bytes == 3


def test_a_cancelled_run_can_be_started_again(window, tab, qtbot, settle, monkeypatch):
    def stall(_):
        while not Event().wait(0.005):
            jobs.checkpoint()

    with monkeypatch.context() as patch:
        patch.setitem(CHECKS, list(CHECKS)[1], stall)
        window.state.set_text(Text(b"new"))
        progress = window.status_bar.progress
        qtbot.waitUntil(lambda: len(tab.model.results) == 1 and progress.isVisible(), timeout=30_000)
        qtbot.mouseClick(progress.cancel_button, LEFT)
    assert (tab.verdict.text(), tab.report) == ("Stopped", None)
    qtbot.mouseClick(tab.again, LEFT)
    settle(window.state)
    assert tab.report.status is Status.FAIL and tab.again.isHidden()


def test_the_report_is_exported_by_the_ending_of_its_name(tab, export, tmp_path):
    markdown = export(tmp_path / "check.md").read_text(encoding="utf-8")
    assert "## Fails: The end of a turn stops generation" in markdown
    assert json.loads(export(tmp_path / "check.json").read_bytes())["status"] == "fail"


def test_without_a_tokenizer_the_tab_says_what_to_do(make_window):
    tab = make_window().tabs.bring_forward("Check")
    assert "Choose one in the toolbar" in tab.details.accessibleDescription()
