"""The window when it is hurried, closed in the middle of a job, or not the only copy."""

import gc
import os
import random
import subprocess
import sys
import weakref

import psutil
import pytest

from engine.inputs import Text
from gui.settings import Recipe, open_settings, recent_recipes
from tests.specimens import PROSE, rambling, specimen

QUITS_DURING = """
import itertools, sys, threading
from pathlib import Path
from PySide6.QtCore import QTimer
from engine.export.atomic import write_file
from engine.host import Host
from gui import app
from gui.shell import launch

host = Host()
JOBS = {
    "library": threading.Event().wait,
    "host": lambda: host.ask("signal:pause"),
    "write": lambda: write_file(Path("endless.txt"), itertools.repeat(b"a")),
}

def show(window):
    window.setVisible(True)
    host.ask("os:getpid")
    print(host.pid, flush=True)
    window.state.workers.run("job", JOBS[sys.argv[1]], print)
    QTimer.singleShot(300, window.close)

launch.MainWindow.show = show
sys.exit(app.main([]))
"""
QUITS_ONCE_LOADED = """
import sys
from gui import app
from gui.shell import launch

def show(window):
    window.setVisible(True)
    window.state.tokenizer_changed.connect(window.close)

launch.MainWindow.show = show
sys.exit(app.main())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signal.pause")
@pytest.mark.parametrize("job", ["library", "host", "write"])
def test_quitting_in_the_middle_of_a_job_leaves_no_process_and_no_file(tmp_path, qtbot, job):
    command = [sys.executable, "-c", QUITS_DURING, job]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False)
    assert not list(tmp_path.iterdir())
    qtbot.waitUntil(lambda: has_ended(int(done.stdout)), timeout=10_000)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_two_copies_at_once_leave_settings_that_the_next_launch_can_use(tmp_path):
    sources = [specimen(name).tokenizer.source for name in ("taonet", "glm")]
    environment = os.environ | {"TOKINSPECT_HOME": str(tmp_path)}
    copies = [
        subprocess.Popen([sys.executable, "-c", QUITS_ONCE_LOADED, "-t", source], env=environment)
        for source in sources
    ]
    assert [copy.wait(60) for copy in copies] == [0, 0]
    assert recent_recipes(open_settings(tmp_path / "config"))[0].source in sources


def test_after_a_thousand_switches_the_screen_is_current_and_old_tokenizers_are_gone(window, settle, qapp):
    state, choose, loaded = window.state, random.Random(0).choice, weakref.WeakSet()
    sources = [specimen(name).tokenizer.source for name in ("taonet", "glm", "wordpiece", "kimi")]
    texts = [Text(text.encode()) for text in ("", PROSE, "a\r\n\0", rambling(40_000))]
    state.tokenizer_changed.connect(lambda: loaded.add(state.tokenizer.files))
    switches = [
        lambda: window.opener.open_tokenizer(Recipe(choose(sources))),
        lambda: state.set_options({"add_special": choose([True, False])}),
        lambda: state.set_text(choose(texts)),
        lambda: window.tabs.bring_forward(choose(window.tabs.titles)),
    ]
    for number in range(1, 1001):
        choose(switches)()
        if number % 4 == 0:
            qapp.processEvents()
        if number % 200 == 0:
            settle(state)
            assert state.encoding.source == state.text.source
            assert state.encoding.made_by is state.tokenizer.pipeline
    gc.collect()
    assert len(loaded) <= len(window.tabs.titles)
