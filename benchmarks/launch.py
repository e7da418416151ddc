"""From starting the program to its first tokens on screen, and the size of the Linux packages.

The packaged app's figures need `python -m installers` to have run.
"""

import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.display import ROOT, desktop_environment
from benchmarks.figures import Figure
from engine.folders import APP, HOME_VARIABLE

DIST = ROOT / "dist"
ROUNDS = 15
BARE_WINDOW = """
from PySide6.QtWidgets import QApplication, QLabel

class Bare(QLabel):
    def paintEvent(self, event):
        super().paintEvent(event)
        print("painted", flush=True)
        app.exit()

app, window = QApplication(), Bare("Hello")
window.resize(1400, 860)
window.show()
app.exec()
"""


def measure() -> Iterator[Figure]:
    commands = {
        "bare": [sys.executable, "-c", BARE_WINDOW],
        "source": [sys.executable, "-m", "gui.app", "--self-test"],
    }
    if (packaged := DIST / APP / APP).exists():
        commands["packaged"] = [str(packaged), "--self-test"]
    times = median_seconds(commands)

    def ratio(what: str, ours: str, peer: str, at_most: float) -> Figure:
        detail = f"{times[ours] * 1000:.0f} ms against {times[peer] * 1000:.0f} ms"
        return Figure(what, times[ours] / times[peer], "×", at_most=at_most, detail=detail)

    yield ratio("First tokens on screen, against a bare PySide6 window", "source", "bare", 2)
    if "packaged" in times:
        yield ratio("First tokens of the packaged app, against the source", "packaged", "source", 1.3)
        yield from sizes()


def sizes() -> Iterator[Figure]:
    from installers.linux import unpacked_bytes

    yield Figure("The Linux app, unpacked", unpacked_bytes(DIST / APP) / 1e6, "MB", at_most=300)
    for path in sorted(DIST.glob("*-linux-*")):
        yield Figure(f"To download: {path.name}", path.stat().st_size / 1e6, "MB", at_most=120)


def median_seconds(commands: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """The commands take turns, so that a busy moment slows them alike. The first round compiles."""
    with desktop_environment() as environment:
        rounds = [
            {name: seconds_to_first_line(command, environment) for name, command in commands.items()}
            for _ in range(1 + ROUNDS)
        ]
    return {name: median(times[name] for times in rounds[1:]) for name in commands}


def seconds_to_first_line(command: Sequence[str], environment: Mapping[str, str]) -> float:
    """With no settings and no cache, as on a first launch."""
    with TemporaryDirectory() as home:
        variables, start = {**environment, HOME_VARIABLE: home}, perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=variables, cwd=ROOT) as process:
            assert process.stdout and process.stdout.readline(), "The window did not open."
            return perf_counter() - start
