"""An MLflow model that centrolab did not make."""

from pathlib import Path
from typing import Any

import pandas as pd
from mlflow.pyfunc import PyFuncModel, load_model

from centrolab.errors import UserError


def _cause(error: Exception) -> str:
    """MLflow quotes the whole input before it says what is wrong."""
    return " ".join(str(error).rpartition(". Error: ")[2].split())[:400]


def load_pyfunc(folder: Path) -> PyFuncModel:
    try:
        return load_model(str(folder))
    except Exception as error:  # it runs the model's own code
        raise UserError(f"MLflow cannot load the model: {_cause(error)}") from error


class ForeignModel:
    def __init__(self, folder: Path) -> None:
        self._model = load_pyfunc(folder)
        schema = self._model.metadata.get_input_schema()
        is_named = schema is not None and schema.has_input_names()
        self._types: dict[str, Any] = {
            spec.name: getattr(spec.type, "name", None) for spec in (schema if is_named else [])
        }
        self.inputs = list(self._types)  # empty if the model does not say
        self.text_inputs = [name for name, kind in self._types.items() if kind == "string"]

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The model's own columns, or else `prediction`."""
        # A signature refuses 3 where it expects 3.0.
        floats = {"double": "float64", "float": "float32"}
        casts = {
            n: floats[kind] for n, kind in self._types.items() if kind in floats and n in frame
        }
        try:
            answer = self._model.predict(frame.astype(casts))
            table = pd.DataFrame(answer).set_axis(frame.index)
        except Exception as error:
            raise UserError(f"The model cannot predict these rows: {_cause(error)}") from error
        if isinstance(answer, pd.DataFrame | dict):
            return table
        if table.shape[1] == 1:
            return table.set_axis(["prediction"], axis=1)
        return table.add_prefix("prediction_")
