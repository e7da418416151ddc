import subprocess
import sys
from threading import Event

from sentencepiece import SentencePieceProcessor

from engine.inputs import Text
from engine.loading.builtins import built_in_files
from engine.version import VERSION
from gui.shell.self_test import PASSED, SelfTest

FROM_THE_DOCK = """
import sys
from PySide6.QtGui import QFileOpenEvent
from gui.shell import launch

def show(window):
    for path in sys.argv[1:]:
        launch.QApplication.sendEvent(launch.QApplication.instance(), QFileOpenEvent(path))
    launch.QApplication.processEvents()
    window.setVisible(True)

launch.MainWindow.show = show
sys.exit(launch.run_self_test([], ""))
"""
BROKEN_START = """
from gui import app, registry
registry.TABS = {"Inspect": "gui.nowhere:Tab"}
app.main([])
"""


def run(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_a_tokenizer_and_a_text_dropped_on_the_dock_together_both_open(tmp_path):
    model = built_in_files("mistral-v3").folder / "tokenizer.model.v1"
    # Only the later models have a token for this marker, so the count tells which model read the text.
    (path := tmp_path / "a.txt").write_text(text := "[REFERENCE_DOC_1] and more")
    expected = SentencePieceProcessor(model_file=str(model)).encode(text, add_bos=True)
    assert run(FROM_THE_DOCK, model, path).stdout == f"{len(expected)} tokens\n"


def test_a_bug_that_stops_the_launch_is_logged(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKINSPECT_HOME", str(tmp_path))
    assert run(BROKEN_START).returncode == 1
    assert "ModuleNotFoundError" in (tmp_path / "log/window.log").read_text()


def run_app(*arguments, before=""):
    return run(f"import sys; {before}from gui.app import main; sys.exit(main())", *arguments)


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


def test_the_self_test_does_not_end_between_reading_a_text_and_encoding_it(
    window, mistral, qtbot, monkeypatch
):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(SelfTest, "_end", lambda _, *ending: endings.append(ending))
    state, endings, release = window.state, [], Event()
    SelfTest(window)
    # The new text cancels this review of the sample, at a moment when no other work is running.
    state.workers.run("review", lambda: release.wait(30), print)
    state.workers.run("read", lambda: Text(b"Hello"), state.set_text)
    window.tabs.front.painted.emit(state.encoding)
    qtbot.waitUntil(lambda: bool(endings))
    release.set()
    assert endings[0] == (PASSED, f"{len(mistral.encode('Hello'))} tokens")
