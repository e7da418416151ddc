"""Arrays of whole numbers as JSON lists, and as NumPy's and PyTorch's files."""

import io
from collections.abc import Iterable, Mapping
from importlib import import_module

import numpy as np

from engine.arrays import Integers
from engine.errors import InspectorError
from engine.export.escapes import json_text
from engine.export.formats import Chunks
from engine.export.tables import enclosed
from engine.jobs import slices

NUMBERS_AT_ONCE = 1 << 16
BYTES_AT_ONCE = 1 << 22
TENSOR_TYPE = np.dtype("<i8")
"""What models and loss functions take."""


def json_list(array: Integers) -> Chunks:
    """Nested, if the array has several dimensions."""
    parts: Iterable[bytes]
    if array.ndim == 1 and len(array) > NUMBERS_AT_ONCE and int(array.max()) - int(array.min()) < len(array):
        parts = _looked_up(array)
    else:
        parts = (str(array[some].tolist())[1:-1].encode() for some in row_slices(array))
    return enclosed(b"[", parts, b", ", b"]")


def json_members(arrays: Mapping[str, Integers]) -> Chunks:
    """The inside of a JSON object, without its braces."""
    for index, (name, array) in enumerate(arrays.items()):
        yield (",\n" * bool(index) + f"{json_text(name)}: ").encode()
        yield from json_list(array)


def npy_file(array: Integers) -> Chunks:
    header = io.BytesIO()
    description = {"descr": TENSOR_TYPE.str, "fortran_order": False, "shape": array.shape}
    np.lib.format.write_array_header_1_0(header, description)  # type: ignore[no-untyped-call]
    yield header.getvalue()
    for some in row_slices(array):
        yield array[some].astype(TENSOR_TYPE).tobytes()


def npz_file(arrays: Mapping[str, Integers]) -> Chunks:
    from zipfile import ZipFile

    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                member.writelines(npy_file(array))
    yield from _contents(file)


def pt_file(arrays: Integers | Mapping[str, Integers]) -> Chunks:
    """One tensor, or a dict of them."""
    try:
        torch = import_module("torch")
    except ImportError:
        raise InspectorError(
            "A .pt file needs PyTorch, which the packaged app leaves out. If you run from source, "
            "`pip install torch`. Or export NumPy's format and read that with torch.from_numpy."
        ) from None

    def tensor(array: Integers) -> object:
        return torch.from_numpy(array.astype(TENSOR_TYPE))

    file = io.BytesIO()
    if isinstance(arrays, Mapping):
        torch.save({name: tensor(array) for name, array in arrays.items()}, file)
    else:
        torch.save(tensor(arrays), file)
    yield from _contents(file)


def row_slices(array: Integers) -> Iterable[slice]:
    return slices(len(array), max(1, NUMBERS_AT_ONCE // max(1, array[:1].size)))


def _looked_up(numbers: Integers) -> Chunks:
    """Spells each value once. The table pads them with NULs to one width, which come out at the end."""
    lowest, highest = int(numbers.min()), int(numbers.max())
    spellings = np.array([b"%d, " % number for number in range(lowest, highest + 1)])
    for some in row_slices(numbers):
        padded = spellings.take(numbers[some].astype(np.intp) - lowest)
        yield padded.tobytes().translate(None, b"\0").removesuffix(b", ")


def _contents(file: io.BytesIO) -> Chunks:
    buffer = file.getbuffer()
    return (bytes(buffer[some]) for some in slices(len(buffer), BYTES_AT_ONCE))
