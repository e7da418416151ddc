"""The `tokinspect` command: a thin layer on the engine calls that the window makes."""

import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 if all is fine, 1 for a finding, 2 for bad input."""
    owns_process = arguments is None
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    # Each branch imports its own code, so that the host starts without the command line's libraries.
    if arguments[:1] == ["--host"]:
        from engine.host.process import serve

        serve()
        return 0
    from engine.cli.program import run

    return run(arguments, owns_process=owns_process)
