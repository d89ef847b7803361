"""MLflow's scoring server, for a model in a folder."""

from pathlib import Path
from typing import Any

import yaml
from mlflow.models import Model
from mlflow.pyfunc import PyFuncModel, scoring_server

from centrolab.tracking.examples import read_example
from centrolab.tracking.foreign import load_pyfunc
from centrolab.tracking.model_files import is_centrolab_model, read_model
from centrolab.tracking.pyfunc import ServedModel


def scoring_app(folder: Path) -> Any:
    if not is_centrolab_model(folder):
        return scoring_server.init(load_pyfunc(folder))
    # Opened as data: the code in the folder does not run.
    manifest = Model.from_dict(yaml.safe_load((folder / "MLmodel").read_text(encoding="utf-8")))
    served = ServedModel(read_model(folder))
    model = served.model
    model.predict_matrix(model.schema.matrix(read_example(folder))[0])  # compile before serving
    return scoring_server.init(PyFuncModel(manifest, served))
