import pytest
from PySide6.QtCore import QPoint, Qt

from engine.inputs import Text
from engine.lexicon import Field, SearchBy
from gui.vocabulary.model import FIELDS
from tests.chats import small_model
from tests.gui.driving import LEFT, Key
from tests.material import shared_tokenizer


@pytest.fixture
def tab(window, settle):
    window.state.set_text(Text(b"one cat, two cats, a cat"))
    tab = window.tabs.bring_forward("Vocabulary")
    settle(window.state)
    return tab


@pytest.fixture
def column(tab, settle):
    def column(field, count=50):
        settle(tab.state)
        rows = range(min(count, tab.model.rowCount()))
        return [tab.model.index(row, FIELDS.index(field)).data() for row in rows]

    return column


def test_a_row_has_every_column(qtbot, tab, column, mistral, qtmodeltester):
    assert tab.model.rowCount() == len(mistral.vocabulary)
    tab.filters.by.setCurrentText(SearchBy.REGEX.value)
    qtbot.keyClicks(tab.filters.search, "^ cat$")
    cells = [column(field) for field in FIELDS if field not in (Field.ID, Field.SCORE)]
    assert cells == [["▁cat"], ["·cat"], ["20 63 61 74"], ["text"], [""], ["Latin"], ["4"], ["2"]]
    qtmodeltester.check(tab.model)


def test_a_range_of_ids_and_the_filters_narrow_the_table(qtbot, tab, column):
    qtbot.keyClicks(tab.filters.search, "1-2")
    assert column(Field.ROLE) == ["BOS", "EOS"]
    tab.filters.search.clear()
    tab.filters.script.setCurrentText("Tamil")
    assert all("\u0b80" <= piece[-1] <= "\u0bff" for piece in column(Field.PIECE))
    assert tab.model.rowCount()
    tab.filters.kind.setCurrentText("special")
    assert (column(Field.ID), "No token fits" in tab.table.placeholder) == ([], True)


def test_a_half_typed_pattern_is_explained_in_place(qtbot, tab, column):
    tab.filters.by.setCurrentText(SearchBy.REGEX.value)
    with qtbot.assertNotEmitted(tab.state.failed):
        qtbot.keyClicks(tab.filters.search, "(a")
        assert column(Field.ID) == []
    assert "not valid" in tab.remark.text()


def test_a_click_on_a_heading_sorts_and_the_counts_follow_the_text(qtbot, tab, column):
    header = tab.table.horizontalHeader()
    point = QPoint(header.sectionViewportPosition(FIELDS.index(Field.COUNT)) + 20, 5)
    while header.sortIndicatorOrder() is Qt.SortOrder.AscendingOrder:
        qtbot.mouseClick(header.viewport(), LEFT, pos=point)
    assert column(Field.COUNT, 3) == ["2", "2", "1"]
    tab.state.set_text(Text(b"dog dog dog"))
    assert (column(Field.PIECE, 1), column(Field.COUNT, 1)) == (["▁dog"], ["3"])


def test_a_token_leads_to_its_row_and_the_row_back_to_its_places(qtbot, window, tab, choose, settle):
    qtbot.keyClicks(tab.filters.search, "something else")
    inspect = window.tabs.bring_forward("Inspect")
    window.state.select(range(2, 3))
    choose("Show in the Vocabulary")
    settle(window.state)
    assert (window.tabs.front, tab.table.current.piece) == (tab, "▁cat")
    window.state.select(range(0))
    qtbot.keyClick(tab.table, Key.Key_Return)
    settle(window.state)
    assert (window.tabs.front, window.state.selection) == (inspect, range(2, 3))


def test_a_line_of_the_summary_leads_to_its_tokens(qtbot, tab, column):
    tree = tab.summary.tree
    (item,) = tree.findItems("unknown", Qt.MatchFlag.MatchRecursive | Qt.MatchFlag.MatchExactly)
    qtbot.mouseClick(tree.viewport(), LEFT, pos=tree.visualItemRect(item).center())
    assert (column(Field.PIECE), tab.summary.size_label.text()) == (["<unk>"], "32,768 tokens")


def test_it_follows_the_mode_of_indictrans(tab, settle):
    tokenizer = shared_tokenizer("indictrans2-en-indic")
    tab.state.open_tokenizer(lambda: tokenizer, "Loading")
    for mode, name in ("source", "dict.SRC.json"), ("target", "dict.TGT.json"):
        settle(tab.state)
        tab.state.set_options({"mode": mode})
        settle(tab.state)
        assert tab.model.rowCount() == max(tokenizer.files.json(name).values()) + 1


def test_the_last_tokenizers_rows_are_neither_shown_nor_exported(window, tab, load, settle):
    window.tabs.bring_forward("Inspect")
    load(other := small_model())
    window.tabs.bring_forward("Vocabulary")
    assert (tab.model.rowCount(), tab.summary.tree.topLevelItemCount(), tab.offer()) == (0, 0, None)
    settle(tab.state)
    assert tab.model.rowCount() == len(other.vocabulary)
