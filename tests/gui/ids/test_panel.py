import json

import numpy as np
import pytest

from engine.encoding import Layer
from tests.gui.driving import Key


@pytest.fixture
def panel(window, settle):
    panel = window.tabs.front.panels.bring_forward("Ids")
    settle(window.state)
    return panel


@pytest.fixture
def paste(paste, panel):
    return lambda value: paste(panel.editor, str(value))


@pytest.fixture
def ids(mistral):
    return lambda *pieces: list(map(mistral.vocabulary.id_of, pieces))


def test_pasted_ids_become_tokens_and_text(window, panel, paste, ids):
    hello = ids("<s>", "▁Hello", "▁world")
    paste(f"tensor([{hello}], device='cuda:0')")
    assert window.tabs.front.view.encoding.ids.tolist() == hello
    assert (panel.text.toPlainText(), panel.text.isReadOnly()) == ("<s>Hello world", True)
    assert panel.drift.verdict.text().startswith("No drift")


def test_the_switch_leaves_special_tokens_out_of_the_text_alone(qtbot, panel, paste, ids, settle):
    paste(ids("<s>", "▁Hello", "</s>"))
    qtbot.keyClick(panel.skip_special, Key.Key_Space)
    settle(panel.state)
    assert (panel.text.toPlainText(), len(panel.state.encoding)) == ("Hello", 3)


def test_labels_become_the_overlay_and_useless_ones_are_named(panel, paste):
    paste({"input_ids": [1, 2], "labels": [-100, 2]})
    assert (panel.state.encoding.layers[Layer.LOSS].tolist(), panel.state.notes) == ([0, 1], ())
    paste({"input_ids": [1, 2], "labels": [-100, -100]})
    assert "nothing to learn" in panel.state.notes[0].message


def test_the_menu_steps_through_the_drift(panel, paste, ids, choose):
    paste(ids("▁Hel", "lo", "▁big", "▁Hel", "lo"))
    for action, tokens in (
        ("Next", range(2)),
        ("Next", range(3, 5)),
        ("Next", range(2)),
        ("Previous", range(3, 5)),
    ):
        choose(f"{action} Drift")
        assert panel.state.selection == tokens
    assert "becomes ▁Hello" in panel.drift.verdict.text()


def test_a_refusal_keeps_the_paste_and_shows_no_old_tokens(qtbot, panel, paste, ids):
    paste(ids("▁Hello"))
    with qtbot.waitSignal(panel.state.failed) as failure:
        paste("[1, 2, ..., 9]")
    assert "cut short" in str(failure.args[0])
    assert (panel.editor.source, panel.text.source, panel.state.encoding) == (b"[1, 2, ..., 9]", b"", None)


def test_the_text_and_the_ids_both_survive_a_switch(window, panel, paste, settle):
    panels, text = window.tabs.front.panels, window.state.text
    paste([1, 99999])
    panels.bring_forward("Text")
    settle(window.state)
    assert window.state.encoding.source == text.source
    panels.bring_forward("Ids")
    settle(window.state)
    assert window.state.encoding.ids.tolist() == [1, 99999]


def test_a_dropped_array_opens_here_until_something_is_typed(qtbot, window, drop, tmp_path, settle):
    np.save(path := tmp_path / "ids.npy", [[1, 5], [1, 6]])
    drop(path)
    panel = window.tabs.front.panels.front
    assert window.state.encoding.ids.tolist() == [1, 5, 1, 6]
    assert "ids.npy: 4 ids in 2 rows" in panel.editor.placeholderText()
    qtbot.keyClicks(panel.editor, "7")
    settle(window.state)
    assert window.state.encoding.ids.tolist() == [7]


def test_a_file_of_bare_numbers_is_ids_only_while_the_panel_is_in_front(window, drop, tmp_path):
    (bare := tmp_path / "numbers.txt").write_text("1 2 3")
    (record := tmp_path / "record.json").write_text(json.dumps({"text": "a", "input_ids": [4, 5]}))
    drop(bare)
    assert window.state.encoding.source == b"1 2 3"
    drop(record)
    assert window.state.encoding.ids.tolist() == [4, 5]
    drop(bare)
    assert window.state.encoding.ids.tolist() == [1, 2, 3]
