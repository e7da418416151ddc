"""The commands, in the order of the help. Each is a module here with a function `run`.

The docstring of `run` is the command's help. It reports a finding with `raise typer.Exit(1)`.
"""

COMMANDS = (
    "encode",
    "decode",
    "vocab",
    "save",
    "chat",
    "compare",
    "count",
    "check",
)
