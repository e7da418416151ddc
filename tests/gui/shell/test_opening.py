from threading import Event

import pytest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QPlainTextEdit

from engine import jobs
from engine.errors import ConsentNeeded, LoginNeeded
from engine.inputs import Text
from engine.loading import hub
from gui import settings
from gui.settings import Recipe
from gui.widgets.permissions import ConsentDialog, LoginDialog
from tests.gui.driving import LEFT, Key


def test_a_file_dropped_on_the_editor_opens_with_its_carriage_returns(window, drop, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"one\r\ntwo\r\n")
    drop(path, on=window.findChild(QPlainTextEdit).viewport())
    assert window.state.encoding.source == b"one\r\ntwo\r\n"
    assert window.windowTitle().startswith("a.txt")


def test_a_text_and_a_tokenizer_can_be_dropped_together(window, drop, tmp_path, model_file):
    (path := tmp_path / "a.txt").write_text("Hello")
    drop(path, model_file)
    assert (window.state.tokenizer.source, window.state.text.source) == (str(model_file), b"Hello")


def test_the_front_tab_may_take_a_drop(window, drop, model_file, monkeypatch, mistral):
    taken = []
    monkeypatch.setattr(window.tabs.front, "take_drop", lambda paths: not taken.extend(paths))
    drop(model_file)
    assert (taken, window.state.tokenizer) == ([model_file], mistral)


@pytest.mark.parametrize(
    ("name", "data", "cause"), [("a", b"%PDF-1.7", "PDF"), ("tokenizer.json", b"", "empty")]
)
def test_a_bad_file_is_explained_and_loses_nothing(window, drop, tmp_path, name, data, cause):
    before = window.state.tokenizer, window.state.text
    (path := tmp_path / name).write_bytes(data)
    drop(path)
    assert cause in window.alerts.banner.label.text()
    assert (window.state.tokenizer, window.state.text) == before
    window.state.set_text(Text(b"typed"))
    assert window.alerts.banner.isHidden()


def test_open_as_text_shows_what_would_be_a_tokenizer(window, choose, settle, tmp_path):
    (path := tmp_path / "tokenizer.json").write_text("{}")
    choose("Open as Text…")
    dialog = window.findChild(QFileDialog)
    dialog.selectFile(str(path))
    dialog.accept()
    settle(window.state)
    assert window.state.text.source == b"{}"


def test_a_guessed_encoding_is_shown_and_can_be_changed(window, drop, settle, tmp_path, qtbot):
    (path := tmp_path / "a.txt").write_bytes("Привет".encode("koi8-r"))
    drop(path)
    assert "not valid UTF-8" in window.alerts.banner.label.text()
    qtbot.mouseClick(window.status_bar.charset, LEFT)
    dialog = window.findChild(QInputDialog)
    dialog.setTextValue("koi8-r")
    dialog.accept()
    settle(window.state)
    assert (window.state.text.source.decode(), window.status_bar.charset.text()) == ("Привет", "KOI8-R")
    assert window.alerts.banner.isHidden()


def test_changed_files_are_offered_for_reloading_with_the_same_options(
    window, drop, model_file, settle, qtbot
):
    drop(model_file)
    window.state.set_options({"parse_special": True})
    settle(window.state)
    before, banner = window.state.tokenizer, window.alerts.banner
    (copy := model_file.with_name("new")).write_bytes(model_file.read_bytes())
    copy.replace(model_file)
    qtbot.waitUntil(lambda: "Reload" in banner.buttons)
    qtbot.mouseClick(banner.buttons["Reload"], LEFT)
    settle(window.state)
    assert window.state.tokenizer.files is not before.files
    assert window.state.tokenizer.settings["parse_special"]
    assert banner.isHidden()


def test_a_slow_load_shows_progress_and_can_be_cancelled(window, mistral, monkeypatch, qtbot):
    def download(*_, **__):
        while not Event().wait(0.005):
            jobs.report(3 * 2**32, 4 * 2**32)

    monkeypatch.setattr(settings, "load", download)
    window.opener.open_tokenizer(Recipe("owner/name"))
    progress = window.status_bar.progress
    assert progress.isHidden()
    qtbot.waitUntil(lambda: progress.isVisible() and progress.bar.value() == 750)
    qtbot.mouseClick(progress.cancel_button, LEFT)
    assert progress.isHidden()
    assert window.state.tokenizer is mistral


def test_code_is_shown_and_runs_only_with_the_digest_agreed_to(
    window, mistral, monkeypatch, tmp_path, settle
):
    (script := tmp_path / "own.py").write_text("print('<b>')")
    consents = []

    def load(source, *, trust_remote_code, **_):
        consents.append(trust_remote_code)
        if not trust_remote_code:
            raise ConsentNeeded("This is code.", (script,), "digest")
        return mistral

    monkeypatch.setattr(settings, "load", load)
    window.opener.open_tokenizer(Recipe("owner/name"))
    settle(window.state)
    window.alerts.banner.buttons["Review the Code…"].click()
    settle(window.state)
    dialog = window.findChild(ConsentDialog)
    assert (dialog.files.item(0).text(), dialog.code.toPlainText()) == ("own.py", "print('<b>')")
    assert not dialog.run_button.isDefault()
    assert consents == [False]
    dialog.run_button.click()
    settle(window.state)
    assert consents == [False, "digest"]


def test_a_gated_model_loads_after_logging_in(window, mistral, monkeypatch, settle, qtbot):
    tokens = []

    def load(*_, **__):
        if not tokens:
            raise LoginNeeded("It is gated.", "http://localhost/owner/name")
        return mistral.with_options(add_special=False)

    monkeypatch.setattr(settings, "load", load)
    monkeypatch.setattr(hub, "log_in", tokens.append)
    window.opener.open_tokenizer(Recipe("owner/name"))
    settle(window.state)
    assert "Open the Model's Page" in window.alerts.banner.buttons
    window.alerts.banner.buttons["Log In…"].click()
    qtbot.keyClicks(field := window.findChild(LoginDialog).token, "made-up ")
    qtbot.keyClick(field, Key.Key_Return)
    settle(window.state)
    assert tokens == ["made-up"]
    assert not window.state.tokenizer.settings["add_special"]
    assert window.alerts.banner.isHidden()
