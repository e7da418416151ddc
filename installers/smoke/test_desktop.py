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


def window_named(pattern):
    return wait_for(lambda: xdotool("search", "--onlyvisible", "--name", pattern))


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

    def drop(self, *paths):
        command = [sys.executable, Path(__file__).with_name("drag.py"), *paths]
        with running(command, env=self.app.environment, stdout=subprocess.PIPE) as source:
            window_named("Drag source")
            xdotool("mousemove", 20, 20, "mousedown", 1)
            source.stdout.readline()
            for place in range(100, 500, 100):
                xdotool("mousemove", place, place, "sleep", 0.1)
            xdotool("mouseup", 1)
            window_named(f"^{paths[0].name}")

    def diagnostics(self):
        self.press("alt+h", "d")
        command = ["xclip", "-out", "-selection", "clipboard"]
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS).stdout

    def export(self, name):
        self.press("ctrl+e")
        xdotool("windowfocus", "--sync", window_named("^Export"), "sleep", 0.2, "key", "ctrl+a", "type", name)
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
    desktop.drop(app.file("notes.txt", TEXT), model)
    wait_for(lambda: "read by tokenizers" in desktop.diagnostics())
    rows = desktop.export("tokens.jsonl").splitlines()
    assert [json.loads(row)["id"] for row in rows] == app.ids(TEXT, "-t", model)
    assert desktop.export("tokens.png").startswith(b"\x89PNG")


def test_the_diagnostics_and_the_log_hold_none_of_the_text(app, desktop):
    desktop.drop(app.file("secret.txt", TEXT))
    report = wait_for(desktop.diagnostics)
    assert report.startswith(f"{TITLE} {VERSION} (packaged)")
    assert "on xcb" in report
    assert "torch" not in report
    (log,) = app.home.rglob("*.log")
    assert not [word for word in ("afar", "secret") if word in report + log.read_text()]


def test_every_tab_opens(app, desktop):
    for number in range(1, len(registry.TABS) + 1):
        desktop.press(f"ctrl+{number}")
    assert "Error" not in wait_for(desktop.diagnostics)
