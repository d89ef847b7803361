"""CSV output that is never left half written, and that a spreadsheet opens without running it."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from centrolab.errors import UserError

_FORMULA_START = r"^\s*[=+\-@]"
# Signs and digits alone, as in -1, +5% or the classes + and -, can call nothing.
_HARMLESS = r"^\s*[-+]+[$€£¥]?[\d.,]*([eE][-+]?\d+)?%?\s*$"
_BLOCK_CELLS = 1_000_000


def write_csv(tables: pd.DataFrame | Iterable[pd.DataFrame], path: str | Path | None) -> int:
    """Write a table, or its chunks, to `path` or to standard output. Returns the number of rows."""
    chunks = [tables] if isinstance(tables, pd.DataFrame) else tables
    if path is None:
        sys.stdout.flush()
        return _write(chunks, sys.stdout.buffer)
    with whole_file(path) as stream:
        return _write(chunks, stream)


def csv_text(table: pd.DataFrame) -> str:
    buffer = io.BytesIO()
    _write([table], buffer)
    return buffer.getvalue().decode()


@contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """A stream whose contents replace the file only if the block ends without an error."""
    given = Path(path).expanduser()
    try:
        if given.exists() and not given.is_file():  # a pipe or a device must not be replaced
            with given.open("wb") as stream:
                yield stream
            return
        final = given.resolve()
        final.parent.mkdir(parents=True, exist_ok=True)
        draft = final.with_name(f".{final.name[:50]}.{token_hex(4)}.part")
        try:
            with draft.open("xb") as stream:
                if final.exists():
                    draft.chmod(final.stat().st_mode)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}.") from error


def _write(chunks: Iterable[pd.DataFrame], stream: BinaryIO) -> int:
    rows = 0
    for number, chunk in enumerate(chunks):
        if number == 0:
            names = _cells(pd.Series([str(name) for name in chunk.columns])).to_pylist()
            stream.write(f"{','.join(names)}\n".encode())
        step = max(1, _BLOCK_CELLS // chunk.shape[1])
        for start in range(0, len(chunk), step):
            stream.write(_lines(chunk.iloc[start : start + step]))
        rows += len(chunk)
    stream.flush()
    return rows


def _lines(table: pd.DataFrame) -> pa.Buffer:
    """Arrow's string kernels are several times as fast as `to_csv`, and quote only where needed."""
    columns = [_cells(cells) for _, cells in table.items()]
    if len(columns) == 1:  # readers skip an empty line
        columns[0] = pc.if_else(pc.equal(columns[0], ""), '""', columns[0])
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*columns, ","), "", "\n")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
        return pa.array(column.to_numpy(), from_pandas=True).cast(pa.string()).fill_null("")
    codes, distinct = pd.factorize(column)
    texts = pa.chunked_array(pa.array(distinct.astype("str"))).combine_chunks().cast(pa.string())
    is_formula = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA_START), pc.match_substring_regex(texts, _HARMLESS)
    )
    texts = pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    # Some spreadsheets also split at ; and tab, where a formula could start.
    texts = pc.if_else(pc.match_substring_regex(texts, r'[",;\t\r\n]'), quoted, texts)
    return texts.take(pa.array(codes, mask=codes < 0)).fill_null("")
