"""The example rows that travel with a model, and the answers that it gave when it was fitted.

Run as a module, this opens the model in a folder as a server would, and checks those answers.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from centrolab.evaluation.model import TableModel

_INPUT, _REQUEST = "input_example.json", "serving_input_example.json"
_ANSWERS = "example_predictions.json"


def _as_json(table: pd.DataFrame) -> dict[str, Any]:
    """pandas' own `to_json` rounds."""
    cells = table.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = None
    cells[(cells == np.inf) | (cells == -np.inf)] = None
    return json.loads(json.dumps({"columns": list(table), "data": cells.tolist()}, default=str))


def write_example(model: TableModel, example: pd.DataFrame, folder: Path) -> dict[str, str]:
    """Write the files, and return MLflow's description of them."""
    rows = _as_json(example)
    answers = model.predict_matrix(model.schema.matrix(example)[0])
    files = {_INPUT: rows, _REQUEST: {"dataframe_split": rows}, _ANSWERS: _as_json(answers)}
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return {
        "artifact_path": _INPUT,
        "serving_input_path": _REQUEST,
        "type": "dataframe",
        "pandas_orient": "split",
    }


def read_example(folder: Path) -> pd.DataFrame:
    return pd.DataFrame(**json.loads((folder / _INPUT).read_text()))


def reproduces_example(answers: pd.DataFrame, folder: Path) -> bool:
    """Whether these answers to `read_example` are the stored ones, up to rounding."""
    stored = pd.DataFrame(**json.loads((folder / _ANSWERS).read_text()))
    if list(answers) != list(stored) or list(answers["prediction"]) != list(stored["prediction"]):
        return False
    new, old = (each.iloc[:, 1:].to_numpy(float, na_value=np.nan) for each in (answers, stored))
    return np.allclose(new, old, rtol=0, atol=1e-5, equal_nan=True)


def _check(folder: Path) -> str | None:
    from mlflow.pyfunc import load_model

    try:
        with TemporaryDirectory() as scratch:  # a copy, since MLflow misreads %41 in a path
            model = load_model(str(shutil.copytree(folder, Path(scratch, "model"))))
            answers = model.predict(read_example(folder))
        same = reproduces_example(answers, folder)
    except Exception as error:
        return f"it does not load and predict in a new process: {' '.join(str(error).split())}"
    return None if same else "it does not reproduce its logged example predictions"


if __name__ == "__main__":
    sys.exit(_check(Path(sys.argv[1])))
