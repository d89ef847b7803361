"""Open a file of any supported format and type its columns, at once or chunk by chunk."""

import csv
import gzip
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pyarrow as pa

from centrolab.data.readers import limits
from centrolab.data.readers.arff import is_arff, open_arff
from centrolab.data.readers.columns import Column
from centrolab.data.readers.delimited import open_delimited
from centrolab.data.readers.parquet import open_parquet
from centrolab.data.readers.schema import TableTypes
from centrolab.data.readers.source import Request, Source
from centrolab.data.readers.textfile import TextFile
from centrolab.data.readers.workbook import open_workbook
from centrolab.errors import UserError, nearest
from centrolab.progress import progress_bar

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SIGNS_OF_DAMAGE = (
    EOFError,
    csv.Error,
    zlib.error,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    pa.ArrowInvalid,
)
_OTHER_FORMATS = {".json", ".jsonl", ".ndjson", ".xml", ".html", ".htm", ".pdf", ".pkl", ".npy"}


def read_table(
    path: str | os.PathLike[str],
    *,
    target: str | int | None = None,
    text: Iterable[str] = (),
    numeric: Iterable[str] = (),
    sheet: str | int | None = None,
    header: bool | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet, ARFF or KEEL file into numbers, dates and text.

    Args:
        path: The file. Text formats may be gzipped.
        target: A column's name or position (see `find_column`). It is returned as text.
        text: Columns to return as text, as written. Names that the file lacks are ignored.
        numeric: Columns that must hold numbers. Names that the file lacks are ignored.
        sheet: A workbook's sheet, by name or by position from 1.
        header: Whether the table starts with column names. By default the contents decide.
        decimal: The decimal mark, "." or ",". By default the contents decide.

    Returns:
        The table. `attrs["target"]` is the target's name in it, and `attrs["notes"]` lists the
        choices that the reader made, as sentences.

    Raises:
        UserError: If the file is missing, damaged, too large or ambiguous.
    """
    request = Request(target, _names(text), _names(numeric), sheet, header, decimal, in_memory=True)
    with _explained(path):
        return _load(_open(path, request), request)


def stream_table(
    path: str | os.PathLike[str],
    *,
    target: str | int | None = None,
    text: Iterable[str] = (),
    numeric: Iterable[str] = (),
    sheet: str | int | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    chunk_rows: int = 100_000,
) -> Iterator[pd.DataFrame]:
    """Yield the table of `read_table` in chunks of `chunk_rows` rows, in bounded memory.

    The file is read twice. The first pass settles the column types, so a fault anywhere in the
    file is raised before the first chunk. `attrs["progress"]` is the share of rows delivered.
    """
    if chunk_rows < 1:
        raise UserError(f"chunk_rows must be at least 1, not {chunk_rows!r}.")
    request = Request(
        target, _names(text), _names(numeric), sheet, header, decimal, in_memory=False
    )
    with _explained(path):
        source = _open(path, request)
        types = TableTypes(source, request)
        for batch in _read_ahead(source.batches()):
            types.see(batch)
        types.finish()
        done = 0
        for batch in _resized(source.batches(), chunk_rows):
            chunk = types.convert(batch)
            chunk.index += done
            done += len(chunk)
            chunk.attrs["progress"] = done / types.rows
            yield chunk


def _load(source: Source, request: Request) -> pd.DataFrame:
    types = TableTypes(source, request)
    # Per column and batch: the numbers if the cells were numbers, and otherwise the cells.
    kept: list[list[dict[str, pa.Array] | pa.Array]] = [[] for _ in types.columns]
    size = 0
    for batch in _read_ahead(source.batches()):
        limits.check_cells((types.rows + batch.num_rows) * batch.num_columns)
        for parts, numbers, cells in zip(kept, types.see(batch), batch.columns, strict=True):
            parts.append(numbers or cells)
            size += 0 if numbers else cells.nbytes
        limits.check_bytes(size)
    types.finish()

    # A column that turned out to be text after all needs its first cells back as written.
    columns = enumerate(types.columns)
    if late := [at for at, each in columns if not each.marks and isinstance(kept[at][0], dict)]:
        for position, batch in enumerate(source.batches()):
            for at in late:
                kept[at][position] = batch.column(at)

    def converted(column: Column, parts: list[dict[str, pa.Array] | pa.Array]) -> list[pa.Array]:
        done = [p[column.marks[0]] if isinstance(p, dict) else column.convert(p) for p in parts]
        parts.clear()
        return done

    return types.frame(converted, kept, types.rows)


def _open(given: str | os.PathLike[str], request: Request) -> Source:
    if request.decimal not in (None, ".", ","):
        raise UserError(f"The decimal mark must be '.' or ',', not {request.decimal!r}.")
    path = _existing_file(given)
    with path.open("rb") as stream:
        signature = stream.read(4)
    if signature in _WORKBOOK_SIGNATURES:
        return open_workbook(path, request)
    if signature == b"PAR1" and _ends_like_parquet(path):
        return open_parquet(path, request)
    if other := _OTHER_FORMATS & {suffix.lower() for suffix in path.suffixes[-1:]}:
        raise UserError(f"{other.pop()} files cannot be read. Save the table as CSV or Parquet.")
    file = TextFile(path, request.in_memory)
    return open_arff(file) if is_arff(file) else open_delimited(file, request)


def _ends_like_parquet(path: Path) -> bool:
    """A CSV file may start with a column called PAR1."""
    with path.open("rb") as stream:
        stream.seek(-4, os.SEEK_END)
        return stream.read() == b"PAR1" or path.suffix.lower() in (".parquet", ".pq")


def _existing_file(given: str | os.PathLike[str]) -> Path:
    path = Path(given)
    if not path.exists():
        path = Path(os.path.expanduser(path))  # noqa: PTH111  (pathlib raises on ~$book.xlsx)
    if path.is_file():
        return path
    if path.exists():
        raise UserError("This is a folder or a pipe. Give the path of a file.")
    neighbours = os.listdir(path.parent) if path.parent.is_dir() else []  # noqa: PTH208
    hint = f" The nearest are {nearest(path.name, neighbours[:5000])}." if neighbours else ""
    raise UserError(f"There is no such file.{hint}")


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn every way in which reading can fail into one line that names the file."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    except UnicodeError as error:
        raise UserError(
            f"{path}: The text cannot be decoded ({error}). Save it as UTF-8."
        ) from None
    except _SIGNS_OF_DAMAGE as error:
        raise UserError(f"{path}: The file is damaged or incomplete ({error}).") from None
    except OSError as error:
        raise UserError(f"{path}: The file cannot be read ({error.strerror or error}).") from None


def _names(columns: Iterable[str]) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(map(str, columns))


def _read_ahead(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Read the next batch on another thread while this one is typed, and show the progress."""
    with (
        progress_bar("Reading", None, "rows", unit_scale=True) as bar,
        ThreadPoolExecutor(1) as pool,
    ):
        coming = pool.submit(next, batches, None)
        while (batch := coming.result()) is not None:
            coming = pool.submit(next, batches, None)
            yield batch
            bar.update(batch.num_rows)


def _resized(batches: Iterator[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    waiting: list[pa.RecordBatch] = []
    room = rows
    for batch in batches:
        while len(batch) >= room:
            yield pa.concat_batches([*waiting, batch[:room]])
            batch, waiting, room = batch[room:], [], rows
        if len(batch):
            waiting.append(batch)
            room -= len(batch)
    if waiting:
        yield pa.concat_batches(waiting)
