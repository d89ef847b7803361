"""A table made ready to cluster: its features, and the columns that are kept out of them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from centrolab.data.options import DataOptions
from centrolab.data.readers import find_column
from centrolab.data.schema import Column, categorise
from centrolab.data.task import Features, load_table, make_features
from centrolab.errors import UserError

_MAX_WITHIN_VALUES = 100


@dataclass
class SideColumn:
    """A column that is no feature."""

    name: str
    codes: np.ndarray  # positions in `values`; -1 for a gap
    values: list[str]


@dataclass
class ClusterTable:
    features: Features
    label: SideColumn | None
    within: SideColumn | None
    inputs: Features  # what the model reads: the features, then the `within` column


def make_cluster_table(options: DataOptions, within: str | None) -> ClusterTable:
    """The target that the options or a built-in set name is the label."""
    frame = load_table(options).reset_index(drop=True)
    own_target, target, within, group, time = (
        None if name is None else find_column(name, frame.columns)
        for name in (frame.attrs.get("target"), options.target, within, options.group, options.time)
    )
    reserved = [name for name in (own_target, target, within, group, time) if name is not None]
    features = make_features(frame, options, reserved)

    def side(name: str, cells: pd.Series) -> SideColumn:
        codes, values = categorise(cells, name, options.fold_case, features.notes)
        if not values:
            raise UserError(f"The column {name!r} is empty.")
        return SideColumn(name, codes, values)

    table = ClusterTable(features, None, None, features)
    if (label := target or own_target) not in (None, within):
        table.label = side(str(label), frame[label].mask(frame[label].isin(["?"])))
    if within is not None:
        table.within = side(within, frame[within])
        table.inputs = _with_column(features, table.within, frame)
    return table


def _with_column(features: Features, within: SideColumn, frame: pd.DataFrame) -> Features:
    if len(within.values) > _MAX_WITHIN_VALUES:
        raise UserError(
            f"--within {within.name!r} has {len(within.values):,} values; it takes a column "
            f"with at most {_MAX_WITHIN_VALUES}."
        )
    column = Column(within.name, within.name, "category", within.values)
    schema = replace(features.schema, columns=[*features.schema.columns, column])
    example = features.example.copy()
    example[within.name] = frame.loc[example.index, within.name]
    codes = np.where(within.codes < 0, np.nan, within.codes)
    return replace(features, schema=schema, X=np.column_stack([features.X, codes]), example=example)
