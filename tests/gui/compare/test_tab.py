import json
import random
import shutil
import sys

import pytest
from PySide6.QtWidgets import QApplication

from engine import InspectorError
from engine.chat import SAMPLE, Chat
from engine.export.formats import Format
from engine.inputs import Text
from gui.settings import Recipe
from tests.chats import small_model
from tests.gguf_files import sentencepiece_keys, write_gguf
from tests.gui.driving import CONTROL, LEFT, SHIFT, Key, showing
from tests.material import shared_tokenizer

LONG = b"".join(
    b"Line %d of a text that goes on%b\n" % (n, b" </s>" * (n % 1000 == 999)) for n in range(3000)
)


@pytest.fixture
def show(window, settle):
    """`show(text, *sides)` gives the tab, once it has compared them."""

    def show(text, *sides):
        window.state.set_text(Text(text))
        window.state.asked.emit("Compare", sides)
        settle(window.state)
        return window.tabs.front

    return show


def numbers(row):
    return [label.text() for label in row.numbers]


def current_on_screen(view):
    return [
        rect
        for stack, rect in view.screen_stacks()
        if view.current in stack.differences and view.viewport().rect().contains(rect)
    ]


def test_with_one_side_the_tab_invites_another(show):
    tab = show(b"Hello world")
    assert "Add a second side" in tab.tokens.view.placeholder
    assert numbers(tab.sides.rows[0]) == ["3", "3.67", "0", "0", "0", "exact"]


def test_the_toolbar_adds_a_side_through_the_picker(window, qtbot, choose, settle):
    choose("Compare With…")
    qtbot.keyClicks(showing(window).search, "mistral-v3")
    qtbot.keyClick(showing(window).search, Key.Key_Return)
    settle(window.state)
    assert window.tabs.front.tokens.verdict.text() == "Identical"


def test_each_side_has_its_own_options(show, mistral, qtbot, settle):
    tab = show(b"Hello", mistral)
    row = tab.sides.rows[1]
    qtbot.mouseClick(row.unfold, LEFT)
    qtbot.keyClick(row.options.controls["add_special"].widget, Key.Key_Space)
    settle(tab.state)
    assert (tab.tokens.verdict.text(), tab.tokens.cause.text()) == (
        "1 difference",
        "A adds “<s>”, and B does not.",
    )
    assert tab.state.tokenizer.settings["add_special"]
    assert "Add BOS/EOS: off" in row.maker.text()


def test_stepping_brings_each_difference_on_screen_and_wraps_around(show, mistral, window, qtbot):
    tab = show(LONG, mistral.with_options(parse_special=True))
    view, count = tab.tokens.view, len(tab.tokens.found)
    assert count >= 3
    for number in [*range(count), 0]:
        assert (view.current, tab.tokens.remark.text()) == (number, f"{number + 1} of {count}")
        assert current_on_screen(view)
        qtbot.keyClick(window, Key.Key_F3)
    qtbot.keyClick(window, Key.Key_F3, SHIFT)
    qtbot.keyClick(view, Key.Key_Left)
    assert view.current == count - 1


