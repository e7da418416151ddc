"""Answers each line of JSON on standard input with one on standard output."""

from __future__ import annotations

import faulthandler
import json
import os
import signal
import sys
from pathlib import Path
from pkgutil import resolve_name
from queue import SimpleQueue
from threading import Thread
from types import ModuleType
from typing import Any, BinaryIO

PACKAGE = "tokinspect_host"
OVERTIME_SECONDS = 5


def main() -> None:
    requests, replies = take_pipes()
    register_package()
    # Ctrl+C reaches the terminal's whole process group, and is the app's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    lines: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=listen, args=(requests, lines), daemon=True).start()
    while True:
        request = json.loads(lines.get())
        # This watchdog needs no GIL, so it ends even a job stuck in C whose app has gone.
        faulthandler.dump_traceback_later(request["time_limit"] + OVERTIME_SECONDS, exit=True, file=2)
        reply = reply_to(request)
        faulthandler.cancel_dump_traceback_later()
        replies.write(f"\n{reply}\n".encode())
        replies.flush()


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Keep the pipes private. A job's prints go to standard error, and its prompts get no input."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return pipes


def register_package() -> None:
    """Make this folder a package. On the path, its modules could shadow a library's."""
    folder = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder]
    sys.modules[PACKAGE] = package = ModuleType(PACKAGE)
    package.__path__ = [str(folder)]


def listen(requests: BinaryIO, lines: SimpleQueue[bytes]) -> None:
    for line in requests:
        lines.put(line)
    # The pipe closes when the app ends, however it ends.
    os._exit(0)


def reply_to(request: dict[str, Any]) -> str:
    for name in request["hidden"]:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    try:
        # With a colon, a job is any function that this interpreter can import.
        name = request["job"]
        job = resolve_name(name if ":" in name else f"{PACKAGE}.{name.replace('.', ':')}")
        return json.dumps({"answer": job(**request["arguments"])})
    except BaseException as error:  # noqa: BLE001
        return json.dumps({"error": [type(error).__name__, str(error).strip()]})


if __name__ == "__main__":
    main()
