"""The rows of a file or a recording, in chunks, as a stored model needs them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from centrolab.data.readers import find_column, stream_table
from centrolab.data.readers.names import matching_names
from centrolab.data.schema import require_columns
from centrolab.data.signals import is_record, read_records, resample_fragments, sample_columns
from centrolab.errors import UserError
from centrolab.evaluation.model import TableModel

_CHUNK_CELLS, _CHUNK_ROWS = 4_000_000, 100_000


@dataclass
class InputFile:
    path: str
    sheet: str | None = None
    header: bool | None = None
    decimal: str | None = None
    lead: str | None = None
    sampling_rate: float | None = None  # of a table of fragments, if it is not the model's


@dataclass
class Needs:
    """What a model reads. `target` is read too where the file has it."""

    inputs: list[str]
    text: list[str]
    numeric: list[str] = field(default_factory=list)
    target: str | None = None
    sampling_rate: float | None = None

    @classmethod
    def of(cls, model: TableModel) -> "Needs":
        schema, target = model.schema, model.target.name if model.target else None
        return cls(
            schema.inputs, schema.text_inputs, schema.numeric_inputs, target, model.sampling_rate
        )


@dataclass
class Chunk:
    rows: pd.DataFrame
    kept: pd.DataFrame  # the columns to carry through, as they were written
    progress: float  # the share of the file up to its end


def read_chunks(
    file: InputFile, needs: Needs, keep: list[str], most_rows: int = _CHUNK_ROWS
) -> Iterator[Chunk]:
    size = max(1, min(most_rows, _CHUNK_CELLS // max(1, len(needs.inputs))))
    if file.sampling_rate is not None and (needs.sampling_rate is None or is_record(file.path)):
        raise UserError("--sampling-rate is for a table of fragments and a model of signals.")
    chunks = _record_chunks if is_record(file.path) else _table_chunks
    return chunks(file, needs, keep, size)


def _record_chunks(file: InputFile, needs: Needs, keep: list[str], size: int) -> Iterator[Chunk]:
    if needs.sampling_rate is None:
        raise UserError(f"{file.path} holds signals, and the model was fitted to a plain table.")
    windows = read_records(
        file.path, sampling_rate=needs.sampling_rate, window=len(needs.inputs), lead=file.lead
    )
    names = dict.fromkeys(["record", "start_s", *(find_column(name, windows) for name in keep)])
    samples = windows[sample_columns(windows)].set_axis(needs.inputs, axis=1)
    for start in range(0, len(windows), size):
        rows = slice(start, min(start + size, len(windows)))
        yield Chunk(samples[rows], windows[list(names)][rows], rows.stop / len(windows))


def _table_chunks(file: InputFile, needs: Needs, keep: list[str], size: int) -> Iterator[Chunk]:
    def stream(text: list[str], numeric: list[str]) -> Iterator[pd.DataFrame]:
        layout: dict[str, Any] = {"sheet": file.sheet, "header": file.header}
        return stream_table(
            file.path, text=text, numeric=numeric, decimal=file.decimal, chunk_rows=size, **layout
        )

    text = [*needs.text, *filter(None, [needs.target])]
    text += [name for name in keep if needs.inputs and not matching_names(name, needs.inputs)]
    written = None
    for rows in stream(text, needs.numeric):
        progress, rows.attrs = rows.attrs["progress"], {}  # pandas copies attrs into each column
        names = list(dict.fromkeys(find_column(name, rows.columns) for name in keep))
        kept = rows[names]
        if written or not all(pd.api.types.is_string_dtype(kind) for kind in kept.dtypes):
            written = written or stream(names, [])  # the model needs them read, the user as written
            kept = next(written)[names]
        if file.sampling_rate is not None and needs.sampling_rate is not None:
            rows = _resampled(rows, file.sampling_rate, needs.sampling_rate, needs.inputs)
        elif needs.sampling_rate is not None and set(sample_columns(rows)) > set(needs.inputs):
            raise UserError(
                f"The fragments have {len(sample_columns(rows))} samples, and the model reads "
                f"{len(needs.inputs)} at {needs.sampling_rate:g} Hz. If their rate differs, give "
                "--sampling-rate; else cut them to that length."
            )
        rows = _under_known_names(rows, [*needs.inputs, *filter(None, [needs.target])])
        require_columns(rows, needs.inputs)
        yield Chunk(rows if needs.inputs else rows.drop(columns=names), kept, progress)


def _under_known_names(rows: pd.DataFrame, wanted: list[str]) -> pd.DataFrame:
    """A file may write `AGE` for `age`."""
    present, known = set(rows.columns), set(wanted)
    spare = [name for name in rows.columns if name not in known]
    found = {name: matching_names(name, spare) for name in wanted if name not in present}
    return rows.rename(columns={was[0]: name for name, was in found.items() if len(was) == 1})


def _resampled(rows: pd.DataFrame, rate: float, new_rate: float, inputs: list[str]) -> pd.DataFrame:
    rows = resample_fragments(rows, rate=rate, new_rate=new_rate)
    samples = sample_columns(rows)
    if abs(len(samples) - len(inputs)) > 0.02 * len(inputs):  # more than rounding
        raise UserError(
            f"At {rate:g} Hz the fragments last {len(samples) / new_rate:.3g} s, "
            f"and the model reads {len(inputs) / new_rate:.3g} s. Cut them to that length."
        )
    fitted = rows[[samples[min(at, len(samples) - 1)] for at in range(len(inputs))]]
    return pd.concat([rows.drop(columns=samples), fitted.set_axis(inputs, axis=1)], axis=1)
