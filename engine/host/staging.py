"""A private copy of a tokenizer's files, which is all that the host gets to see.

So the code that runs is the code that was agreed to, and files that change later change nothing.
"""

import shutil
import tempfile
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.errors import InspectorError
from engine.host import Host
from engine.host.process import TIME_LIMIT_SECONDS
from engine.options import Settings


class StagedFolder:
    """A folder with a host of its own, which answers the jobs of `child/auto_tokenizer.py`."""

    def __init__(
        self, name: str, contents: Mapping[str, bytes], *, trusted: bool, python: Path | None = None
    ) -> None:
        # Custom code often imports torch, and transformers refuses it if that is hidden.
        scripts = (data for file_name, data in contents.items() if file_name.endswith(".py"))
        self.host = Host(python, torch=trusted and any(b"torch" in script for script in scripts))
        try:
            root = Path(tempfile.mkdtemp(prefix="tokinspect-"))
            self.close = weakref.finalize(self, _remove, self.host, root)
            (root / name).mkdir(parents=True)
            for file_name, data in contents.items():
                (root / name / file_name).write_bytes(data)
        except OSError as error:
            raise InspectorError(f"The temporary folder cannot be written: {error.strerror}.") from None
        self.path = root / name
        self._place = {"root": str(root), "name": name, "trusted": trusted}

    def ask(
        self, job: str, overrides: Settings, time_limit: float = TIME_LIMIT_SECONDS, **arguments: object
    ) -> Any:
        place = {**self._place, "overrides": overrides}
        return self.host.ask(f"auto_tokenizer.{job}", time_limit=time_limit, place=place, **arguments)


def _remove(host: Host, root: Path) -> None:
    host.close()
    shutil.rmtree(root, ignore_errors=True)
