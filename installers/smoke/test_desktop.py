"""The real window on an X display, driven by xdotool."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from time import monotonic, sleep

import pytest

from gui import registry
from installers.product import TITLE, VERSION, WINDOW
from tests.material import shared

PATIENCE_SECONDS = 60
TEXT = "Dropped from afar: नमस्ते 🙂\r\n"


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS).stdout.strip()


def wait_for(condition):
    deadline = monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert monotonic() < deadline, "The window did not get there."
        sleep(0.1)
    return result


def find_window(pattern):
    return xdotool("search", "--onlyvisible", "--name", pattern)


def window_named(pattern):
    return wait_for(lambda: find_window(pattern))


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


class Desktop:
    def __init__(self, app):
        self.app, self.window = app, window_named(f"^{TITLE}$")
        xdotool("windowmove", "--sync", self.window, 50, 50)

    def press(self, *keys):
        # With no window manager, nothing else hands out the focus.
        xdotool("windowfocus", "--sync", self.window, "sleep", 0.2, "key", "--delay", 150, *keys)

    @contextmanager
    def dropping(self, *paths):
        """The window asks the source for the names after the drop, so the source stays for the block."""
        command = [sys.executable, Path(__file__).with_name("drag.py"), *paths]
        with running(command, env=self.app.environment, stdout=subprocess.PIPE) as source:
            window_named("Drag source")
            xdotool("mousemove", 20, 20, "mousedown", 1)
            source.stdout.readline()
            for place in range(100, 500, 100):
                xdotool("mousemove", place, place, "sleep", 0.1)
            xdotool("mouseup", 1)
            yield

    def show_tab(self, title):
        self.press(f"ctrl+{list(registry.TABS).index(title) + 1}")

    def copy(self, *keys):
        self.press(*keys)
        command = ["xclip", "-out", "-selection", "clipboard"]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS).stdout

    def diagnostics(self):
        return self.copy("alt+h", "d")

    def export(self, name):
        def dialog():
            """None opens until the tab has something to export."""
            return find_window("^Export") or self.press("ctrl+shift+e", "sleep", 1)

        xdotool("windowfocus", "--sync", wait_for(dialog), "sleep", 0.2, "key", "ctrl+a", "type", name)
        xdotool("key", "Return")
        wait_for((self.app.home / name).exists)
        return (self.app.home / name).read_bytes()


@pytest.fixture
def desktop(app):
    """The window must end normally, with no traceback on the way."""
    options = {"cwd": app.home, "env": app.environment, "stderr": subprocess.PIPE}
    with running(app.command(WINDOW), **options) as process:
        yield (desktop := Desktop(app))
        desktop.press("Escape", "ctrl+q")
        assert "Traceback" not in (said := process.communicate(timeout=PATIENCE_SECONDS)[1]), said
        assert process.returncode == 0


def test_dropped_files_open_and_their_tokens_are_exported(app, desktop):
    model = shared("tokenizers/llama2/tokenizer.json")
    with desktop.dropping(app.file("notes.txt", TEXT), model):
        window_named("^notes.txt")
    wait_for(lambda: "read by tokenizers" in desktop.diagnostics())
    rows = desktop.export("tokens.jsonl").splitlines()
    assert [json.loads(row)["id"] for row in rows] == app.ids(TEXT, "-t", model)
    assert desktop.export("tokens.png").startswith(b"\x89PNG")


def test_the_diagnostics_and_the_log_hold_none_of_the_text(app, desktop):
    with desktop.dropping(app.file("secret.txt", TEXT)):
        window_named("^secret.txt")
    report = wait_for(desktop.diagnostics)
    assert report.startswith(f"{TITLE} {VERSION} (packaged)")
    assert "on xcb" in report
    assert "torch" not in report
    (log,) = app.home.rglob("*.log")
    assert not [word for word in ("afar", "secret") if word in report + log.read_text()]


def test_every_tab_opens(app, desktop):
    for title in registry.TABS:
        desktop.show_tab(title)
    assert "Error" not in wait_for(desktop.diagnostics)


def test_a_dropped_chat_and_dropped_ids_reach_their_panels(app, desktop):
    chat = app.file("chat.json", json.dumps([{"role": "user", "content": TEXT}]))
    for path, ids in (chat, app.json("chat", chat)["ids"]), (app.file("ids.txt", "[1, 23325]"), [1, 23325]):
        with desktop.dropping(path):
            wait_for(lambda ids=ids: desktop.copy("ctrl+shift+c") == str(ids))


def test_a_corpus_is_counted_and_charted(app, desktop):
    desktop.show_tab("Corpus")
    with desktop.dropping(app.file("corpus/notes.txt", TEXT).parent):
        assert b"notes.txt" in desktop.export("counts.csv")


def test_the_check_tab_exports_its_report(app, desktop):
    desktop.show_tab("Check")
    assert json.loads(desktop.export("report.json")).keys() == app.json("check").keys()
