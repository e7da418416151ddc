"""Talking to the Hub: what a repository holds, downloads, and what each failure means."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import BoundedSemaphore, Event
from typing import Any, TypeVar

import httpx2
import huggingface_hub
from huggingface_hub import constants, errors
from huggingface_hub.utils.tqdm import tqdm

from engine import jobs, waiting
from engine.errors import Cancelled, InspectorError, LoginNeeded, library_errors
from engine.loading.hub_address import Address

T = TypeVar("T")
AT_ONCE = 8
TIMEOUT_SECONDS = 15
# Progress and Cancel act between chunks, and the library's are larger than most tokenizers.
constants.DOWNLOAD_CHUNK_SIZE = 1 << 17


class Unavailable(InspectorError):
    """The Hub does not serve us at present, so a cached copy is the next best thing."""


def log_in(token: str) -> None:
    if not token.strip():
        raise InspectorError("The token is empty. Make one under Settings > Access Tokens on the Hub.")
    with library_errors("The Hub does not accept this token"):
        waiting.finish(waiting.begin(lambda: huggingface_hub.login(token.strip())))


class Repository:
    def __init__(self, address: Address) -> None:
        self.address = address
        self._api = huggingface_hub.HfApi(constants.ENDPOINT)
        self.commit: str | None = None
        self.listing: set[str] | None = None
        """The path of every file. Mirrors do not always tell."""
        with self._explained():
            waiting.finish(waiting.begin(self._list))

    def existing(self, paths: Collection[str]) -> list[str]:
        if self.listing is not None:
            return [path for path in paths if path in self.listing]
        found = self._each(self._exists, paths, jobs.checkpoint)
        return [path for path, exists in zip(paths, found, strict=True) if exists]

    def download(self, paths: Collection[str]) -> list[Path]:
        """Into the user's Hub cache, which keeps whole files only."""
        bars: list[tqdm] = []
        abandoned = Event()

        class Bar(tqdm):
            def __init__(self, **settings: Any) -> None:
                super().__init__(**settings | {"disable": True})  # type: ignore[no-untyped-call]
                bars.append(self)

            def update(self, n: float | None = 1) -> None:
                if abandoned.is_set():
                    raise Cancelled
                self.n += n or 0

            def update_transfer(self, _: float) -> None:
                """Having this method spares us a second bar for each file."""

            def set_transfer_postfix_str(self, *_: object, **__: object) -> None: ...

        def fetch(path: str) -> Path:
            address = self.address
            return Path(
                self._api.hf_hub_download(address.repository, path, revision=address.revision, tqdm_class=Bar)
            )

        def report() -> None:
            jobs.report(int(sum(bar.n for bar in bars)), int(sum(bar.total or bar.n for bar in bars)))

        try:
            return self._each(fetch, paths, report)
        finally:
            abandoned.set()

    def _each(self, call: Callable[[str], T], paths: Collection[str], tick: Callable[[], None]) -> list[T]:
        turns, abandoned = BoundedSemaphore(AT_ONCE), Event()

        def in_turn(path: str) -> T:
            with turns:
                if abandoned.is_set():
                    raise Cancelled
                return call(path)

        futures = [waiting.begin(partial(in_turn, path)) for path in paths]
        try:
            with self._explained():
                results = [waiting.finish(future, tick) for future in futures]
        finally:
            abandoned.set()
        tick()
        return results

    def _list(self) -> None:
        try:
            info = self._api.model_info(
                self.address.repository, revision=self.address.revision, timeout=TIMEOUT_SECONDS
            )
        except errors.HfHubHTTPError as error:
            if type(error) is not errors.HfHubHTTPError or error.response.status_code == 429:
                raise
        except ValueError:
            # A mirror may answer with something else than JSON.
            pass
        else:
            self.commit = info.sha
            self.listing = {file.rfilename for file in info.siblings} if info.siblings else None

    def _exists(self, path: str) -> bool:
        address = self.address
        url = huggingface_hub.hf_hub_url(
            address.repository, path, revision=address.revision, endpoint=self._api.endpoint
        )
        try:
            self.commit = self._api.get_hf_file_metadata(url=url, timeout=TIMEOUT_SECONDS).commit_hash
        except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError):
            raise
        except errors.HfHubHTTPError as error:
            # A mirror's 404 may lack the header by which the library knows a missing file.
            if error.response.status_code != 404:
                raise
            return False
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        with library_errors(f"{self.address} cannot be fetched"):
            try:
                yield
            except (OSError, httpx2.HTTPError) as error:
                is_wrapper = isinstance(error, errors.LocalEntryNotFoundError)
                raise _explanation(self.address, (is_wrapper and error.__cause__) or error) from error


def _explanation(address: Address, error: BaseException) -> InspectorError:
    repository, page = address.repository, f"{constants.ENDPOINT}/{address.repository}"
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    match error:
        case errors.GatedRepoError():
            return LoginNeeded(
                f"{repository} is gated. Accept its terms at {page}, and log in (hf auth login).", page
            )
        case errors.RevisionNotFoundError():
            return InspectorError(f"{repository} has no branch, tag or commit {address.revision}.")
        case errors.RepositoryNotFoundError():
            return not_found(address)
        case errors.OfflineModeIsEnabled():
            return Unavailable(f"{address} is not in the cache, and HF_HUB_OFFLINE forbids downloading it.")
        case _ if status in (401, 403):
            return LoginNeeded(
                f"The Hub refuses access to {repository}. Log in with a token that may read it.", page
            )
        case _ if status == 429:
            return Unavailable(
                f"The Hub is limiting the rate of your requests, so {address} was not fetched. "
                "Wait a few minutes, or log in for a higher limit."
            )
        case _ if status:
            return Unavailable(f"The Hub answers with error {status} for {address}. Try again later.")
        case httpx2.RemoteProtocolError() | httpx2.ReadError() | httpx2.ReadTimeout():
            return Unavailable(f"The download of {address} was cut off. Check the connection, and try again.")
        case httpx2.HTTPError():
            return Unavailable(
                f"{constants.ENDPOINT} cannot be reached to fetch {address} ({error}). "
                "Check the connection and the proxy."
            )
    return InspectorError(f"{address} cannot be fetched: {error}")


def not_found(address: Address) -> InspectorError:
    return InspectorError(
        f"{address} is not a file or folder here, and was not found on the Hub. Check the spelling. "
        "If the model is private, log in (hf auth login)."
    )
