import csv
import json
import subprocess
import sys
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox

from engine import jobs
from engine.chat import Chat, close_hosts
from gui.corpus import tab as tab_module
from gui.settings import Recipe
from gui.widgets.picker import Picker
from tests.gui.driving import LEFT, Key, click_cell, selected_text
from tests.material import shared
from tests.specimens import specimen

RECORDS = [{"text": "one two three four", "title": "a"}, {"text": "b </s> qzjkvx ☃", "title": "b"}]


@pytest.fixture
def tab(window):
    return window.tabs.bring_forward("Corpus")


@pytest.fixture
def records(tmp_path):
    (path := tmp_path / "records.jsonl").write_text("".join(json.dumps(r) + "\n" for r in RECORDS))
    return path


def column(view, key):
    index = view.rows.table.index_of(key)
    return [row.cells[index] for row in view.rows.rows]


def totals(tab):
    return [chip.total.text() for chip in tab.roster.chips]


def tokens(name, texts, added=0):
    return sum(len(specimen(name).reference(text)) + added for text in texts)


def test_the_empty_tab_invites_a_drop_and_loads_no_charts(tab):
    assert tab.placard.isVisible()
    assert "Drop files" in tab.placard.heading.text()
    script = "import sys, gui.corpus.tab; sys.exit('pyqtgraph' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_choosing_a_tokenizer_for_tamil(tab, window, drop, qtbot, settle):
    drop(shared("texts/udhr"))
    qtbot.mouseClick(tab.roster.add_button, LEFT)
    picker = tab.findChild(Picker)
    qtbot.keyClicks(picker.search, "mistral-tekken")
    qtbot.keyClick(picker.search, Key.Key_Return)
    settle(window.state)
    cost = tab.results.cost
    assert cost.chart.shown.values.shape == (2, 30)

    qtbot.keyClicks(cost.search, "tamil")
    text = shared("texts/udhr/tam.txt").read_bytes().decode()
    expected = [tokens(name, [text], added=1) for name in ("mistral-v3", "mistral-tekken")]
    assert column(cost.view, "tokens") == cost.chart.shown.values.ravel().tolist() == expected
    assert "Tekken" in cost.verdict.text()
    qtbot.mouseClick(cost.narrow_button, LEFT)
    settle(window.state)
    assert totals(tab) == [f"{total:,} tokens" for total in expected]


def test_the_count_follows_the_field_and_the_toolbar(tab, window, drop, records, qtbot, settle):
    drop(records)
    assert totals(tab) == [f"{tokens('mistral-v3', [r['text'] for r in RECORDS], added=1)} tokens"]
    qtbot.keyClick(tab.setup.field, Key.Key_End)
    settle(window.state)
    assert totals(tab) == ["4 tokens"]
    qtbot.mouseClick(tab.roster.keep_button, LEFT)
    window.state.set_options({"add_special": False})
    settle(window.state)
    assert totals(tab) == ["2 tokens", "4 tokens"]
    qtbot.mouseClick(tab.roster.chips[1].remove_button, LEFT)
    settle(window.state)
    assert totals(tab) == ["2 tokens"]


def test_a_click_opens_the_example_with_its_own_tokenizer(tab, window, drop, records, qtbot, settle):
    other = specimen("wordpiece").tokenizer
    drop(records, other.source)
    counted, page = tab.results.counted, tab.results.lists["characters"]
    tab.results.setCurrentWidget(page)
    qtbot.keyClick(tab.results.tokenizer, Key.Key_Down)
    click_cell(qtbot, page.view, column(page.view, "character").index("☃"), 1)
    settle(window.state)
    assert window.tabs.currentIndex() == 0
    assert (window.state.tokenizer.source, selected_text(window.state)) == (other.source, "☃")
    window.tabs.bring_forward("Corpus")
    settle(window.state)
    assert tab.results.counted is counted


@pytest.mark.parametrize(("key", "expected"), [("words", " qzjkvx"), ("special", " </s>")])
def test_enter_opens_an_example(tab, window, drop, records, qtbot, settle, key, expected):
    drop(records)
    tab.results.setCurrentWidget(page := tab.results.lists[key])
    page.view.setCurrentIndex(page.view.rows.index(0, 1))
    qtbot.keyClick(page.view, Key.Key_Return)
    settle(window.state)
    assert (window.state.text.source.decode(), selected_text(window.state)) == (RECORDS[1]["text"], expected)


