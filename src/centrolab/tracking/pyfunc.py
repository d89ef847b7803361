"""A model as `mlflow.pyfunc` and MLflow's scoring server call it."""

from functools import cache
from typing import Any

import mlflow.pyfunc
import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException

from centrolab.errors import UserError
from centrolab.evaluation.model import TableModel
from centrolab.tracking.model_files import LOADER


class ServedModel:
    def __init__(self, model: TableModel) -> None:
        self.model = model
        _skip_cell_checks()

    def get_raw_model(self) -> TableModel:
        return self.model

    def predict(self, data: Any) -> pd.DataFrame:
        try:
            table = self.model.predict(_as_frame(data))
        except UserError as error:  # the server answers this one with 400 and its text
            raise MlflowException.invalid_parameter_value(str(error)) from None
        if np.isnan(table[table.columns[1]].to_numpy()).any():
            # JSON has null, and no NaN.
            return table.astype(dict.fromkeys(self.model.probability_columns, "Float64"))
        return table


def _as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    is_one_row = isinstance(data, dict) and not any(map(np.ndim, data.values()))
    try:
        return pd.DataFrame([data] if is_one_row else data)
    except (TypeError, ValueError) as error:
        raise UserError(f"The input is not a table with named columns: {error}") from None


@cache
def _skip_cell_checks() -> None:
    """Spare centrolab's models, and only them, MLflow's check of the input against the signature.

    The signature's columns have the type Any, since a typed one refuses 3 where 3.0 is expected.
    MLflow confirms that type cell by cell in Python, which takes many times as long as the
    prediction, and it has no setting for this. `Schema.matrix` does the real checks, so an MLflow
    without this function gives the same answers, more slowly.
    """
    if (check := getattr(mlflow.pyfunc, "_validate_prediction_input", None)) is None:
        return

    def check_others(data: Any, params: Any, *others: Any, **named: Any) -> Any:
        is_ours = any(isinstance(each, str) and each == LOADER for each in others)
        return (data, None) if is_ours else check(data, params, *others, **named)

    mlflow.pyfunc._validate_prediction_input = check_others  # type: ignore[attr-defined]
