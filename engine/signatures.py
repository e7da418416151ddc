"""What a file is, by its first bytes."""

import re
from collections.abc import Iterable

WEIGHTS = "a file of weights"
LFS_POINTER = "a Git LFS pointer"
WEB_PAGE = "an HTML page"
ARCHIVE = "an archive"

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
        ARCHIVE,
    ),
    (rb"\x7fELF|MZ.\0|\xcf\xfa\xed\xfe", "a program"),
    (rb"SQLite format 3\0", "a database"),
)
TEXT_SIGNATURES = (
    (rb"version https://git-lfs\.", LFS_POINTER),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)", WEB_PAGE),
)


def what_it_is(head: bytes) -> str | None:
    """Such as "a PDF document", for a file that begins with these bytes. None if it is nothing known."""
    return _first_match(BINARY_SIGNATURES + TEXT_SIGNATURES, head)


def binary_kind(head: bytes) -> str | None:
    """Like `what_it_is`, but None for whatever can be read as a text."""
    return _first_match(BINARY_SIGNATURES, head)


def _first_match(signatures: Iterable[tuple[bytes, str]], head: bytes) -> str | None:
    return next((kind for signature, kind in signatures if re.match(signature, head, re.DOTALL)), None)
