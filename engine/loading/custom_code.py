"""The Python that a folder's `auto_map` names, and the user's consent to run it."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine import cache
from engine.errors import ConsentNeeded, InspectorError
from engine.files import Files
from engine.folders import app_folder
from engine.loading import layout

CONFIG = "tokenizer_config.json"
REFERENCE = re.compile(r"(?:([\w.-]+(?:/[\w.-]+)?)--)?([\w-]+)\.(\w+)")
SIBLING = re.compile(rb"^\s*from\s+\.(\w+)\s+import", re.MULTILINE)
QUOTED_FILE = re.compile(rb"""["'](\w[\w.-]*\.[A-Za-z]\w*)["']""")
NEVER_DATA = (".py", ".pyc", ".pyd", ".so", *layout.WEIGHTS)


@dataclass(frozen=True)
class EntryPoint:
    repository: str | None
    """Where on the Hub the code is, if not beside the tokenizer."""
    module: str
    class_name: str

    @property
    def script(self) -> str:
        return f"{self.module}.py"


def entry_point(files: Files) -> EntryPoint | None:
    """The class that AutoTokenizer would take from the folder's own code."""
    auto_map = files.json(CONFIG).get("auto_map")
    slow_and_fast = auto_map.get("AutoTokenizer") if isinstance(auto_map, dict) else auto_map
    if not slow_and_fast:
        return None
    references = list(filter(None, slow_and_fast)) if isinstance(slow_and_fast, list) else [slow_and_fast]
    if not references or not (match := REFERENCE.fullmatch(str(references[-1]))):
        raise InspectorError(f"auto_map in {files.folder / CONFIG} names no module.Class.")
    return EntryPoint(*match.groups())


def scripts(entry: EntryPoint, read: Callable[[str], bytes | None]) -> dict[str, bytes]:
    """The entry point's script and every sibling that it imports. `read` gives None for a missing one."""
    found: dict[str, bytes] = {}
    names = [entry.script]
    for name in names:
        if (code := read(name)) is not None:
            found[name] = code
            names += sorted({f"{module.decode()}.py" for module in SIBLING.findall(code)} - set(names))
    return found


def scripts_in(files: Files, entry: EntryPoint) -> dict[str, bytes]:
    return scripts(entry, lambda name: files.read(name) if files.has(name) else None)


def data_files(code: dict[str, bytes]) -> list[str]:
    """The files that these scripts may open: whatever they quote that could be a vocabulary's name."""
    quoted = {name.decode() for script in code.values() for name in QUOTED_FILE.findall(script)}
    return sorted(name for name in quoted if not name.endswith(NEVER_DATA) and not layout.is_usual(name))


def agreed_files(files: Files) -> dict[str, bytes]:
    """The folder's code and what it reads, if there is any. Raises `ConsentNeeded` unless it may run."""
    if not (entry := entry_point(files)):
        return {}
    home = _home_of(entry, files)
    code = scripts_in(home, entry)
    if not code:
        raise InspectorError(
            f"{entry.script} is missing from {home.source}, and auto_map names it as the class."
        )
    _require_consent(files, code, home.folder)
    # The code now lies beside the tokenizer, wherever it came from.
    auto_map = {"AutoTokenizer": [f"{entry.module}.{entry.class_name}", None]}
    config = json.dumps(files.json(CONFIG) | {"auto_map": auto_map}).encode()
    return files.contents(data_files(code)) | code | {CONFIG: config}


def _home_of(entry: EntryPoint, files: Files) -> Files:
    """As in transformers, another repository's code wins over a copy in the folder."""
    from engine.loading import hub

    return hub.fetch_code(entry) if entry.repository else files


def _require_consent(files: Files, code: dict[str, bytes], folder: Path) -> None:
    """Return only if the user has agreed to exactly this `code`, which they can read in `folder`."""
    digest = cache.digest_of_files(code)
    record = app_folder("config") / "trusted-code" / digest
    if files.consent == digest:
        with suppress(OSError):
            cache.write_atomically(record, f"{files.source}\n".encode(errors="replace"))
    elif files.consent is not True and not record.is_file():
        raise ConsentNeeded(
            f"The tokenizer of {files.source} is Python code that would run on this computer, with your "
            f"rights: {', '.join(code)}. Read it first, and agree only if you trust it.",
            tuple(folder / name for name in code),
            digest,
        )
