"""How an estimator's own findings reach the report, as plain data with no drawing code."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Exhibit:
    """A titled table or chart.

    `data` is read by `kind`:

    - `table`, `heatmap`: as it stands, with its index as row labels.
    - `bars`: one group of bars per row, one colour per column.
    - `lines`: the index is x, and each column is a line.
    - `panels`: like `lines`, with each column on small axes of its own.
    - `scatter`: two or three coordinate columns; the index names each point's colour group.
      `marks` holds points to highlight, such as centres, in the same columns.
    """

    title: str
    kind: Literal["table", "heatmap", "bars", "lines", "panels", "scatter"]
    data: pd.DataFrame
    note: str = ""
    x_label: str = ""
    y_label: str = ""
    marks: pd.DataFrame | None = None


@dataclass(frozen=True)
class Training:
    """What an estimator was fitted on, with the names that the user knows it by."""

    X: Any
    y: np.ndarray | None
    feature_names: list[str]
    class_names: list[str]  # in the order of `classes_`
    row_numbers: np.ndarray  # in the user's table, from 1; 0 for a row made by resampling


@runtime_checkable
class Diagnosable(Protocol):
    def diagnostics(self, training: Training) -> list[Exhibit]: ...
