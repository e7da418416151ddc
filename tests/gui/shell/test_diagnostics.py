import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from engine import InspectorError
from engine.inputs import Text
from gui.shell import about, diagnostics
from tests.gui.driving import LEFT

SECRETS = {"text": "my-diary", "path": "my-folder", "token": "hf_abcdefghijklmnopqrstuvwxyz"}


@pytest.fixture(autouse=True)
def own_log(monkeypatch, tmp_path):
    monkeypatch.setenv("TOKINSPECT_HOME", str(tmp_path / "home"))


@pytest.fixture
def surviving(window, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    diagnostics.survive_exceptions(window, window.state)


def fail():
    try:
        raise OSError(SECRETS["token"])
    except OSError as error:
        raise ValueError(SECRETS["text"]) from error


def test_no_failure_brings_a_text_a_path_or_a_token_into_the_log_or_the_report(
    window, surviving, drop, choose, qapp, tmp_path, monkeypatch
):
    monkeypatch.setenv("HF_TOKEN", SECRETS["token"])
    (folder := tmp_path / SECRETS["path"]).mkdir()
    (folder / "a.txt").write_text(SECRETS["text"])
    drop(folder / "a.txt")
    drop(folder)
    window.state.failed.emit(InspectorError(" ".join(SECRETS.values())))
    (thread := threading.Thread(target=fail)).start()
    thread.join()
    choose("Copy Diagnostics")
    report = qapp.clipboard().text()
    assert "caused by OSError" in report
    assert f"Text: {len(SECRETS['text'])} bytes" in report
    assert not [
        secret for secret in SECRETS.values() if secret in report + diagnostics.log_path().read_text()
    ]


def test_the_window_lives_on_after_a_bug(window, surviving, qtbot, qapp, settle, mistral):
    QTimer.singleShot(0, fail)
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    box = window.findChild(QMessageBox)
    assert "ValueError" in box.text()
    (copy,) = (button for button in box.buttons() if button.text() == "Copy Diagnostics")
    qtbot.mouseClick(copy, LEFT)
    assert "in fail" in qapp.clipboard().text()
    window.state.set_text(Text(b"Still here"))
    settle(window.state)
    assert window.state.encoding.ids.tolist() == mistral.encode("Still here").ids.tolist()


def test_a_bug_shows_one_dialog_and_its_message_is_not_logged(window, surviving, choose, qapp):
    window.state.set_text(Text(b"confidential"))
    for lane in "one", "two":
        window.state.workers.run(lane, lambda: int(window.state.text.source), print)
    while window.state.workers.running:
        qapp.processEvents()
    assert len(window.findChildren(QMessageBox)) == 1
    choose("Copy Diagnostics")
    assert "ValueError" in qapp.clipboard().text()
    assert "confidential" not in qapp.clipboard().text()


def test_the_log_does_not_grow_without_end():
    for _ in range(50):
        diagnostics.log("x" * (diagnostics.MAX_LOG_BYTES // 10))
    files = list(diagnostics.log_path().parent.iterdir())
    assert len(files) == 2
    assert max(file.stat().st_size for file in files) < diagnostics.MAX_LOG_BYTES * 1.2


def test_a_log_that_cannot_be_written_stops_nothing(window, tmp_path):
    (tmp_path / "home").write_text("a file, where the folder should be")
    diagnostics.log("lost")
    assert "lost" not in diagnostics.report(window.state)


def test_about_shows_the_notices_that_a_package_brings(monkeypatch, tmp_path):
    monkeypatch.setattr(about, "NOTICES", tmp_path / "notices.txt")
    about.NOTICES.write_text("© <b>someone</b>", encoding="utf-8")
    assert about.third_party_notices() == "© <b>someone</b>"
