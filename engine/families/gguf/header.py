"""The metadata at the start of a GGUF file. The weights after it are never read.

Every count and length in the file is checked against what is left before anything is made for it.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.errors import InspectorError, read_errors
from engine.jobs import checkpoint

MAGIC = b"GGUF"
VERSIONS = (2, 3)
MAX_HEADER_BYTES = 128 << 20
MAX_STRINGS = 2_000_000
MAX_KEYS = 20_000
MAX_TENSORS = 100_000
MAX_DIMENSIONS = 8
EMBEDDING = "token_embd.weight"

STRING, ARRAY = 8, 9
NUMBERS = {
    0: "u1", 1: "i1", 2: "<u2", 3: "<i2", 4: "<u4", 5: "<i4",
    6: "<f4", 7: "?", 10: "<u8", 11: "<i8", 12: "<f8",
}  # fmt: skip
LENGTH_BYTES = 8

Scalar = bool | int | float | str
Value = Scalar | list[str] | NDArray[Any]
Expected = TypeVar("Expected")


@dataclass(frozen=True, eq=False)
class Header:
    path: Path
    metadata: Mapping[str, Value]
    embedding_rows: int | None
    """How many ids the model takes. None if this file does not hold the token embedding."""

    def get(self, key: str, default: Expected) -> Expected:
        """A value of the same type as `default`."""
        value = self.metadata.get(key, default)
        if not isinstance(value, type(default)):
            raise InspectorError(f"{key} in {self.path} has the wrong type. Convert the model again.")
        return value


def read_header(path: Path) -> Header:
    with read_errors(path), path.open("rb") as file:
        return _Reader(file, path).header()


class _Reader:
    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path = file, path
        self._file_bytes = os.fstat(file.fileno()).st_size
        self._bytes_left = min(self._file_bytes, MAX_HEADER_BYTES)
        self._strings_left = MAX_STRINGS
        self._place = "its first bytes"

    def header(self) -> Header:
        self._check_format()
        tensor_count = self._count(8, MAX_TENSORS, "tensors")
        metadata = {}
        for _ in range(self._count(8, MAX_KEYS, "keys")):
            key = self._string()
            self._place = f"the key {key[:80]!r}"
            metadata[key] = self._value(self._integer(4))
        self._place = "its list of tensors"
        shapes = dict(self._tensor() for _ in range(tensor_count))
        embedding = shapes.get(EMBEDDING, [])
        return Header(self._path, metadata, embedding[1] if len(embedding) == 2 else None)

    def _check_format(self) -> None:
        if self._take(4) != MAGIC:
            raise InspectorError(f"{self._path} is not a GGUF file.")
        stored = self._take(4)
        if int.from_bytes(stored, "big") in VERSIONS:
            raise InspectorError(f"{self._path} is a big-endian GGUF. Open the model's little-endian file.")
        if (version := int.from_bytes(stored, "little")) not in VERSIONS:
            raise InspectorError(
                f"{self._path} is of GGUF version {version}, and only 2 and 3 open. Convert the model again."
            )

    def _value(self, value_type: int) -> Value:
        if value_type == STRING:
            return self._string()
        if value_type != ARRAY:
            number: Scalar = self._numbers(value_type, 1)[0].item()
            return number
        if (item_type := self._integer(4)) != STRING:
            return self._numbers(item_type, self._integer(8))
        count = self._count(8, self._strings_left, "strings")
        self._strings_left -= count
        self._require(count * LENGTH_BYTES)
        checkpoint()
        return [self._string() for _ in range(count)]

    def _numbers(self, number_type: int, count: int) -> NDArray[Any]:
        if number_type not in NUMBERS:
            raise self._damaged("an array of arrays" if number_type == ARRAY else "a value of no known type")
        dtype = np.dtype(NUMBERS[number_type])
        return np.frombuffer(self._take(count * dtype.itemsize), dtype)

    def _tensor(self) -> tuple[str, list[int]]:
        name = self._string()
        shape = [self._integer(8) for _ in range(self._count(4, MAX_DIMENSIONS, "dimensions"))]
        self._take(4 + 8)  # Its type and its offset.
        return name, shape

    def _string(self) -> str:
        length = int.from_bytes(self._take(LENGTH_BYTES), "little")
        return self._take(length).decode(errors="backslashreplace")

    def _count(self, size: int, limit: int, what: str) -> int:
        if (count := self._integer(size)) > limit:
            raise self._damaged(f"{count:,} {what}, more than any model has,")
        return count

    def _integer(self, size: int) -> int:
        return int.from_bytes(self._take(size), "little")

    def _take(self, size: int) -> bytes:
        if size > self._bytes_left or len(data := self._file.read(size)) < size:
            raise self._overrun(size)
        self._bytes_left -= size
        return data

    def _require(self, size: int) -> None:
        if size > self._bytes_left:
            raise self._overrun(size)

    def _overrun(self, size: int) -> InspectorError:
        if self._file.tell() + size <= self._file_bytes:
            return self._damaged(f"over {MAX_HEADER_BYTES >> 20} MiB of metadata")
        return InspectorError(
            f"{self._path} is cut short or damaged: it ends before {self._place} is complete. "
            "Download it again."
        )

    def _damaged(self, claim: str) -> InspectorError:
        return InspectorError(
            f"{self._path} is damaged: it claims {claim} at {self._place}. Download it again."
        )
