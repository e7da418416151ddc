"""What a file is, by its content, and what to say when it is not a tokenizer."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from engine.errors import InspectorError
from engine.files import Files
from engine.loading import layout, local, prefixes, readings

WEIGHTS = "a file of weights"
LFS_POINTER = "a Git LFS pointer"
WEB_PAGE = "an HTML page"
BINARY_SIGNATURES = (
    (rb"%PDF-\d", "a PDF document"),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|BM.{4}\0{4}|\0.{3}ftyp(avif|hei)",
        "an image",
    ),
    (rb"RIFF.{4}(WAVE|AVI )|OggS\0|fLaC\0|ID3[\x02-\x04]|\0.{3}ftyp|\x1aE\xdf\xa3", "an audio or video file"),
    (rb'.{4}\0{4}\{ *"|PK\x03\x04.{26}[^\0]*data\.pkl|\x80\x02\x8a\nl\xfc\x9cF|\x89HDF', WEIGHTS),
    (rb"GGUF[\0-\x08]", "a GGUF model"),
    (rb"\x80[\x02-\x05]", "a Python pickle"),
    (rb"\x93NUMPY", "a NumPy array"),
    (rb"PAR1\x15", "a Parquet table"),
    (rb"PK\x03\x04.*(\[Content_Types\]\.xml|opendocument)|\xd0\xcf\x11\xe0", "an office document"),
    (
        rb"PK\x03\x04|\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\(\xb5/\xfd|Rar!\x1a|.{257}ustar[\0 ]+[\0\d]",
        "an archive",
    ),
    (rb"\x7fELF|MZ.\0|\xcf\xfa\xed\xfe", "a program"),
    (rb"SQLite format 3\0", "a database"),
)
TEXT_SIGNATURES = (
    (rb"version https://git-lfs\.", LFS_POINTER),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)", WEB_PAGE),
)
ADVICE = {
    WEIGHTS: "The tokenizer is usually in its folder: open that.",
    LFS_POINTER: "Run `git lfs pull` in its folder to get the real file.",
    WEB_PAGE: "The download probably saved an error or a login page. Download the raw file again.",
    "an archive": "Unpack it, and open the folder.",
}
WHAT_OPENS = "Open a tokenizer.json, a SentencePiece model, a rank file, a GGUF or a model's folder."


def what_it_is(head: bytes) -> str | None:
    """Such as "a PDF document", for a file that begins with these bytes. None if it is nothing known."""
    return _first_match(BINARY_SIGNATURES + TEXT_SIGNATURES, head)


def binary_kind(head: bytes) -> str | None:
    """Like `what_it_is`, but None for whatever can be read as a text."""
    return _first_match(BINARY_SIGNATURES, head)


def is_tokenizer(path: Path) -> bool:
    """Whether a path is for `load` rather than a text. A damaged tokenizer is, so that `load` explains."""
    try:
        files = prefixes.without_prefix(local.locate(path))
    except InspectorError:
        return os.path.isdir(path)  # noqa: PTH112
    if not files.chosen:
        return bool(readings.of(files))
    if layout.is_vocabulary(files.chosen) and not files.chosen.endswith(".txt"):
        return True
    return bool(readings.of(files))


def refuse_damaged(files: Files, names: Iterable[str]) -> None:
    """Raise for the first of these files that is plainly not what a tokenizer needs."""
    for name in filter(files.has, names):
        path, head = files.folder / name, files.head(name)
        if not head.strip(b"\0 \r\n"):
            raise InspectorError(f"{path} is empty. Download or copy it again.")
        if (kind := what_it_is(head)) and not readings.of_file(files, name):
            raise InspectorError(f"{path} is {kind}, not a tokenizer. {ADVICE.get(kind, WHAT_OPENS)}")
        if name.lower().endswith((".json", ".txt")) and not readings.of_file(files, name):
            _require_utf8(path, files.read(name))
        if name in layout.PARTS and name.endswith(".txt") and b"\r" in head and b"\n" not in head:
            raise InspectorError(f"The lines of {path} end in CR alone. Save it with LF or CRLF line ends.")
        if name.endswith(".json"):
            files.json(name)


def not_a_tokenizer(files: Files) -> InspectorError:
    """Why no family reads these files."""
    names = [files.chosen] if files.chosen else local.usual_files(files.folder)
    refuse_damaged(files, names)
    if parts := [name for name in names if name in layout.PARTS]:
        return InspectorError(
            f"{parts[0]} is only part of a tokenizer, and {files.folder} has no tokenizer_config.json or "
            "config.json to say which kind. Put the model's other files beside it."
        )
    if not files.chosen:
        return InspectorError(f"{files.source} holds no tokenizer. {WHAT_OPENS}")
    kind = "JSON of another kind, " if files.head(files.chosen).lstrip().startswith((b"{", b"[")) else ""
    return InspectorError(f"{files.folder / files.chosen} is {kind}not a tokenizer. {WHAT_OPENS}")


def _require_utf8(path: Path, data: bytes) -> None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InspectorError(
            f"{path} is not UTF-8 at line {line:,}, and tokenizer libraries read nothing else. "
            "Save it as UTF-8, or download it again."
        ) from None


def _first_match(signatures: Iterable[tuple[bytes, str]], head: bytes) -> str | None:
    return next((kind for signature, kind in signatures if re.match(signature, head, re.DOTALL)), None)
