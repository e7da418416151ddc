from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication

from engine.inputs import Text
from gui.widgets.editor import TrueTextEdit
from tests.gui.driving import CONTROL, SHIFT, Key

FRAGILE = "\ufeffa\r\nb\xa0c\rd\u2028e\u2029f\0g\ufffc\ufdd0😀␍"
LONG = "".join(f"{number} é😀\r\n" for number in range(20_000)).encode()
ONE_LINE = LONG.replace(b"\r\n", b" ")


@pytest.fixture
def editor(qtbot):
    qtbot.addWidget(editor := TrueTextEdit("Text"))
    editor.resize(500, 150)
    with qtbot.waitExposed(editor):
        editor.show()
    yield editor
    QApplication.clipboard().clear()


def compose(editor, preedit, commit=""):
    event = QInputMethodEvent(preedit, [])
    event.setCommitString(commit)
    QApplication.sendEvent(editor, event)


def test_typing_leaves_what_qt_would_tidy(editor, qtbot):
    editor.set_source(FRAGILE.encode())
    qtbot.keyClicks(editor, "x")
    qtbot.keyClick(editor, Key.Key_End, CONTROL)
    qtbot.keyClicks(editor, "\ty")
    qtbot.keyClick(editor, Key.Key_Return, SHIFT)
    assert editor.source.decode() == f"x{FRAGILE}\ty\n"


def test_cut_and_paste_keep_the_true_text(editor, qtbot):
    editor.set_source(FRAGILE[1:].encode())
    for key in Key.Key_A, Key.Key_X, Key.Key_V, Key.Key_V:
        qtbot.keyClick(editor, key, CONTROL)
    assert editor.source.decode() == 2 * FRAGILE[1:]


@pytest.mark.parametrize("selected", [0, 1])
def test_an_input_method_changes_only_its_own_place(editor, selected):
    editor.set_source(b"a\rb\rc")
    editor.select_bytes(2, 2 + selected)
    compose(editor, "ni")
    compose(editor, "", "你")
    assert editor.source.decode() == "a\r你" + "b\rc"[selected:]


def test_keys_outside_ascii_are_typed(editor):
    for character in "é\xa0😀":
        QApplication.sendEvent(
            editor, QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, character)
        )
    assert editor.source.decode() == "é\xa0😀"


def test_a_lone_surrogate_is_refused(editor, qtbot):
    QApplication.clipboard().setText("a\ud83db")
    with qtbot.waitSignal(editor.refused) as refusal:
        editor.paste()
    assert "lone surrogate" in str(refusal.args[0])
    assert editor.source == b""


@pytest.mark.parametrize(
    "text", ["\ufeffab", "\ufeff\ufeffab", "\ufffeab", "😀" * 20_000], ids=["mark", "two", "swapped", "long"]
)
def test_what_qt_takes_for_a_byte_order_mark_or_half_a_character_is_kept(editor, qtbot, text):
    editor.set_source(text.encode())
    editor.selectAll()
    editor.cut()
    editor.paste()
    qtbot.keyClicks(editor, "x")
    qtbot.keyClick(editor, Qt.Key.Key_Left)
    qtbot.keyClick(editor, Qt.Key.Key_Backspace)
    assert editor.source.decode() == f"{text[:-1]}x"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    padding=st.sampled_from([0, 4000]),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.floats(0, 1), st.sampled_from(["x", "😀", "\b", "\r\n"])), max_size=6
    ),
)
def test_edits_equal_those_of_a_string_and_undo_to_the_start(editor, qtbot, padding, edits):
    start = expected = "é\r\n" * padding + FRAGILE + "😀 " * padding
    editor.set_source(start.encode())
    for *shares, typed in edits:
        places = [round(share * len(expected)) for share in shares]
        editor.select_bytes(*(len(expected[:place].encode()) for place in places))
        first, stop = sorted(places)
        if typed == "\b":
            qtbot.keyClick(editor, Key.Key_Backspace)
            first, typed = max(0, first - (first == stop)), ""
        elif typed == "\r\n":
            editor.insert_source(typed.encode())
        elif expected[first:stop] != typed:
            compose(editor, "", typed)
        expected = expected[:first] + typed + expected[stop:]
        assert editor.source.decode() == expected
    while editor.history.can_undo:
        editor.undo()
    assert editor.source.decode() == start
    while editor.history.can_redo:
        editor.redo()
    assert editor.source.decode() == expected


def test_a_line_of_typing_is_one_step(editor, qtbot):
    editor.set_source(b"abc")
    editor.select_bytes(3, 3)
    qtbot.keyClicks(editor, "d\b\bxy\rz")
    editor.undo()
    assert editor.source == b"abxy\n"
    editor.undo()
    assert (editor.source, editor.history.can_undo) == (b"abc", False)


@pytest.mark.parametrize("source", [LONG, ONE_LINE], ids=["lines", "one line"])
def test_scrolling_goes_on_past_the_excerpt_and_back(editor, qtbot, source):
    editor.set_source(source)
    bar, tops = editor.verticalScrollBar(), [0]
    while tops[-1] < 15_000:
        bar.setValue(bar.value() + 5)
        QApplication.processEvents()
        tops.append(editor.visible_bytes.start)
        assert 0 < tops[-1] - tops[-2] < 1000
    while tops[-1]:
        bar.setValue(bar.value() - 5)
        QApplication.processEvents()
        tops.append(editor.visible_bytes.start)
        assert 0 < tops[-2] - tops[-1] < 1000
    assert editor.document().characterCount() < 10_000


def test_a_selection_reaches_across_excerpts(editor, qtbot):
    editor.set_source(LONG)
    qtbot.keyClick(editor, Key.Key_Right)
    qtbot.keyClick(editor, Key.Key_End, CONTROL | SHIFT)
    assert editor.visible_bytes.stop == len(LONG)
    qtbot.keyClick(editor, Key.Key_Left, SHIFT)
    qtbot.keyClick(editor, Key.Key_C, CONTROL)
    assert QApplication.clipboard().text().encode() == LONG[1:-1]
    qtbot.keyClicks(editor, "!")
    assert editor.source == b"0!\n"
    qtbot.waitUntil(lambda: editor.toPlainText() == "0!\n")


def test_typing_after_scrolling_away_goes_to_the_caret(editor, qtbot):
    editor.set_source(LONG)
    editor.reveal(len(LONG) // 2)
    qtbot.keyClicks(editor, "x")
    assert editor.source == b"x" + LONG
    assert editor.visible_bytes.start == 0


def test_large_files_are_read_only_and_undo_passes_over_them(editor, qtbot):
    qtbot.keyClicks(editor, "mine")
    for name in "one", "two":
        editor.open_text(large := Text(LONG * 5, Path(name)))
    qtbot.keyClicks(editor, "x")
    editor.insert_source(b"x")
    assert editor.history.text is large
    qtbot.keyClick(editor, Key.Key_Z, CONTROL)
    assert (editor.history.text, editor.isReadOnly()) == (Text(b"mine"), False)
    editor.redo()
    assert (editor.history.text, editor.isReadOnly()) == (large, True)
