"""A batch as the tensors that a model is called with."""

from engine.batch import Padded
from engine.export import arrays
from engine.export.escapes import json_text
from engine.export.formats import Chunks, Format

BATCH_FORMATS = (Format.JSON, Format.JSONL, Format.NPZ, Format.PT)


def export_batch(batch: Padded, format: Format) -> Chunks:
    """`format` is one of `BATCH_FORMATS`."""
    tensors = batch.tensors
    match format:
        case Format.NPZ:
            yield from arrays.npz_file(tensors)
        case Format.PT:
            yield from arrays.pt_file(tensors)
        case Format.JSON:
            yield b"{"
            yield from arrays.json_members(tensors)
            yield b"}\n"
        case _:
            for some in arrays.row_slices(tensors["input_ids"]):
                rows = zip(*(tensor[some].tolist() for tensor in tensors.values()), strict=True)
                yield "".join(f"{json_text(dict(zip(tensors, row, strict=True)))}\n" for row in rows).encode()