def test_a_chat_opens_as_a_chat(tab, window, drop, tmp_path, qtbot, settle):
    messages = [{"role": "user", "content": "Say </s> now"}]
    (path := tmp_path / "chats.jsonl").write_text(json.dumps({"messages": messages}))
    try:
        drop(path)
        tab.results.setCurrentWidget(page := tab.results.lists["special"])
        click_cell(qtbot, page.view, 0, 1)
        settle(window.state)
    finally:
        close_hosts()
    assert isinstance(window.state.input, Chat)
    assert list(window.state.input.conversation.messages) == messages
    assert len(window.state.encoding) == tab.results.counted.report.tallies[0].total.tokens


def test_a_context_length_shows_the_records_that_it_cuts(tab, window, drop, records, qtbot, settle):
    drop(records)
    tab.results.setCurrentWidget(page := tab.results.lengths)
    assert (page.cut.rows.rows, page.chart.shown.context) == ([], None)
    page.context.selectAll()
    qtbot.keyClicks(page.context, "3")
    assert (column(page.cut, "line"), column(page.percentiles, "records_cut")) == ([2, 1], [2])
    click_cell(qtbot, page.cut, 1, 1)
    settle(window.state)
    assert selected_text(window.state) == " three four"


def test_problems_are_announced_and_listed(tab, drop, records, qtbot):
    records.write_text(records.read_text() + "<b>oops\n")
    drop(records)
    assert "records.jsonl, line 3" in tab.banner.label.text()
    qtbot.mouseClick(tab.banner.buttons["List the Problems"], LEFT)
    assert column(tab.results.page.view, "line") == [3]


def test_an_empty_folder_says_so(tab, drop, tmp_path):
    (folder := tmp_path / "empty").mkdir()
    drop(folder)
    assert tab.placard.isVisible()
    assert "no files" in tab.placard.detail.text()


def test_progress_and_cancel(tab, window, drop, records, qtbot, settle, monkeypatch):
    def endless(*_):
        while not Event().wait(0.01):
            jobs.report(1, 4)

    drop(records)
    with monkeypatch.context() as patch:
        patch.setattr(tab_module, "count", endless)
        tab.count()
        qtbot.waitUntil(lambda: "25%, about" in tab.placard.detail.text())
        assert (tab.results.isVisible(), tab.offer()) == (False, None)
        qtbot.mouseClick(tab.placard.cancel_button, LEFT)
    assert "cancelled" in tab.placard.heading.text()
    qtbot.mouseClick(tab.placard.again_button, LEFT)
    settle(window.state)
    assert tab.results.isVisible()


def test_exporting_a_table_and_a_chart(tab, drop, records, export, tmp_path):
    drop(records)
    for name in "cost.csv", "cost.json", "cost.png":
        export(tmp_path / name)
    (row,) = csv.DictReader((tmp_path / "cost.csv").read_text("utf-8-sig").splitlines())
    assert int(row["records"]) == json.loads((tmp_path / "cost.json").read_text())[0]["records"] == 2
    picture = QImage(str(tmp_path / "cost.png"))
    assert picture.size() == tab.results.cost.chart.size() * 2
    assert picture.pixelColor(picture.width() // 2, picture.height() // 2).name() == "#2563eb"


def test_every_page_is_a_sound_model_with_named_controls(tab, drop, records, qtmodeltester):
    drop(records)
    for index in range(tab.results.count()):
        tab.results.setCurrentIndex(index)
        for view in tab.results.page.views:
            qtmodeltester.check(view.rows)
            for section in range(view.rows.columnCount()):
                view.sortByColumn(section, Qt.SortOrder.DescendingOrder)
    view = tab.results.lists["tokens"].view
    view.sortByColumn(view.rows.table.index_of("id"), Qt.SortOrder.AscendingOrder)
    assert column(view, "id") == sorted(column(view, "id"))
    controls = [
        *tab.findChildren(QComboBox),
        *(v for v in tab.findChildren(QAbstractItemView) if hasattr(v, "rows")),
    ]
    assert all(control.accessibleName() for control in controls)
    buttons = (button for button in tab.findChildren(QAbstractButton) if button.isVisible())
    assert all(button.accessibleName() or button.text() for button in buttons)


def test_added_tokenizers_come_back_at_the_next_launch(window, tab, make_window, settle):
    tab.roster.add(Recipe("mistral-v3", options={"add_special": False}))
    settle(window.state)
    window.close()
    again = make_window().tabs.bring_forward("Corpus")
    settle(again.state)
    assert [tokenizer.settings["add_special"] for tokenizer in again.roster.tokenizers] == [False]
