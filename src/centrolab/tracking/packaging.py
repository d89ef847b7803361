"""A fitted model as an MLflow model: a folder that any MLflow tool can open and serve."""

import math
import re
import time
from pathlib import Path
from platform import python_version
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import yaml
from mlflow.entities import LoggedModelOutput, Metric, RunTag
from mlflow.models import Model, ModelSignature
from mlflow.types.schema import AnyType, ColSpec, Schema

from centrolab.credentials import redact
from centrolab.evaluation.model import TableModel
from centrolab.tracking.bundle import write_code
from centrolab.tracking.examples import write_example
from centrolab.tracking.model_files import FORMAT, LOADER, write_model
from centrolab.tracking.runs import Run, metric_name


def log_model(
    run: Run,
    name: str,
    model: TableModel,
    example: pd.DataFrame,
    params: dict[str, Any],
    metrics: dict[str, float],
) -> tuple[str, int]:
    """Log the model as an output of the run. Returns its URI and the size of its own files."""
    client = run.store.client
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        manifest = write_folder(model, example, folder)
        logged = client.create_logged_model(
            run.experiment_id,
            re.sub(r"[^\w-]", "_", name),
            run.id,
            params={metric_name(key): redact(str(value))[:6000] for key, value in params.items()},
            model_type="clusterer" if model.target is None else "classifier",
        )
        manifest.run_id, manifest.model_id = run.id, logged.model_id
        manifest.save(folder / "MLmodel")
        client.log_model_artifacts(logged.model_id, scratch)
    client.finalize_logged_model(logged.model_id, "READY")
    client.log_outputs(run.id, [LoggedModelOutput(logged.model_id, 0)])
    now = int(time.time() * 1000)
    scores = [
        Metric(metric_name(key), float(value), now, 0, logged.model_id)
        for key, value in metrics.items()
        if math.isfinite(value)
    ]
    client.log_batch(run.id, scores, tags=[RunTag("model_uri", logged.model_uri)])
    return logged.model_uri, manifest.model_size_bytes or 0


def write_folder(model: TableModel, example: pd.DataFrame, folder: Path) -> Model:
    """Write all of an MLflow model but its `MLmodel` file, whose contents are returned."""
    modules = write_model(model, folder)
    size = sum(file.stat().st_size for file in folder.iterdir())
    _write_environment(folder, write_code(folder / "code", modules))
    outputs = [ColSpec("double", name) for name in model.probability_columns]
    manifest = Model(
        signature=ModelSignature(
            # Any: see `pyfunc._skip_cell_checks`.
            Schema([ColSpec(AnyType(), name) for name in model.schema.inputs]),
            Schema([ColSpec("string", "prediction"), *outputs]),
        ),
        saved_input_example_info=write_example(model, example, folder),
        model_size_bytes=size,
    )
    manifest.add_flavor("centrolab", format=FORMAT)
    manifest.add_flavor(
        "python_function",
        loader_module=LOADER,
        code="code",
        env={"conda": "conda.yaml", "virtualenv": "python_env.yaml"},
        python_version=python_version(),
    )
    return manifest


def _write_environment(folder: Path, requirements: list[str]) -> None:
    python = python_version()
    conda = {
        "name": "model",
        "channels": ["conda-forge"],
        "dependencies": [f"python={python}", "pip", {"pip": requirements}],
    }
    virtualenv = {
        "python": python,
        "build_dependencies": ["pip"],
        "dependencies": ["-r requirements.txt"],
    }
    (folder / "requirements.txt").write_text("".join(f"{line}\n" for line in requirements))
    (folder / "conda.yaml").write_text(yaml.safe_dump(conda))
    (folder / "python_env.yaml").write_text(yaml.safe_dump(virtualenv))
