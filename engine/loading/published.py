"""Tokenizers that are published as one file at a fixed address: tiktoken's encodings, and GLM-130B's."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from engine import cache, waiting
from engine.errors import Cancelled, InspectorError, library_errors
from engine.files import Files
from engine.folders import app_folder
from resources import table

GLM = "glm-130b"
GLM_FILE = "ice_text.model"
GLM_URL = "https://cloud.tsinghua.edu.cn/f/2c73ea6d3e7f4aed82ec/?dl=1"
"""Where the icetk package gets it."""
ICETK_FOLDER = "~/.icetk_models"


def names() -> list[str]:
    return [*(name for name, known in table("ranks")["known"].items() if "url" in known), GLM]


def fetch(name: str) -> Files:
    return _glm() if name == GLM else _ranks(name)


def icetk_folder() -> Path | None:
    """Where icetk keeps GLM-130B's model, if it has fetched it."""
    folder = Path(ICETK_FOLDER).expanduser()
    return folder if (folder / GLM_FILE).is_file() else None


def _ranks(name: str) -> Files:
    known = table("ranks")["known"][name]
    files = Files(name, name, app_folder("cache") / "downloads" / name, file_name := f"{name}.tiktoken")
    path = files.folder / file_name
    if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != known["sha256"]:
        from tiktoken.load import read_file_cached

        # This also finds a copy in TIKTOKEN_CACHE_DIR, as kept on machines with no network.
        _download(path, known["url"], lambda: read_file_cached(known["url"], known["sha256"]))
    return files


def _glm() -> Files:
    if folder := icetk_folder():
        return Files(GLM, "GLM-130B", folder)
    folder = app_folder("cache") / "downloads" / GLM
    if not (folder / GLM_FILE).is_file():
        _download(folder / GLM_FILE, GLM_URL, _glm_model)
    return Files(GLM, "GLM-130B", folder)


def _glm_model() -> bytes:
    from tiktoken.load import read_file

    from engine.libraries.sentencepiece import SentencePieceModel

    data = read_file(GLM_URL)
    # No checksum is published, but an error page must not stay in the cache as the model.
    SentencePieceModel(data, f"What {GLM_URL} serves")
    return data


def _download(path: Path, url: str, get: Callable[[], bytes]) -> None:
    try:
        with library_errors(f"{path.name} cannot be downloaded"):
            cache.write_atomically(path, waiting.finish(waiting.begin(get)))
    except Cancelled:
        raise
    except InspectorError as error:
        raise InspectorError(
            f"{error}\nCheck the connection, or get {url} elsewhere and open the file."
        ) from None
