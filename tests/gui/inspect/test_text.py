"""Typing, opening, copying and pasting in the real window."""

import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from engine.batch import Batch
from gui import registry
from gui.theme import theme_of
from gui.widgets.tokens import Mode
from tests.gui.driving import CONTROL, SHIFT, Key
from tests.material import shared, shared_tokenizer


@pytest.fixture
def press(window, qtbot, settle):
    def press(key, modifiers=Qt.KeyboardModifier.NoModifier):
        qtbot.keyClick(window.windowHandle(), key, modifiers)
        settle(window.state)

    return press


def labels(view):
    return [box.cell.label for row, _ in view.screen_rows() for box in row.boxes]


def test_tokens_follow_typing(window, tab, press, mistral, qtbot):
    press(Key.Key_A, CONTROL)
    qtbot.keyClicks(tab.editor, "Hello world")
    qtbot.waitUntil(lambda: labels(tab.view) == ["<s>", "Hello", "·world"])
    assert tab.pane.counts.tokens.text() == "3 tokens"


def test_the_view_follows_the_caret_in_a_long_text(tab, show, press):
    show("word\n" * 5000)
    press(Key.Key_End, CONTROL)
    press("x")
    assert labels(tab.view)[-1] == "x"


def test_a_dropped_crlf_file_keeps_its_returns_and_undo_brings_the_typing_back(
    window, tab, drop, press, tmp_path
):
    press("x")
    typed = window.state.text
    (path := tmp_path / "notes.txt").write_bytes(content := "a\r\nb\xa0c\r\n".encode())
    drop(path, on=tab.editor)
    press("y")
    assert window.state.encoding.source == b"y" + content
    assert "⟨CR⟩" in labels(tab.view)
    press(Key.Key_Z, CONTROL)
    press(Key.Key_Z, CONTROL)
    assert window.state.text == typed
    assert path.read_bytes() == content


def test_a_large_file_is_read_only_until_a_new_text(window, tab, drop, press):
    drop(shared("texts/middlemarch.txt"))
    text = window.state.text
    press("x")
    assert window.state.text is text
    assert tab.panels.front.remark.isVisible()
    window.state.select(range(len(window.state.encoding))[-1:])
    assert tab.editor.visible_bytes.stop == len(text.source)
    assert tab.view.visible_tokens.stop == len(window.state.encoding)
    press(Key.Key_N, CONTROL)
    press("x")
    assert window.state.encoding.source == b"x"


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("Copy", " two\n"),
        ("Copy as Pieces", '["▁two", "<0x0A>"]'),
        ("Copy as a JSON String", r'" two\n"'),
        ("Copy as a Python String", r"' two\n'"),
    ],
)
def test_copying_a_selection(window, tab, show, choose, settle, item, expected):
    show("one two\nthree")
    tab.view.setFocus()
    window.state.select(range(2, 4))
    choose(item)
    settle(window.state)
    assert QApplication.clipboard().text() == expected


def test_with_no_selection_all_ids_are_copied(window, tab, press):
    press(Key.Key_C, CONTROL | SHIFT)
    assert json.loads(QApplication.clipboard().text()) == window.state.encoding.ids.tolist()


@pytest.mark.parametrize("part", ["editor", "view", "table"])
def test_select_all_and_copy(window, tab, press, part):
    getattr(tab, part).setFocus()
    press(Key.Key_A, CONTROL)
    press(Key.Key_C, CONTROL)
    assert len(window.state.selection) == len(window.state.encoding)
    assert QApplication.clipboard().text().encode() == window.state.text.source


def test_pasting_a_prompt_from_a_log(window, tab, press):
    QApplication.clipboard().setText(r"'<s>\r\n caf\xe9'")
    press(Key.Key_A, CONTROL)
    press(Key.Key_V, CONTROL | SHIFT)
    assert window.state.encoding.source.decode() == "<s>\r\n café"
    QApplication.clipboard().setText("'a' + 'b'")
    press(Key.Key_V, CONTROL | SHIFT)
    assert "not one JSON or Python string" in window.alerts.banner.label.text()


