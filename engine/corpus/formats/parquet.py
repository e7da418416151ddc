"""Parquet, of which only the needed columns are read."""

from collections.abc import Iterator
from typing import Any

from engine.corpus.source import CHUNK_BYTES, Rows, Source
from engine.errors import InspectorError

HOW_TO_GET_IT = (
    "Parquet needs pyarrow, which the packaged app leaves out. Run from source with the extra `parquet` "
    "(`pip install pyarrow`), or convert the file to JSON Lines."
)
FIRST_ROWS = 64
MAX_ROWS_AT_ONCE = 8192


def rows(source: Source) -> Iterator[Rows]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise InspectorError(HOW_TO_GET_IT) from None
    with source.opened() as (content, _):
        try:
            yield from _rows(source, ParquetFile(content, buffer_size=CHUNK_BYTES, pre_buffer=False))
        except (pyarrow.ArrowException, ValueError) as error:
            raise InspectorError(f"It is not a whole Parquet file: {error}") from None


def _rows(source: Source, table: Any) -> Iterator[Rows]:
    if (sample := next(table.iter_batches(FIRST_ROWS), None)) is None:
        return
    fields = source.choose_fields(sample.to_pylist())
    columns = list({keys[0] for keys in (fields.text, fields.language) if keys})
    row_bytes = max(1, sample.select(columns).nbytes // len(sample))
    done = 0
    for batch in table.iter_batches(min(MAX_ROWS_AT_ONCE, CHUNK_BYTES // row_bytes + 1), columns=columns):
        numbers = range(done + 1, done + len(batch) + 1)
        done += len(batch)
        source.share_read = done / table.metadata.num_rows
        yield Rows(numbers, batch.to_pylist())
