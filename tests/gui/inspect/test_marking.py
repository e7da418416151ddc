"""The editor, the view, the table and the details show one selection."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QTextCursor

from engine.display import Look
from gui.inspect import table as table_module
from gui.parts import Example
from tests.gui.driving import LEFT, SHIFT, Key
from tests.material import hub_tokenizer

TEXT = "😀 one two two"


@pytest.fixture
def two(show):
    """The index of the first " two" in `TEXT`."""
    return len(show(TEXT)) - 2


def point_in(tab, part, index):
    if part == "view":
        return tab.view.token_rect(index).center()
    if part == "table":
        tab.table.reveal(index)
        return tab.table.visualRect(tab.table.rows.index(index, 1)).center()
    cursor = QTextCursor(tab.editor.document())
    cursor.setPosition(len("😀 one t".encode("utf-16-le")) // 2)
    return tab.editor.cursorRect(cursor).center() + QPoint(2, 0)


def tinted(editor):
    return [selection.cursor.selectedText() for selection in editor.extraSelections()]


@pytest.mark.parametrize("part", ["editor", "view", "table"])
def test_a_click_in_one_marks_the_token_in_all(tab, two, qtbot, part):
    qtbot.mouseClick(getattr(tab, part).viewport(), LEFT, pos=point_in(tab, part, two))
    assert tab.view.marks.selection == tab.table.selection == range(two, two + 1)
    assert tinted(tab.editor) == [" two"]
    assert tab.details.heading.text == "·two"


@pytest.mark.parametrize("part", ["editor", "view", "table"])
def test_hovering_in_one_marks_the_token_in_all(window, tab, two, qtbot, part):
    point = getattr(tab, part).viewport().mapTo(window, point_in(tab, part, two))
    qtbot.mouseMove(window.windowHandle(), point)
    assert tab.view.marks.hover == tab.table.hover == range(two, two + 1)
    assert tinted(tab.editor) == [" two"]
    qtbot.mouseMove(window.windowHandle(), tab.details.mapTo(window, QPoint(5, 5)))
    assert not tab.view.marks.hover


def test_selecting_text_selects_its_tokens(tab, two, qtbot):
    qtbot.keyClick(tab.editor, Key.Key_End)
    for _ in "o two":
        qtbot.keyClick(tab.editor, Key.Key_Left, SHIFT)
    assert tab.table.selection == range(two, two + 2)


def test_the_table_selects_by_keyboard(window, tab, two, qtbot, qtmodeltester):
    qtbot.keyClick(tab.table, Key.Key_End)
    qtbot.keyClick(tab.table, Key.Key_Up, SHIFT)
    assert window.state.selection == range(two, two + 2)
    token_id = window.state.tokenizer.vocabulary.id_of("▁two")
    assert tab.table.rows.cells(two) == [
        str(two),
        str(token_id),
        "▁two",
        "·two",
        "20 74 77 6f",
        "8–12",
        "text",
    ]
    qtmodeltester.check(tab.table.rows)


def test_the_last_row_is_painted_where_it_is_clicked(tab, qtbot):
    qtbot.keyClick(tab.table, Key.Key_End)
    corner = tab.table.visualRect(tab.table.currentIndex()).topLeft()
    assert tab.table.viewport().grab().toImage().pixelColor(corner) == tab.table.palette().highlight().color()


def test_a_table_too_long_for_qt_follows_the_selection(window, tab, show, monkeypatch, qtbot):
    monkeypatch.setattr(table_module, "MOST_ROWS", 20)
    encoding = show("word " * 100)
    qtbot.keyClick(tab.table, Key.Key_End)
    assert tab.table.currentIndex().siblingAtColumn(0).data() == str(len(encoding) - 1)


def test_the_details_of_a_token(window, tab, two, settle):
    window.state.select(range(two, two + 1))
    settle(window.state)
    facts, token = dict(tab.details.grid.facts), window.state.encoding.token(two)
    assert (facts["Id"], facts["Piece"], facts["In this text"]) == (str(token.id), "▁two", "2 times")
    assert float(facts["Score"]) == token.score
    assert tab.details.unfold("Characters").grid.facts[0] == ("·", "U+0020", "SPACE")
    assert facts["Script"] == "Latin"
    window.state.select(range(1))
    facts = dict(tab.details.grid.facts)
    assert (facts["Piece"], facts["Kind"], facts["Role"]) == ("<s>", "special, inserted", "BOS")


def test_the_legend_counts_and_steps(window, tab, show, qtbot, settle):
    encoding, chips = show("a\tb\tc"), tab.pane.counts.chips
    assert [chip.text() for chip in chips.values() if chip.isVisible()] == ["inserted 1", "blank 2"]
    assert tab.pane.counts.sizes.text() == "5 characters · 5 bytes"
    for byte_start in 1, 3, 1:
        qtbot.mouseClick(chips[Look.BLANK], LEFT)
        settle(window.state)
        assert encoding.starts[window.state.selection.start] == byte_start


def test_dropped_text_can_be_stepped_to_and_is_named(window, tab, show, qtbot, settle):
    show("a\u200b b", hub_tokenizer("google-bert/bert-base-uncased"))
    qtbot.mouseClick(tab.pane.counts.chips[Look.DROPPED], LEFT)
    settle(window.state)
    assert (tab.details.heading.text, tinted(tab.editor)) == ("⟨ZWSP⟩·", ["\u200b "])
    assert tab.details.unfold("Characters").grid.facts[0][2] == "ZERO WIDTH SPACE"


def test_tokens_past_the_maximum_length(window, tab, show, qtbot):
    show("a " * 520, hub_tokenizer("google-bert/bert-base-uncased"))
    assert tab.pane.counts.limit.text() == "⚠ 10 over 512"
    qtbot.mouseClick(tab.pane.counts.limit, LEFT)
    assert window.state.selection == range(512, 522)


def test_the_round_trip_shows_where_it_differs(window, tab, show, qtbot):
    qtbot.waitUntil(lambda: tab.round_trip.text() == "Round trip: exact")
    show("one Two", hub_tokenizer("google-bert/bert-base-uncased"))
    qtbot.waitUntil(lambda: "differs" in tab.round_trip.text())
    qtbot.mouseClick(tab.round_trip, LEFT)
    assert window.state.selection == range(2, 3)
    assert "“Two” and decoding gives “two”" in tab.pane.banner.label.text()


def test_finding_by_text_and_by_id(window, tab, two, qtbot, choose, settle):
    bar = tab.pane.find_bar
    choose("Find…")
    qtbot.keyClicks(bar.field, "tw")
    settle(window.state)
    assert (window.state.selection.start, bar.outcome.text()) == (two, "1 of 2")
    qtbot.keyClick(bar.field, Key.Key_Return)
    settle(window.state)
    assert (window.state.selection.start, bar.outcome.text()) == (two + 1, "2 of 2")
    bar.by.setCurrentText("Ids")
    assert "whole numbers" in bar.outcome.text()
    bar.field.clear()
    qtbot.keyClicks(bar.field, str(window.state.encoding.ids[two - 1 : two + 1].tolist()))
    settle(window.state)
    assert window.state.selection == range(two - 1, two + 1)


def test_to_the_vocabulary_and_back(window, tab, two, choose, settle, qtbot):
    window.state.select(range(two + 1, two + 2))
    choose("Show in the Vocabulary")
    settle(window.state)
    assert window.tabs.front.table.current.piece == "▁two"
    choose("Show in the Text")
    settle(window.state)
    assert (window.tabs.front, window.state.selection) == (tab, range(two, two + 1))


def test_an_example_opens_marked_and_can_be_undone(window, tab, two, choose, settle):
    window.tabs.bring_forward("Vocabulary")
    window.state.asked.emit("Inspect", Example(b"red green", range(4, 9)))
    settle(window.state)
    assert tab.details.heading.text == "·green"
    choose("Undo")
    assert window.state.text.source.decode() == TEXT


def test_a_note_stays_underlined_while_typing_goes_on_after_it(tab, show):
    for text in "a </s> b", "a </s> bc":
        encoding = show(text)
        (tokens,) = tab.view.marks.underlined
        assert b"".join(map(encoding.covered, tokens)).strip() == b"</s>"
