"""The hosts that chats keep alive, so that only the first request waits for an import."""

from concurrent.futures import Future, wait
from threading import Lock
from typing import Any

from engine import jobs, waiting
from engine.host import Host
from engine.host.process import TIME_LIMIT_SECONDS

WARMING_JOB = "warm_up"


class WarmHost:
    """A host for the jobs of one module of the child.

    Each keystroke cancels the request before it, and cancelling kills a busy `Host`, which would then
    never finish its imports. Here a cancelled request is left to end by itself, within its time limit.
    """

    def __init__(self, module: str, *, torch: bool = False) -> None:
        self._module = module
        self._host = Host(torch=torch)
        self._last: Future[Any] | None = None
        self._lock = Lock()
        self.is_warm = False

    @property
    def pid(self) -> int | None:
        return self._host.pid

    def ask(self, function: str, /, *, time_limit: float = TIME_LIMIT_SECONDS, **arguments: object) -> Any:
        def exchange() -> Any:
            if not self.pid:
                self._host.ask(f"{self._module}.{WARMING_JOB}")
                self.is_warm = True
            return self._host.ask(f"{self._module}.{function}", time_limit=time_limit, **arguments)

        # Waiting here, where a request can be cancelled, keeps abandoned ones from piling up.
        while True:
            jobs.checkpoint()
            with self._lock:
                if not (last := self._last) or last.done():
                    self._last = own = waiting.begin(exchange)
                    break
            wait([last], waiting.TICK_SECONDS)
        return waiting.finish(own)

    def close(self) -> None:
        # A host that is killed in the middle of a request starts once more.
        while self._last and not self._last.done():
            self._host.close()
            wait([self._last], waiting.TICK_SECONDS)
        self._host.close()
        self._last, self.is_warm = None, False


TEMPLATES = WarmHost("chat_templates")
MISTRAL = WarmHost("mistral_chats")
PICTURES = WarmHost("image_processors")
POSITIONS = WarmHost("rope_positions", torch=True)


def close_hosts() -> None:
    """They end with the app anyway, and start again when asked."""
    for host in (TEMPLATES, MISTRAL, PICTURES, POSITIONS):
        host.close()
