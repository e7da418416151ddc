"""The command `tokenizer-inspector`. Qt is imported only once the arguments call for a window."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

SWITCH_INTERVAL_SECONDS = 0.001
"""How long a worker keeps the GIL once the window wants it. A paint asks for it many times."""


def main(argv: Sequence[str] | None = None) -> int:
    # Starting makes many objects and no garbage. `launch` turns the collector on again.
    gc.disable()
    # The app multiplies no matrices, and the threads that NumPy would start for that spin as they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _replace_missing_streams()
    arguments = _parser().parse_args(argv)
    sys.setswitchinterval(SWITCH_INTERVAL_SECONDS)
    # Python's own handler would wait for Qt to call back, and then pass for a bug.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from gui.shell import launch

    run = launch.run_self_test if arguments.self_test else launch.run
    return run(arguments.files, arguments.tokenizer)


def _parser() -> argparse.ArgumentParser:
    from engine.version import VERSION

    parser = argparse.ArgumentParser(
        prog="tokenizer-inspector", description="See exactly what a language model receives for a text."
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="a text, a tokenizer, or both")
    parser.add_argument(
        "-t", "--tokenizer", default="", metavar="SOURCE", help="a built-in, a file, a folder or a Hub id"
    )
    parser.add_argument(
        "--self-test", action="store_true", help="paint the tokens, print how many there are, and exit"
    )
    parser.add_argument("--version", action="version", version=f"Tokenizer Inspector {VERSION}")
    return parser


def _replace_missing_streams() -> None:
    """A windowed program on Windows has none, and libraries write to them regardless."""
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115


if __name__ == "__main__":
    sys.exit(main())
