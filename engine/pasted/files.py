"""Ids in a file: NumPy's, PyTorch's, or printed. No file gets to run code."""

import codecs
import io
import math
import pickle
import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from engine.batch import MAX_ROWS
from engine.errors import InspectorError, library_errors, read_errors
from engine.files import HEAD_BYTES
from engine.inputs import Text
from engine.pasted.listing import MAX_IDS, UNNAMED, Listing, Rows, listing_of, too_many
from engine.pasted.printed import parse_ids
from engine.text_files import MAX_TEXT_FILE_BYTES, decode_text

NPY = re.compile(rb"\x93NUMPY")
NPZ = re.compile(rb"PK\x03\x04.{26}[^\0]*?\.npy", re.DOTALL)
PT = re.compile(rb"PK\x03\x04.{26}[^\0]*data\.pkl|\x80\x02\x8a\nl\xfc\x9cF", re.DOTALL)
JSON_IDS = re.compile(rb"""\s*(\[[\s\[]*\d[-\d\s,\[\]]*|[\[\s]*\{.*?["']input_ids["']:\s*\[.*)""", re.DOTALL)


def holds_ids(path: Path) -> bool:
    """Whether a file is plainly meant as ids. Bare numbers might as well be a text to inspect."""
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return False
    return _holds_arrays(head) or bool(JSON_IDS.fullmatch(head.removeprefix(codecs.BOM_UTF8)))


def open_ids(path: Path) -> Text | Listing:
    """Printed ids stay text, which can be edited."""
    data = _contents(path)
    return load_ids(data, name=path.name) if _holds_arrays(data) else decode_text(data, name=path.name)


def read_ids(path: Path, charset: str | None = None) -> Listing:
    return load_ids(_contents(path), charset, name=path.name)


def load_ids(data: bytes, charset: str | None = None, *, name: str = "The input") -> Listing:
    """The ids in the contents of a file, which messages call `name`."""
    if not _holds_arrays(data):
        return parse_ids(decode_text(data, charset, name=name).source)
    with library_errors(f"{name} cannot be read"):
        if data.startswith(b"PK") and _unpacked_size(data) > MAX_TEXT_FILE_BYTES:
            raise _too_large(name)
        if PT.match(data[:HEAD_BYTES]):
            saved = _load_tensors(data, name)
        else:
            saved = np.load(io.BytesIO(data), allow_pickle=False)
        values = saved if isinstance(saved, Mapping) else {UNNAMED: saved}
        keys = {str(key).lower(): key for key in values}
        return listing_of(keys, lambda key: _rows(values[keys[key]], name))


def _contents(path: Path) -> bytes:
    with read_errors(path):
        if path.stat().st_size > MAX_TEXT_FILE_BYTES:
            raise _too_large(str(path))
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_FILE_BYTES + 1)
    # A pipe has no size until it is read.
    if len(data) > MAX_TEXT_FILE_BYTES:
        raise _too_large(str(path))
    return data


def _holds_arrays(head: bytes) -> bool:
    """Whether a file that begins so is NumPy's or PyTorch's."""
    return any(signature.match(head[:HEAD_BYTES]) for signature in (NPY, NPZ, PT))


def _unpacked_size(data: bytes) -> int:
    with ZipFile(io.BytesIO(data)) as archive:
        return sum(member.file_size for member in archive.infolist())


def _load_tensors(data: bytes, name: str) -> object:
    try:
        torch = import_module("torch")
    except ImportError:
        raise InspectorError(
            f"{name} is PyTorch's, so reading it needs PyTorch, which the packaged app leaves out. "
            "If you run from source, `pip install torch`. Or save the ids with numpy.save."
        ) from None
    try:
        return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise InspectorError(
            f"{name} holds more than tensors, lists and dicts, and loading the rest could run code. "
            "Save the ids alone, or a BatchEncoding as dict(batch)."
        ) from None


def _rows(value: Any, name: str) -> Rows:
    """The last dimension runs along a row. A list of arrays may be ragged."""
    if isinstance(value, list | tuple) and value and np.ndim(value[0]):
        if len(value) > MAX_ROWS or sum(math.prod(np.shape(row)) for row in value) > MAX_IDS:
            raise too_many()
        return [row for part in value for row in _rows(part, name)]
    array = np.atleast_1d(value)
    if array.dtype.kind not in "biuf":
        raise InspectorError(f"{name} holds no ids. Save one array of them, or a dict with input_ids.")
    if array.size > MAX_IDS or math.prod(array.shape[:-1]) > MAX_ROWS:
        raise too_many()
    return list(array.reshape(-1, array.shape[-1])) if array.size else []


def _too_large(name: str) -> InspectorError:
    return InspectorError(f"{name} is over {MAX_TEXT_FILE_BYTES // 10**6} MB, too large for a list of ids.")
