import pytest

from engine.inputs import Text
from gui.settings import Recipe, remember
from gui.shell.about import AboutDialog
from tests.gui.driving import LEFT, selected_text


def start(make_window, settle):
    (window := make_window()).start()
    settle(window.state)
    return window


def test_the_next_launch_has_the_tokenizer_and_options_but_not_the_text(
    window, drop, model_file, make_window, settle, tmp_path
):
    drop(model_file)
    window.state.set_options({"parse_special": True})
    window.state.set_text(Text(b"confidential"))
    settle(window.state)
    window.close()
    state = start(make_window, settle).state
    assert (state.tokenizer.source, state.tokenizer.settings["parse_special"]) == (str(model_file), True)
    assert b"confidential" not in state.text.source + (tmp_path / "settings/window.ini").read_bytes()


def test_the_first_screen_has_the_default_options_and_no_message(make_window, settle, mistral):
    window = start(make_window, settle)
    assert window.state.tokenizer.settings == mistral.settings
    assert window.notes.banner.isHidden() and window.alerts.banner.isHidden()


def test_notes_stay_with_the_tokens_that_they_are_about(window, settle):
    window.state.set_text(Text(b"[INST] Hello"))
    settle(window.state)
    assert "[INST]" in window.notes.banner.label.text()
    window.tabs.bring_forward("Corpus")
    assert window.notes.banner.isHidden()
    window.tabs.bring_forward("Inspect")
    assert window.notes.banner.isVisible()


def test_a_doubled_bos_is_pointed_out_with_its_remedy(window, settle, qtbot):
    state, banner = window.state, window.notes.banner
    state.set_options({"parse_special": True})
    state.set_text(Text(b"<s>[INST] Hello [/INST]"))
    settle(state)
    assert "<s> is doubled" in banner.label.text()
    qtbot.mouseClick(banner.buttons["Do Not Add BOS/EOS"], LEFT)
    settle(state)
    assert state.encoding.ids.tolist().count(state.tokenizer.roles["BOS"]) == 1
    assert banner.isHidden()


def test_a_restored_tokenizer_that_is_gone_gives_way_to_the_built_in(make_window, settle, tmp_path):
    window = make_window()
    remember(window.settings, Recipe(str(tmp_path / "gone")))
    window.start()
    settle(window.state)
    assert window.state.tokenizer.source == "mistral-v3"
    assert "gone does not exist" in window.alerts.banner.label.text()


@pytest.mark.parametrize(
    "content",
    [
        bytes(range(256)),
        b"[General]\nversion=1\ngeometry=3\nappearance=a,b\nrecent=[1\n",
        b'[General]\nversion=1\nrecent="[{\\"source\\": 3}]"\n',
        b'[General]\nversion=99\nrecent="[{\\"source\\": \\"/gone\\"}]"\n',
    ],
)
def test_damaged_settings_do_no_harm(make_window, settle, tmp_path, content):
    (tmp_path / "settings").mkdir()
    (tmp_path / "settings/window.ini").write_bytes(content)
    window = start(make_window, settle)
    assert len(window.state.encoding)
    assert window.alerts.banner.isHidden()


def test_a_note_selects_its_tokens_and_offers_its_remedy(window, settle, qtbot):
    state, banner = window.state, window.notes.banner
    state.set_text(Text(b"a </s> b"))
    settle(state)
    qtbot.mouseClick(banner.label, LEFT)
    assert selected_text(state).strip() == "</s>"
    qtbot.mouseClick(banner.buttons["Parse special tokens"], LEFT)
    settle(state)
    assert state.tokenizer.roles["EOS"] in state.encoding.ids
    assert banner.isHidden()


def test_about_lists_the_licences(window, choose, settle):
    choose("About Tokenizer Inspector")
    settle(window.state)
    assert "sentencepiece" in window.findChild(AboutDialog).notices.toPlainText()


def test_an_input_comes_forward_with_its_own_height_and_ready_for_typing(window, settle, qtbot):
    panels = window.tabs.front.panels
    height = panels.height()
    for title in "Chat", "Ids":
        point = panels.tabBar().tabRect(panels.titles.index(title)).center()
        qtbot.mouseClick(panels.tabBar(), LEFT, pos=point)
    for title in "Vocabulary", "Inspect":
        window.tabs.bring_forward(title)
    qtbot.keyClicks(window.focusWidget(), "1 3")
    settle(window.state)
    assert window.state.encoding.ids.tolist() == [1, 3]
    panels.bring_forward("Text")
    settle(window.state)
    assert panels.height() == height
