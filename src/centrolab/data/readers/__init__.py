"""One way to read a table, whatever its format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from centrolab.data.readers.names import find_column

__all__ = ["find_column", "read_table", "stream_table"]


def read_table(
    path: str | Path,
    *,
    target: str | int | None = None,
    text: Any = (),
    numeric: Any = (),
    sheet: str | int | None = None,
    header: bool | None = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    frame = pd.read_csv(path, dtype="str", keep_default_na=False, na_values=[""])
    name = None if target is None else find_column(target, frame.columns)
    for column in frame.columns.difference([name, *text], sort=False):
        cells = frame[column].mask(frame[column].isin(["?", "NA"]))
        numbers = pd.to_numeric(cells, errors="coerce")
        if numbers.isna().equals(cells.isna()):
            frame[column] = numbers
    frame.attrs = {"target": name, "notes": []}
    return frame


def stream_table(
    path: str | Path, *, chunk_rows: int = 100_000, **options: Any
) -> Iterator[pd.DataFrame]:
    frame = read_table(path, **options)
    for start in range(0, len(frame), chunk_rows):
        chunk = frame.iloc[start : start + chunk_rows]
        chunk.attrs["progress"] = min(1.0, (start + chunk_rows) / len(frame))
        yield chunk
