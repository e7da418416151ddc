"""The built programs, run as on a machine that has nothing else of this project."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from installers.product import CONSOLE, WINDOW

TIME_LIMIT_SECONDS = 180
SYSTEM_VARIABLES = (
    "DISPLAY",
    "XAUTHORITY",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "TMPDIR",
    "WINEDLLOVERRIDES",
    "HF_HUB_DISABLE_SYMLINKS",
)


@dataclass(frozen=True)
class App:
    folder: Path
    home: Path
    """Empty at first. It is also where the programs run."""
    variables: dict[str, str] = field(default_factory=dict)
    launcher: tuple[str, ...] = ()

    @property
    def environment(self):
        inherited = {name: os.environ[name] for name in SYSTEM_VARIABLES if name in os.environ}
        # Windows names its folders by the account, whatever the variables say.
        own = ("USERPROFILE", "TOKINSPECT_HOME") if sys.platform == "win32" else ("HOME",)
        return {**inherited, "PATH": os.defpath, **dict.fromkeys(own, str(self.home)), **self.variables}

    def with_variables(self, **variables):
        return replace(self, variables={**self.variables, **variables})

    def command(self, program, *arguments):
        path = self.folder / (f"{program}.exe" if sys.platform == "win32" else program)
        return [*self.launcher, str(path), *map(str, arguments)]

    def run(self, program, *arguments, status=0):
        result = subprocess.run(
            self.command(program, *arguments),
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIME_LIMIT_SECONDS,
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def console(self, *arguments, status=0):
        return self.run(CONSOLE, *arguments, status=status)

    def json(self, *arguments, status=0):
        return json.loads(self.console(*arguments, "--format", "json", status=status).stdout)

    def ids(self, text, *arguments):
        return json.loads(self.console("encode", self.file("text.txt", text), *arguments).stdout)

    def self_test(self, *arguments):
        """How many tokens the window painted."""
        return int(self.run(WINDOW, "--self-test", *arguments).stdout.removesuffix(" tokens\n"))

    def file(self, name, text):
        (path := self.home / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path
