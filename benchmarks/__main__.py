"""Prints the figures as Markdown tables: `python -m benchmarks [AREA...]`."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.figures import Figure

AREAS = sorted(
    path.stem for path in Path(__file__).parent.glob("[!_]*.py") if b"\ndef measure(" in path.read_bytes()
)


def row(figure: Figure) -> str:
    def spelled(value: float) -> str:
        number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        return number + figure.unit if figure.unit in ("×", "%") else f"{number} {figure.unit}"

    limits = (("≥", figure.at_least), ("≤", figure.at_most))
    goal = " ".join(f"{sign} {spelled(limit)}" for sign, limit in limits if limit is not None)
    result = spelled(figure.value) if figure.met else f"**{spelled(figure.value)}, missed**"
    return f"| {figure.what} | {result} | {goal} | {figure.detail} |"


def main(areas: list[str]) -> None:
    if unknown := set(areas).difference(AREAS):
        sys.exit(f"No such area: {', '.join(sorted(unknown))}. Areas: {', '.join(AREAS)}.")
    if len(areas) == 1:
        print(f"### {areas[0]}\n\n| What | Measured | Goal | Detail |\n|---|---|---|---|")
        for figure in import_module(f"benchmarks.{areas[0]}").measure():
            print(row(figure), flush=True)
        print()
        return
    # A process for each, so that no area finds another's imports, caches or memory.
    for area in areas:
        subprocess.run([sys.executable, "-m", "benchmarks", area], check=True)


if __name__ == "__main__":
    main(sys.argv[1:] or AREAS)
