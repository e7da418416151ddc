"""The hosts that chats keep alive, so that only the first request waits for an import."""

from concurrent.futures import Future, wait
from threading import Lock
from typing import Any

from engine import waiting
from engine.host import Host

WARMING_JOB = "warm_up"


class WarmHost:
    """A host for the jobs of one module of the child, whose start no cancelled request can cut short.

    Each keystroke cancels the request before it, and cancelling kills a busy host. Without this, a host
    would never finish its imports while the user types.
    """

    def __init__(self, module: str, *, torch: bool = False) -> None:
        self._module = module
        self._host = Host(torch=torch)
        self._warming: Future[Any] | None = None
        self._lock = Lock()

    @property
    def pid(self) -> int | None:
        return self._host.pid

    @property
    def is_warm(self) -> bool:
        return bool(self._warming and self._warming.done() and self.pid)

    def ask(self, function: str, /, *, time_limit: float, **arguments: object) -> Any:
        with self._lock:
            if not self._warming or (self._warming.done() and not self.pid):
                self._warming = waiting.begin(lambda: self._host.ask(f"{self._module}.{WARMING_JOB}"))
            warming = self._warming
        waiting.finish(warming)
        return self._host.ask(f"{self._module}.{function}", time_limit=time_limit, **arguments)

    def close(self) -> None:
        # A host that is killed in the middle of a request starts once more.
        while self._warming and not self._warming.done():
            self._host.close()
            wait([self._warming], waiting.TICK_SECONDS)
        self._host.close()


TEMPLATES = WarmHost("chat_templates")
MISTRAL = WarmHost("mistral_chats")
PICTURES = WarmHost("image_processors")
POSITIONS = WarmHost("rope_positions", torch=True)


def close_hosts() -> None:
    """They end with the app anyway, and start again when asked."""
    for host in (TEMPLATES, MISTRAL, PICTURES, POSITIONS):
        host.close()
