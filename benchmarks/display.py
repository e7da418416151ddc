"""Running the window in a process of its own, under Xvfb."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figure
from engine.folders import HOME_VARIABLE

ROOT = Path(__file__).resolve().parents[1]
WITH_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(ROOT / "build" / "bytecode")}
"""An installed program has its bytecode compiled, whatever this shell says."""


@contextmanager
def desktop_environment() -> Iterator[dict[str, str]]:
    """The variables for a program with a screen and a home of its own."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-noreset"]
    with (
        TemporaryDirectory() as home,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server,
    ):
        try:
            screen = {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
            yield {**os.environ, **WITH_BYTECODE, **screen, HOME_VARIABLE: home}
        finally:
            server.terminate()


def in_window(title: str, scenario: str, source: str | Path, *paths: Path) -> Iterator[Figure]:
    """The figures of "module:function", which takes a `Probe` with that tokenizer, and then `paths`."""
    command = [sys.executable, "-m", "benchmarks.window_probe", scenario, source, *paths]
    with desktop_environment() as environment:
        lines = subprocess.check_output(command, env=environment, cwd=ROOT).splitlines()
    for line in lines:
        figure = Figure(**json.loads(line))
        yield replace(figure, what=f"{title}: {figure.what}")