def test_the_sides_scroll_together_and_back_to_the_same_rows(show, qtbot):
    view = show(LONG, small_model()).tokens.view

    def screen():
        return [([row.start.byte_offset for row in band.rows], y) for band, y in view.screen_bands()]

    view.verticalScrollBar().setValue(view.verticalScrollBar().maximum() // 2)
    before = screen()
    assert all(one == other > len(LONG) // 3 for (one, other), _ in before)
    for key in [Key.Key_PageDown] * 9 + [Key.Key_PageUp] * 9:
        qtbot.keyClick(view, key)
    assert screen() == before
    qtbot.keyClick(view, Key.Key_End)
    assert [row.stop.byte_offset for row in list(view.screen_bands())[-1][0].rows] == [len(LONG)] * 2
    qtbot.keyClick(view, Key.Key_Home)
    assert screen()[0][0] == [0, 0]


def test_a_click_picks_a_difference_and_enter_inspects_it(show, mistral, window, qtbot, settle):
    view = show(b"Hello </s> and </s>", mistral.with_options(parse_special=True)).tokens.view
    stack, rect = [(stack, rect) for stack, rect in view.screen_stacks() if stack.differences][-1]
    qtbot.mouseClick(view.viewport(), LEFT, pos=rect.center())
    settle(window.state)
    qtbot.keyClick(view, Key.Key_C, CONTROL)
    assert "reads it as ordinary text" in QApplication.clipboard().text()
    QApplication.clipboard().clear()
    qtbot.keyClick(view, Key.Key_Return)
    assert (window.tabs.currentIndex(), window.state.selection) == (0, stack.tokens(0))


def test_typing_in_the_tab_compares_again(show, mistral, qtbot, settle):
    tab = show(b"", mistral.with_options(parse_special=True))
    assert tab.tokens.verdict.text() == "Identical"
    qtbot.keyClicks(tab.tokens.subject.editor, "</s>")
    settle(tab.state)
    assert (tab.state.text.source, tab.tokens.verdict.text()) == (b"</s>", "1 difference")


def test_nothing_is_compared_or_kept_while_another_tab_is_in_front(show, mistral, window, settle):
    tab = show(b"Hello", mistral)
    window.tabs.setCurrentIndex(0)
    window.state.set_text(Text(b"Another text"))
    settle(window.state)
    assert tab.session.result is None
    window.tabs.bring_forward("Compare")
    settle(window.state)
    assert (
        {each.source for each in tab.tokens.found.encodings}
        == {tab.tokens.subject.editor.source}
        == {b"Another text"}
    )


def test_pasted_ids_show_a_doubled_bos(show, window, qtbot, settle, mistral):
    tab = show(b"Hello")
    qtbot.mouseClick(tab.add_ids, LEFT)
    question = showing(window)
    qtbot.keyClicks(question.editor, "[1, ...]")
    qtbot.mouseClick(question.submit, LEFT)
    settle(window.state)
    assert "..." in question.outcome.text()
    question.editor.selectAll()
    qtbot.keyClicks(question.editor, f"tensor([[1, 1, {mistral.vocabulary.id_of('▁Hello')}]])")
    qtbot.mouseClick(question.submit, LEFT)
    settle(window.state)
    assert tab.tokens.cause.text() == "B has “<s>” where A has no token."


def test_my_environment_is_a_side_labelled_with_its_versions(window, choose, qtbot, settle):
    choose("Does My Environment Agree?")
    question = showing(window)
    qtbot.keyClicks(question.path, "nowhere\r")
    settle(window.state)
    assert "not a Python interpreter" in question.outcome.text()
    question.path.setText(sys.prefix)
    qtbot.keyClick(question.path, Key.Key_Return)
    settle(window.state)
    tab = window.tabs.front
    assert tab.tokens.verdict.text() == "Identical"
    assert f"Python {sys.version.split()[0]}" in tab.sides.rows[1].maker.text()


def test_dropping_a_gguf_and_its_original_compares_the_two(show, drop, mistral, tmp_path, qtbot, settle):
    model = shutil.copy(mistral.files.folder / mistral.files.chosen, tmp_path / "tokenizer.model")
    keys = sentencepiece_keys(model.read_bytes(), bos_token_id=1, add_space_prefix=False)
    (tmp_path / "text.txt").write_text("Hello")
    tab = show(b"")
    drop(model, write_gguf(tmp_path / "model.gguf", keys), tmp_path / "text.txt")
    assert [slot.tokenizer.files.chosen for slot in tab.session.slots] == ["tokenizer.model", "model.gguf"]
    assert tab.tokens.verdict.text() == "1 difference"
    tab.pages.setCurrentWidget(tab.changes)
    settle(tab.state)
    assert "Space before the text\nyes\nno" in tab.changes.page.toPlainText()


def test_a_side_that_fails_says_why_and_the_others_go_on(show, mistral, qtbot, settle, tmp_path):
    tab = show(b"Hello", Recipe(str(tmp_path / "gone")), mistral.with_options(add_special=False))
    assert tab.banner.message.text.startswith("B: ") and "does not exist" in tab.banner.message.text
    assert tab.tokens.cause.text() == "A adds “<s>”, and C does not."
    qtbot.mouseClick(tab.sides.rows[1].remove, LEFT)
    settle(tab.state)
    assert (tab.banner.message, tab.tokens.cause.text()) == (None, "A adds “<s>”, and B does not.")


def test_custom_code_waits_for_consent(show, tmp_path):
    (tmp_path / "tokenizer_config.json").write_text('{"auto_map": {"AutoTokenizer": ["own.Own", null]}}')
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert list(show(b"Hello", Recipe(str(tmp_path))).banner.buttons) == ["Review the Code…"]
    assert not (tmp_path / "ran").exists()


def test_six_sides_are_the_most(show, mistral, window):
    tab = show(b"Hello", *[mistral] * 5)
    tab.session.add(mistral)
    assert (len(tab.tokens.found.encodings), tab.add_tokenizer.isEnabled()) == (6, False)
    assert "Remove one first" in window.alerts.banner.message.text


def test_a_chat_goes_through_each_template(show, settle):
    tab = show(b"", small_model())
    tab.state.set_input(Chat(SAMPLE))
    settle(tab.state)
    ours, theirs = (each.source for each in tab.tokens.found.encodings)
    assert b"[INST]" in ours and b"[INST]" not in theirs
    assert not tab.tokens.subject.editor.isVisible()


def test_the_tokens_of_a_fine_tune_are_listed(show, window, settle, qtmodeltester):
    window.state.open_tokenizer(small_model, "Loading")
    tab = show(b"Hello", small_model().with_added_tokens(["<b>&new"]))
    tab.pages.setCurrentWidget(tab.changes)
    settle(tab.state)
    tab.changes.topics.setCurrentRow(1)
    rows = tab.changes.rows
    assert tab.changes.topics.currentItem().text() == "Only in B  (1)"
    assert [rows.index(0, n).data() for n in (3, 4)] == [str(len(small_model().vocabulary)), "<b>&new"]
    qtmodeltester.check(rows)


def test_the_comparison_exports(show, mistral):
    choice = show(b"Hello", mistral.with_options(add_special=False)).offer().choices[1]
    assert json.loads(b"".join(choice.export(Format.JSON)))["difference_count"] == 1


def test_after_rapid_changes_the_result_is_of_the_last_ones(show, mistral, window, qtbot, settle):
    tab, state, chance = show(b"", mistral), window.state, random.Random(1)
    texts = [b"", b" ", LONG[:9000], "क्षत्रिय مرحبا 🙂\r\n".encode(), b"a" * 5000]
    changes = (
        lambda: state.set_text(Text(chance.choice(texts))),
        lambda: state.set_options({"add_special": chance.random() < 0.5}),
        lambda: tab.session.is_full or tab.session.add(chance.choice([mistral, small_model()])),
        lambda: len(tab.session.slots) > 2 and tab.session.remove(chance.choice(tab.session.slots[1:])),
        lambda: window.tabs.bring_forward(chance.choice(["Inspect", "Compare"])),
        lambda: tab.pages.setCurrentIndex(chance.randrange(2)),
        lambda: tab.tokens.step(chance.choice([-1, 1])),
        lambda: tab.tokens.view.scroll_by(chance.randrange(-900, 900)),
        lambda: window.resize(chance.randrange(700, 1200), 700),
        lambda: qtbot.wait(10),
    )
    for _ in range(200):
        chance.choice(changes)()
    window.tabs.bring_forward("Compare")
    settle(state)
    expected = [slot.tokenizer.encode(state.text.source).ids.tolist() for slot in tab.session.slots]
    assert [each.ids.tolist() for each in tab.tokens.found.encodings] == expected


def test_the_sides_come_back_at_the_next_launch(show, mistral, window, make_window, settle):
    show(b"Hello", mistral.with_options(add_special=False))
    window.close()
    tab = make_window().tabs.bring_forward("Compare")
    settle(tab.state)
    assert [slot.tokenizer.settings["add_special"] for slot in tab.session.slots[1:]] == [False]


def test_inspect_says_when_readings_disagree_and_a_click_compares_them(window, qtbot, settle):
    state, banner = window.state, window.notes.banner
    llama = shared_tokenizer("llama2")
    state.open_tokenizer(lambda: llama, "Loading")
    state.set_text(Text(b" Hello"))
    qtbot.waitUntil(lambda: "Compare" in banner.buttons and banner.isVisible(), timeout=60_000)
    assert "tokenizer.json and tokenizer.model give other ids than transformers" in banner.message.text
    qtbot.mouseClick(banner.buttons["Compare"], LEFT)
    settle(state)
    found = window.tabs.front.tokens.found
    assert [each.ids.tolist() for each in found.encodings] == [[1, 15043], *[[1, 29871, 15043]] * 2]
    assert not banner.isVisible()


def test_a_hard_text_shows_where_a_gguf_parts_from_its_original(window, show, qtbot, choose, settle):
    original = shared_tokenizer("llama2")
    window.state.open_tokenizer(lambda: original, "Loading")
    page = show(b"Hello", shared_tokenizer("gguf/ggml-vocab-llama-spm.gguf")).tokens
    assert page.found.identical
    qtbot.mouseClick(page.try_hard, LEFT)
    settle(window.state)
    assert [each.ids.tolist() for each in page.found.encodings] == [[1, 15043], [1, 29871, 15043]]
    choose("Undo")
    assert window.state.text.source == b"Hello"
    window.state.set_text(Text(b"</s>Hello"))
    settle(window.state)
    assert page.cause.text() == "B adds a prefix space, and A does not."


def test_sides_that_agree_on_the_hard_texts_keep_the_text(window, show, mistral, qtbot, settle):
    page = show(b"Hello", mistral).tokens
    qtbot.mouseClick(page.try_hard, LEFT)
    settle(window.state)
    assert "agree on the hard texts" in page.remark.text() and window.state.text.source == b"Hello"


def test_the_edit_menu_pastes_an_escaped_string_here(window, show, choose, settle):
    show(b"")
    QApplication.clipboard().setText(r'"a\tb"')
    choose("Paste an Escaped String")
    settle(window.state)
    assert window.state.text.source == b"a\tb"


def test_a_paste_that_the_dialog_refuses_is_explained_there(show, window, qtbot):
    qtbot.mouseClick(show(b"Hello").add_ids, LEFT)
    question = showing(window)
    question.editor.refused.emit(InspectorError("A lone surrogate."))
    assert question.outcome.text() == "A lone surrogate."
    question.reject()
