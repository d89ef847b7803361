"""Parquet files, whose numbers and dates keep their stored types."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from centrolab.data.readers import limits
from centrolab.data.readers.source import Request, Source
from centrolab.errors import UserError

_CELLS_PER_BATCH = 4_000_000


def open_parquet(path: Path, request: Request) -> Source:
    with pa.OSFile(str(path)) as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        schema, rows = file.schema_arrow, file.metadata.num_rows
    if request.in_memory:
        limits.check_cells(rows * len(schema))
    # pandas stores the row labels of a filtered or shuffled frame under such a name.
    kept = [at for at, name in enumerate(schema.names) if not name.startswith("__index_level_")]
    if not kept:
        raise UserError("The file is empty.")
    for at in kept:
        if pa.types.is_nested(schema.types[at]):
            raise UserError(
                f"Column {schema.names[at]!r} holds lists or records ({schema.types[at]}). "
                "Flatten it into plain columns, or remove it."
            )

    def batches() -> Iterator[pa.RecordBatch]:
        batch_rows = min(2**16, _CELLS_PER_BATCH // len(schema) + 1)
        with pa.OSFile(str(path)) as stream:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=2**16, pre_buffer=False)
            for batch in file.iter_batches(batch_rows):
                yield pa.record_batch(
                    [_plain(batch.column(at)) for at in kept], list(map(str, kept))
                )

    return Source([schema.names[at] for at in kept], batches)


def _plain(cells: pa.Array) -> pa.Array:
    """Leave numbers and timestamps as they are, and spell everything else as a CSV file would."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kind = cells.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_timestamp(kind):
        return cells
    if pa.types.is_boolean(kind):
        return pa.array(["False", "True"]).take(cells.cast(pa.int8()))
    if pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_date(kind):
        return cells.cast(pa.string())
    return pa.array(map(_spelled, cells.to_pylist()), pa.string())


def _spelled(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return None if value is None else str(value)
