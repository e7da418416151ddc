import subprocess
import sys
import threading
from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QMessageBox

from engine.inputs import Text
from engine.version import VERSION
from gui.settings import Recipe, remember
from gui.shell import diagnostics
from gui.shell.about import AboutDialog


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


def test_the_first_screen_shows_special_tokens_and_no_message(make_window, settle):
    window = start(make_window, settle)
    assert window.state.encoding.token(1).piece == "[INST]"
    assert window.notes.banner.isHidden() and window.alerts.banner.isHidden()


def test_notes_stay_with_the_tokens_that_they_are_about(window):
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
    qtbot.mouseClick(banner.buttons["Do Not Add BOS/EOS"], Qt.MouseButton.LeftButton)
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
    qtbot.mouseClick(banner.label, Qt.MouseButton.LeftButton)
    assert b"".join(map(state.encoding.covered, state.selection)).strip() == b"</s>"
    qtbot.mouseClick(banner.buttons["Parse special tokens"], Qt.MouseButton.LeftButton)
    settle(state)
    assert state.tokenizer.roles["EOS"] in state.encoding.ids
    assert banner.isHidden()


def test_no_two_live_actions_share_a_shortcut(window):
    for title in window.tabs.titles:
        window.tabs.bring_forward(title)
        items = [item for menu in window.menuBar().findChildren(QMenu) for item in menu.actions()]
        keys = Counter(key.toString() for item in items for key in item.shortcuts())
        assert [key for key, count in keys.items() if count > 1] == []


def test_a_bug_shows_one_dialog_and_its_message_is_not_logged(window, choose, monkeypatch, qapp):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    diagnostics.survive_exceptions(window, window.state)
    window.state.set_text(Text(b"confidential"))
    for lane in "one", "two":
        window.state.workers.run(lane, lambda: int(window.state.text.source), print)
    while window.state.workers.running:
        qapp.processEvents()
    assert len(window.findChildren(QMessageBox)) == 1
    choose("Copy Diagnostics")
    assert "ValueError" in qapp.clipboard().text()
    assert "confidential" not in qapp.clipboard().text()


def test_about_lists_the_licences(window, choose, settle):
    choose("About Tokenizer Inspector")
    settle(window.state)
    assert "sentencepiece" in window.findChild(AboutDialog).notices.toPlainText()


def run_app(*arguments, before=""):
    script = f"import sys; {before}from gui.app import main; sys.exit(main())"
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=60
    )


def test_the_self_test_counts_the_tokens_and_keeps_no_settings(tmp_path, mistral, monkeypatch):
    monkeypatch.setenv("TOKINSPECT_HOME", str(tmp_path / "home"))
    (path := tmp_path / "a.txt").write_text(text := "Hello world. " * 20_000)
    result = run_app("--self-test", path)
    assert (result.returncode, result.stdout) == (0, f"{len(mistral.encode(text))} tokens\n")
    assert not (tmp_path / "home/config").exists()


def test_the_self_test_says_why_it_fails(tmp_path):
    result = run_app("--self-test", "-t", tmp_path / "gone")
    assert (result.returncode, result.stdout) == (2, "")
    assert "gone does not exist" in result.stderr


def test_the_version_is_printed_where_there_is_somewhere_to_print():
    assert VERSION in run_app("--version").stdout
    assert run_app("--version", before="sys.stdout = sys.stderr = None; ").returncode == 0
