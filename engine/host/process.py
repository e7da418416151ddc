"""The app's end of the host."""

import json
import os
import runpy
import subprocess
import sys
import weakref
from collections import deque
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any, Self

from engine import jobs, waiting
from engine.errors import Cancelled, InspectorError

CHILD = Path(__file__).parent / "child" / "__main__.py"
CONSOLE_EXECUTABLE = "tokinspect.exe" if sys.platform == "win32" else "tokinspect"
TIME_LIMIT_SECONDS = 120.0
SLOWEST_BYTES_A_SECOND = 10_000
GRACE_SECONDS = 0.2
"""Each keystroke cancels the request before it. One that ends this soon is not worth a restart."""
REPLY_STARTS = (b'{"answer":', b'{"error":')
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


class HostFailed(InspectorError):
    """The process could not start, died or ran out of time."""


class HostTooSlow(HostFailed):
    """The job ran out of time."""


class JobFailed(InspectorError):
    """The job raised an exception, whose class is named by `kind`."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message or kind)
        self.kind = kind


class Host:
    """Starts on the first request, and again if it has died, so no job may rely on an earlier one.

    The process ends when the host is closed or collected, and when the app ends in any way.
    """

    def __init__(self, python: str | os.PathLike[str] | None = None, *, torch: bool = False) -> None:
        """`python` is another interpreter than the app's. Hiding torch halves the import of transformers."""
        self._python = python
        self._hidden = [] if torch else ["torch", "torchvision", "torchaudio"]
        self._child: _Child | None = None
        self._turn = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int | None:
        return self._child.process.pid if self._child else None

    def ask(self, job: str, /, *, time_limit: float = TIME_LIMIT_SECONDS, **arguments: object) -> Any:
        """What `job`, a "module.function" of the child, returns. Threads take turns."""
        request = {"job": job, "arguments": arguments, "hidden": self._hidden, "time_limit": time_limit}
        line = json.dumps(request).encode() + b"\n"
        while not self._turn.acquire(timeout=waiting.TICK_SECONDS):
            jobs.checkpoint()
        try:
            reply = json.loads(self._exchange(line, time_limit, restarts=1))
        finally:
            self._turn.release()
        if "error" in reply:
            raise JobFailed(*reply["error"])
        return reply["answer"]

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()

    def _exchange(self, line: bytes, time_limit: float, restarts: int) -> bytes:
        jobs.checkpoint()
        child = self._child = self._child or _Child(_command(self._python), _environment(self._python))
        pending: Future[bytes] = waiting.begin(lambda: child.exchange(line))
        deadline = monotonic() + time_limit

        def tick() -> None:
            jobs.checkpoint()
            if monotonic() > deadline:
                raise HostTooSlow(
                    f"The host process gave no answer in {time_limit:g} seconds and was stopped."
                )

        try:
            reply = waiting.finish(pending, tick)
        except Cancelled:
            wait([pending], GRACE_SECONDS)
            raise
        finally:
            if not pending.done() or not pending.result():
                self.close()
        if reply:
            return reply
        if restarts:
            return self._exchange(line, time_limit, restarts - 1)
        raise HostFailed(child.obituary())


class _Child:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        try:
            self.process = process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, creationflags=no_window
            )
        except OSError as error:
            raise HostFailed(f"{command[0]} cannot be started: {error.strerror}.") from None
        self._last_words = waiting.begin(lambda: _last_words(process))
        self.kill = weakref.finalize(self, _kill, process)

    def exchange(self, line: bytes) -> bytes:
        """The reply, or nothing if the process has died."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError):
            self.process.stdin.write(line)
            self.process.stdin.flush()
            # An interpreter may print as it starts, before the child has taken its output away.
            for reply in self.process.stdout:
                if reply.startswith(REPLY_STARTS) and reply.endswith(b"\n"):
                    return reply
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(GRACE_SECONDS)
        return b""

    def obituary(self) -> str:
        said = self._last_words.result() if wait([self._last_words], GRACE_SECONDS).done else ""
        ending = f"The host process ended with status {self.process.returncode} before it answered."
        return f"{ending} Its last message: {said}" if said else ending


def time_limit_for(byte_count: int) -> float:
    """For a job whose work grows with a text."""
    return TIME_LIMIT_SECONDS + byte_count // SLOWEST_BYTES_A_SECOND


def serve() -> None:
    """Be the child. A frozen app has no interpreter, so its `tokinspect --host` calls this."""
    runpy.run_path(str(CHILD), run_name="__main__")


def _last_words(process: "subprocess.Popen[bytes]") -> str:
    """Reads standard error to its end, since a full pipe would block the child."""
    assert process.stderr
    with process.stderr as noise:
        last = deque(filter(bytes.strip, iter(lambda: noise.readline(1000), b"")), maxlen=1)
    return b"".join(last).decode(errors="replace").strip()


def _kill(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin and process.stdout
    process.kill()
    process.wait()
    # Closing waits for any reader, and a process that the child started may still hold the pipe.
    if not sys.is_finalizing():
        for pipe in process.stdin, process.stdout:
            with suppress(RuntimeError):
                waiting.begin(pipe.close)


def _command(python: str | os.PathLike[str] | None) -> list[str]:
    if python is None and getattr(sys, "frozen", False):
        return [str(Path(sys.executable).with_name(CONSOLE_EXECUTABLE)), "--host"]
    return [os.fspath(python or sys.executable), "-B", str(CHILD)]


def _environment(python: str | os.PathLike[str] | None) -> dict[str, str]:
    environment = {**os.environ, **OFFLINE}
    if python is not None and getattr(sys, "frozen", False):
        # PyInstaller points this at the app's own libraries, and saves what it was.
        environment.pop("LD_LIBRARY_PATH", None)
        if original := environment.pop("LD_LIBRARY_PATH_ORIG", None):
            environment["LD_LIBRARY_PATH"] = original
    return environment
