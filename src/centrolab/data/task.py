"""A table made ready to learn from: features, target and groups."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from centrolab.data.builtin import load_builtin
from centrolab.data.options import DataOptions
from centrolab.data.readers import find_column, read_table
from centrolab.data.roles import derived_column, feature_columns
from centrolab.data.schema import Column, Schema, categorise, with_text_names
from centrolab.data.signals import is_record, read_records, sample_columns
from centrolab.data.target import Target, read_target
from centrolab.errors import UserError

_EXAMPLE_ROWS = 5


@dataclass
class Features:
    """The rows of a table as a matrix (see `Schema`), which is all that clustering needs."""

    name: str
    schema: Schema
    X: np.ndarray
    row_numbers: np.ndarray  # in the user's table, from 1
    example: pd.DataFrame  # a few rows of the input columns, as they were read
    notes: list[str]  # the choices made on the way, as sentences
    sampling_rate: float | None  # where the rows are windows of a signal

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.X, self.schema)


@dataclass
class Task(Features):
    target: Target
    y: np.ndarray  # positions in `target.classes`
    groups: np.ndarray | None
    times: np.ndarray | None  # ranks; equal times have equal ranks
    test_from: int | None  # the first row of a separate test file
    audit: pd.Series | None  # the column that error rates are broken down by

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.X, self.schema, self.y, self.target.classes)


def fingerprint(*parts: Any) -> str:
    """A short hash of arrays and of values with a stable `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        is_array = isinstance(part, np.ndarray)
        digest.update(np.ascontiguousarray(part).data if is_array else repr(part).encode())
    return digest.hexdigest()[:16]


def load_table(options: DataOptions, path: str | None = None) -> pd.DataFrame:
    """The table at `path`, or else the one that the options name."""
    path = path or options.path
    if path is None:
        if options.builtin is None:
            raise UserError("No data: give a FILE, or name a built-in set as in data=wine.")
        return load_builtin(options.builtin)
    if is_record(path):
        if options.sampling_rate is None or options.window is None:
            raise UserError(f"{path} holds signals: set data.sampling_rate and data.window.")
        return read_records(
            path, sampling_rate=options.sampling_rate, window=options.window, lead=options.lead
        )
    return read_table(
        path,
        target=options.target,
        text=options.categorical,
        numeric=options.numeric,
        sheet=options.sheet,
        header=options.header,
        decimal=options.decimal,
    )


def make_features(frame: pd.DataFrame, options: DataOptions, reserved: list[str]) -> Features:
    """Turn every useful column that is not `reserved` for another role into features."""

    def find(names: list[str]) -> list[str]:
        return [find_column(name, frame.columns) for name in names]

    notes = list(frame.attrs.get("notes", []))
    frame = frame.copy(deep=False)
    frame.attrs = {}  # pandas deep-copies them into every column taken
    forced = dict.fromkeys(find(options.numeric), "number")
    forced |= dict.fromkeys(find(options.categorical), "category")
    excluded = {*reserved, *find(options.drop)}
    names = [name for name in find(options.features) or frame.columns if name not in excluded]
    columns = []
    if options.sampling_rate is None:
        for name in names:
            columns += feature_columns(
                frame[name], name, forced.get(name), options.fold_case, notes
            )
    else:  # a row is a signal, and nothing but its samples may pass for one
        samples = sample_columns(names) or frame[names].select_dtypes("number").columns
        columns = [Column(name, name, "number") for name in samples]
    for name, rule in options.derive.items():
        columns.append(derived_column(frame, name, rule, options.fold_case, notes))
        if set(columns[-1].sources) & set(reserved) or name in frame.columns:
            raise UserError(f"data.derive.{name} needs a new name and a feature as its column.")
    if not columns:
        raise UserError(f"No column is left to learn from. {' '.join(notes[-3:])}")
    schema = Schema(columns, options.fold_case)
    return Features(
        name=options.name or Path(options.path or "table").name.split(".")[0],
        schema=schema,
        X=np.ascontiguousarray(schema.matrix(frame)[0]),
        row_numbers=frame.index.to_numpy() + 1,
        example=frame[schema.inputs].sample(min(_EXAMPLE_ROWS, len(frame)), random_state=0),
        notes=notes,
        sampling_rate=options.sampling_rate,
    )


def make_task(options: DataOptions, frame: pd.DataFrame | None = None) -> Task:
    """The task that the options describe, on `frame` if one is given."""
    frame = load_table(options) if frame is None else with_text_names(frame)
    frame = frame.reset_index(drop=True)
    if (wanted := frame.attrs.get("target") if options.target is None else options.target) is None:
        raise UserError(f"Name the column to predict, as in --target {frame.columns[-1]!r}.")
    target_name = find_column(wanted, frame.columns)
    group, time, audit = (
        None if name is None else find_column(name, [*frame.columns, *options.derive])
        for name in (options.group, options.time, options.audit)
    )
    training_rows = len(frame)
    if options.test is not None:
        frame = _with_test_file(frame, options)

    notes: list[str] = []
    target, codes = read_target(frame[target_name], target_name, options, notes)
    frame, y = frame[codes >= 0], codes[codes >= 0]
    reserved = [name for name in (target_name, group, time) if name is not None]
    features = make_features(frame, options, reserved)
    features.notes += notes
    derived = {column.name: column for column in features.schema.columns}

    def cells(name: str) -> pd.Series:
        return frame[name] if name in frame else derived[name].cells(frame)

    return Task(
        **vars(features),
        target=target,
        y=y,
        groups=None if group is None else _group_codes(cells(group), group, options),
        times=None if time is None else _time_ranks(cells(time), time),
        test_from=None if options.test is None else int((frame.index < training_rows).sum()),
        audit=None if audit is None else cells(audit).reset_index(drop=True),
    )


def _with_test_file(frame: pd.DataFrame, options: DataOptions) -> pd.DataFrame:
    is_text = [name for name in frame.columns if pd.api.types.is_string_dtype(frame[name])]
    test = load_table(replace(options, categorical=is_text), options.test)
    if absent := [name for name in frame.columns if name not in test.columns]:
        raise UserError(f"The test file {options.test} lacks the column {absent[0]!r}.")
    joined = pd.concat([frame, test[frame.columns]], ignore_index=True)
    joined.attrs = frame.attrs
    return joined


def _group_codes(cells: pd.Series, name: str, options: DataOptions) -> np.ndarray:
    codes, groups = categorise(cells, name, options.fold_case, [])
    if (codes < 0).any():
        raise UserError(f"The group column {name!r} has {(codes < 0).sum()} gaps; fill them in.")
    if len(groups) < 3:
        raise UserError(f"The group column {name!r} has {len(groups)} groups; splits need 3.")
    return codes


def _time_ranks(cells: pd.Series, name: str) -> np.ndarray:
    sortable = pd.api.types.is_numeric_dtype(cells) or pd.api.types.is_datetime64_any_dtype(cells)
    if not sortable or cells.isna().any():
        raise UserError(f"The time column {name!r} must hold dates or numbers, with no gaps.")
    return pd.factorize(cells, sort=True)[0]