def test_mode_and_zoom_are_restored(window, tab, press, make_window):
    press(Key.Key_3, Qt.KeyboardModifier.AltModifier)
    assert "▁split" in labels(tab.view)
    size, point = tab.editor.font().pointSizeF(), QPointF(tab.view.mapTo(window, QPoint(50, 50)))
    press(Key.Key_Equal, CONTROL)
    turn = QPoint(), QPoint(0, 120), Qt.MouseButton.NoButton, CONTROL, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(tab, QWheelEvent(point, point, *turn))
    window.close()
    restored = make_window().tabs.front
    assert (restored.view.mode, restored.view.zoom) == (Mode.PIECES, 1.25)
    assert restored.editor.font().pointSizeF() == pytest.approx(size * 1.25)


def test_dark_colours_can_be_chosen(tab, choose):
    light = theme_of(tab.view.palette())
    choose("Dark")
    QApplication.processEvents()
    dark = theme_of(tab.view.palette())
    choose("Follow the System's Colours")
    QApplication.processEvents()
    assert dark is not light is theme_of(tab.view.palette())


def test_f6_goes_round_the_panes(tab, press):
    for pane in tab.view, tab.table, tab.details, tab.editor:
        press(Key.Key_F6)
        assert pane.hasFocus()


def test_all_that_takes_the_focus_has_a_name(tab):
    tab.pane.find_bar.open()
    for widget in tab.findChildren(QWidget):
        if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), widget


@pytest.mark.parametrize("title", list(registry.INPUT_PANELS)[1:])
def test_the_text_is_still_there_after_another_input(window, tab, settle, title):
    text = window.state.text
    tab.panels.bring_forward(title)
    assert window.state.input is not text
    tab.panels.bring_forward("Text")
    settle(window.state)
    assert window.state.encoding.source == text.source


def test_glm_blanks_have_the_width_of_what_they_replace(tab, show):
    encoding = show("a\n        b\tc", shared_tokenizer("chatglm-6b"))
    cells = [box.cell for row, _ in tab.view.screen_rows() for box in row.boxes]
    by_piece = {encoding.token(cell.tokens.start).piece: cell.label for cell in cells}
    assert [by_piece[piece] for piece in ("<n>", "<|blank_8|>", "<|tab|>")] == ["↵", "·" * 8, "→"]


def test_indictrans_switches_sides_and_keeps_the_users_script(window, tab, show, press, settle):
    tokenizer = shared_tokenizer("indictrans2-en-indic").with_options(tgt_lang="tam_Taml")
    show("Hello", tokenizer)
    assert labels(tab.view)[:2] == ["eng_Latn", "tam_Taml"]
    press(Key.Key_M, CONTROL | SHIFT)
    encoding = show("வணக்கம்")
    assert window.state.tokenizer.settings["mode"] == "target"
    assert "".join(labels(tab.view)[:-1]) == "வணக்கம்"
    assert encoding.token(0).piece.startswith("▁व")


def test_a_claimed_file_reaches_its_panel_from_any_tab(window, tab, drop, tmp_path):
    np.save(path := tmp_path / "ids.npy", [1, -100, 10**6])
    window.tabs.bring_forward("Vocabulary")
    drop(path)
    assert tab.view.isVisible()
    assert labels(tab.view) == ["<s>", "ignored", "invalid"]


def test_a_file_of_lines_is_a_batch_for_a_model_of_sentences(window, tab, drop, tmp_path):
    (path := tmp_path / "lines.txt").write_text("One.\nAnd two.\n")
    drop(shared("tokenizers/indictrans2-en-indic"), path)
    assert window.state.encoding.shape[0] == 2


def test_an_error_in_the_input_stands_beneath_it_until_it_is_mended(window, tab, show, settle):
    window.state.set_input(Batch(b"no tab", pairs=True))
    settle(window.state)
    assert "Line 1 has no tab" in tab.pane.banner.label.text()
    assert window.alerts.banner.isHidden()
    show("fine")
    assert tab.pane.banner.isHidden()
