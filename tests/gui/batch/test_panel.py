import pytest
from PySide6.QtCore import Qt

from engine.inputs import Text
from gui.batch.grid import PIECES
from tests.gui.driving import Key, click_cell
from tests.material import shared_tokenizer


@pytest.fixture
def panel(window, settle):
    window.state.set_text(Text(b"a\na b c d e f g h"))
    panel = window.tabs.front.panels.bring_forward("Batch")
    settle(window.state)
    panel.tensor.setCurrentText(PIECES)
    return panel


@pytest.fixture
def rows(panel, settle):
    """`rows()` reads the grid, with what is struck out in brackets."""

    def shown(index):
        text, font = index.data(), index.data(Qt.ItemDataRole.FontRole)
        return f"[{text}]" if text and font.strikeOut() else text

    def rows():
        settle(panel.state)
        model = panel.grid.model()
        columns = range(model.columnCount())
        cells = ((shown(model.index(row, column)) for column in columns) for row in range(model.rowCount()))
        return [" ".join(filter(None, row)) for row in cells]

    return rows


def limit(qtbot, panel, length):
    panel.controls.max_length.selectAll()
    qtbot.keyClicks(panel.controls.max_length, str(length))
    qtbot.keyClick(panel.controls.max_length, Key.Key_Return)


def test_rows_are_padded_to_the_longest_and_masked(panel, rows):
    assert rows() == ["<s> ▁a" + " </s>" * 7, "<s> ▁a ▁b ▁c ▁d ▁e ▁f ▁g ▁h"]
    assert "Padding" in panel.grid.model().index(0, 2).data(Qt.ItemDataRole.ToolTipRole)
    panel.controls.pad_side.setCurrentText("Pad on the left")
    panel.tensor.setCurrentText("attention_mask")
    assert rows() == ["0 0 0 0 0 0 0 1 1", "1 1 1 1 1 1 1 1 1"]
    assert "7 padding (39%), on the left" in panel.summary.text()


def test_what_is_cut_off_is_struck_out_on_its_side(qtbot, panel, rows, qtmodeltester):
    limit(qtbot, panel, 3)
    assert rows() == ["<s> ▁a </s>", "<s> ▁a ▁b [▁c] [▁d] [▁e] +3"]
    panel.controls.cut_side.setCurrentText("Cut on the left")
    assert rows()[1] == "+3 [▁d] [▁e] [▁f] <s> ▁g ▁h"
    qtmodeltester.check(panel.grid.model())


def test_a_fixed_length_pads_every_row(qtbot, panel, rows):
    limit(qtbot, panel, 11)
    panel.controls.pad_length.setCurrentText("Pad to the maximum")
    assert [row.count("</s>") for row in rows()] == [9, 2]


def test_typing_changes_the_batch_and_the_text(qtbot, window, panel, rows):
    qtbot.keyClicks(panel.editor, "b\t")
    assert rows()[0].startswith("<s> ▁b")
    assert window.tabs.front.panels.front is panel
    assert window.tabs.front.panels.bring_forward("Text").editor.source.startswith(b"b\ta\n")


def test_pairs_show_their_type_ids(qtbot, panel, rows):
    panel.state.set_text(Text(b"a b\tc"))
    qtbot.keyClick(panel.controls.pairs, Key.Key_Space)
    rows()
    panel.tensor.setCurrentText("token_type_ids")
    assert rows() == ["0 0 0 1"]


def test_the_grid_and_the_view_share_a_selection(qtbot, panel):
    model = panel.grid.model()
    click_cell(qtbot, panel.grid, 1, 2)
    assert panel.state.selection == range(11, 12)
    panel.state.select(range(1, 4))
    assert (panel.grid.currentIndex(), panel.state.selection) == (model.index(0, 1), range(1, 4))


def test_no_text_is_an_empty_batch(panel, rows, qtmodeltester):
    panel.state.set_text(Text(b""))
    assert rows() == []
    qtmodeltester.check(panel.grid.model())


def test_a_file_of_sentences_opens_as_a_batch_in_indictrans(window, drop, load, tmp_path):
    load(shared_tokenizer("indictrans2-en-indic"))
    (path := tmp_path / "sentences.txt").write_bytes(b"Hello.\r\nThis one is longer.\r\n")
    drop(path)
    mask = window.state.encoding.tensors["attention_mask"]
    assert (len(mask), mask[:, 0].tolist(), mask[:, -1].tolist()) == (2, [0, 1], [1, 1])
