"""A small Hub on loopback.

with serving(tmp_path) as hub:
    hub.add("owner/name", folder)
    engine.load("owner/name")
"""

import hashlib
import json
import re
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from urllib.parse import unquote, urlsplit

import pytest

TOKEN = "hf_valid"
INFO = re.compile(r"/api/models/(.+?)(?:/revision/(.+))?")
FILE = re.compile(r"/(.+?)/resolve/([^/]+)/(.+)")


@dataclass(frozen=True)
class Revision:
    files: dict
    gated: bool

    @property
    def commit(self):
        return hashlib.sha1(b"".join(name.encode() + data for name, data in self.files.items())).hexdigest()


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.requests = []
        """The method and path of each."""
        self.lists_files = True
        self.status = None
        """If set, the answer to everything."""
        self.cut_off = set()
        """The files whose download breaks halfway."""
        self.stalled = set()
        """The files whose download waits halfway, until `resume` is set."""
        self.resume = Event()
        self._thread = Thread(target=self.serve_forever, args=(0.01,), daemon=True)
        self._thread.start()

    def add(self, repository, folder, revision="main", gated=False):
        """Serve the files that `folder` holds now. A gated repository wants `TOKEN`."""
        paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        self.repositories.setdefault(repository, {})[revision] = Revision(files, gated)

    @property
    def downloaded(self):
        return {
            match[3] for method, path in self.requests if method == "GET" and (match := FILE.fullmatch(path))
        }

    def go_offline(self):
        self.resume.set()
        self.shutdown()
        self.server_close()
        self._thread.join()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, urlsplit(self.path).path
        hub.requests.append((self.command, path))
        logged_in = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        info, file = INFO.fullmatch(path), FILE.fullmatch(path)
        if hub.status:
            return self.answer(hub.status)
        if path == "/api/whoami-v2":
            return self.answer(200, b'{"name": "user"}') if logged_in else self.answer(401)
        if not (match := info or file) or (info and not hub.lists_files):
            return self.answer(404)
        if match[1] not in hub.repositories:
            return self.answer(401, error="RepoNotFound")
        if not (revision := hub.repositories[match[1]].get(unquote(match[2] or "main"))):
            return self.answer(404, error="RevisionNotFound")
        if info:
            siblings = [{"rfilename": name} for name in revision.files]
            return self.answer(
                200, json.dumps({"id": match[1], "sha": revision.commit, "siblings": siblings}).encode()
            )
        if revision.gated and not logged_in:
            return self.answer(401, error="GatedRepo")
        if (name := unquote(file[3])) not in revision.files:
            return self.answer(404, error="EntryNotFound", commit=revision.commit)
        return self.answer(200, revision.files[name], commit=revision.commit, name=name)

    do_HEAD = do_GET

    def answer(self, status, body=b"", error="", commit="", name=None):
        self.send_response(status)
        headers = {"X-Error-Code": error, "X-Repo-Commit": commit, "ETag": hashlib.sha1(body).hexdigest()}
        for key, value in {**headers, "Content-Length": str(len(body))}.items():
            if value:
                self.send_header(key, value)
        self.end_headers()
        if self.command == "HEAD":
            return
        with suppress(ConnectionError):
            self.wfile.write(body[: len(body) // 2])
            if name in self.server.stalled:
                self.server.resume.wait()
            if name not in self.server.cut_off:
                self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """Point this process and its children at a new Hub, with an empty cache and no login in `folder`."""
    from huggingface_hub import constants, hf_api

    hub, home = Hub(), Path(folder) / "hf-home"
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HF_TOKEN", "HF_HUB_OFFLINE", "HF_HUB_CACHE", "HF_TOKEN_PATH"):
            patch.delenv(name, raising=False)
        for name, value in {"HF_ENDPOINT": hub.url, "HF_HOME": home, "no_proxy": "127.0.0.1"}.items():
            patch.setenv(name, str(value))
        # The library read the environment when it was imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        patch.setattr(constants, "ENDPOINT", hub.url)
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))
        patch.setattr(constants, "HF_TOKEN_PATH", str(home / "token"))
        patch.setattr(constants, "HF_STORED_TOKENS_PATH", str(home / "stored_tokens"))
        patch.setattr(hf_api.api, "endpoint", hub.url)
        try:
            yield hub
        finally:
            hub.go_offline()
