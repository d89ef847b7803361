import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import mlflow
import pandas as pd
import pytest
import requests
import yaml

from centrolab.errors import UserError
from centrolab.tracking.store import open_store
from centrolab.workflows.deploy import export
from centrolab.workflows.stored import model_folder
from tests.model_fixtures import assert_same_answers, make_loans, make_signals, train
from tests.server_fixtures import free_port, running_server

MODELS = sorted((Path(__file__).parents[2] / "conf" / "model").glob("*.yaml"))
PREDICT = """
import importlib.util, json, sys, mlflow.pyfunc, pandas as pd
assert not any(map(importlib.util.find_spec, sys.argv[2:]))
jobs = json.loads(sys.argv[1])
answers = {uri: mlflow.pyfunc.load_model(uri).predict(pd.read_csv(jobs[uri])) for uri in jobs}
print(json.dumps({uri: table.to_dict("list") for uri, table in answers.items()}))
"""


def predict_in_new_process(python, jobs, absent=(), **environment):
    """Plain MLflow's answers for each model URI and its CSV file."""
    done = subprocess.run(
        [python, "-c", PREDICT, json.dumps(jobs), *absent],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return {uri: pd.DataFrame(table) for uri, table in json.loads(done.stdout).items()}


@pytest.fixture(scope="module")
def every_model(model_store, tmp_path_factory):
    """Each shipped model's registered name, with a file of new rows and its answers to them."""
    folder, registered = tmp_path_factory.mktemp("rows"), {}
    for file in MODELS:
        settings = yaml.safe_load(file.read_text())
        is_signal = settings.get("preprocess") == "ecg"
        make, options = (make_signals, {"sampling_rate": 250}) if is_signal else (make_loans, {})
        quick = ["model.n_estimators=10"] if "n_estimators" in settings else []
        try:
            result = train(model_store, f"all-{file.stem}", file.stem, make(60), quick, **options)
        except UserError as error:
            if f"'{settings.get('extra')}' extra" not in str(error):
                raise
            continue
        rows, path = make(12, seed=1), str(folder / f"{file.stem}.csv")
        rows.to_csv(path, index=False)
        registered[f"all-{file.stem}"] = path, result.fitted.predict(rows)
    return registered


@pytest.fixture(scope="module")
def reloaded(every_model, model_store):
    jobs = {f"models:/{name}@challenger": path for name, (path, _) in every_model.items()}
    with open_store(str(model_store)) as store:
        uri = store.uri
    return predict_in_new_process(sys.executable, jobs, MLFLOW_TRACKING_URI=uri)


@pytest.mark.parametrize("name", [file.stem for file in MODELS])
def test_every_shipped_model_answers_alike_in_a_new_process(name, every_model, reloaded):
    if f"all-{name}" not in every_model:
        pytest.skip("its extra is not installed")
    assert_same_answers(reloaded[f"models:/all-{name}@challenger"], every_model[f"all-{name}"][1])


def requirements_of(folder):
    return {line.split("==")[0] for line in (folder / "requirements.txt").read_text().split()}


def test_a_model_lists_only_what_it_needs(loans_model, model_store):
    with model_folder("loans", str(model_store)) as folder:
        needed = {"mlflow-skinny", "numpy", "pandas", "scikit-learn", "scipy", "skops"}
        assert requirements_of(folder) == needed


def test_exported_models_predict_and_serve_with_only_their_requirements(
    every_model, model_store, workdir, monkeypatch
):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # four processes start there
    uv = shutil.which("uv", path=Path(sys.executable).parent) or pytest.skip("needs uv")
    python = workdir / "env" / "bin" / "python"
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, "env"], check=True)
    # One environment grows from model to model, so that each meets as little as can be.
    for names in (["all-logistic", "all-svm"], ["all-adaptive_kmeans"], ["all-lightgbm"]):
        for name in names:
            export(name, workdir / name, str(model_store))
        install = [uv, "pip", "install", "-q", "-p", python, "-r", f"{names[0]}/requirements.txt"]
        subprocess.run(install, check=True)
        jobs = {name: every_model[name][0] for name in names}
        absent = ["centrolab", "hydra", "optuna"]
        for name, answers in predict_in_new_process(
            python, jobs, absent, XDG_CACHE_HOME=str(workdir)
        ).items():
            assert_same_answers(answers, every_model[name][1])

    port, (path, expected) = free_port(), every_model["all-lightgbm"]
    serve = [
        python.with_name("mlflow"),
        "models",
        "serve",
        "-m",
        "all-lightgbm",
        "--env-manager=local",
        f"-p{port}",
    ]
    environment = os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    with running_server(serve, port, workdir / "log", env=environment):
        reply = requests.post(
            f"http://127.0.0.1:{port}/invocations",
            Path(path).read_bytes(),
            headers={"Content-Type": "text/csv"},
        )
    assert_same_answers(pd.DataFrame(reply.json()["predictions"]), expected)

    dockerfile = (workdir / "all-lightgbm" / "Dockerfile").read_text()
    assert re.findall("COPY .*", dockerfile) == ["COPY . /opt/ml/model"]
    assert "libgomp1" in dockerfile


def test_export_takes_an_empty_folder_and_spares_a_full_one(command, loans_model, workdir):
    (workdir / "out").mkdir()
    command("export", "loans", "out")
    (workdir / "out" / "MLmodel").write_text("mine")
    assert "not empty" in command("export", "loans", "out", status=1).err
    assert (workdir / "out" / "MLmodel").read_text() == "mine"


def test_a_logged_model_is_linked_to_its_run_and_leaves_global_state_alone(model_store, workdir):
    before = mlflow.get_tracking_uri()
    result = train(model_store, "linked")
    assert mlflow.get_tracking_uri() == before and mlflow.active_run() is None
    assert not list(workdir.iterdir())
    with open_store(str(model_store)) as store:
        run = store.client.get_run(result.run_id)
        logged = store.client.get_logged_model(run.outputs.model_outputs[0].model_id)
    assert run.data.tags["model_uri"] == result.model_uri == logged.model_uri
    assert (logged.status, logged.source_run_id) == ("READY", result.run_id)
    assert logged.params["C"] == "1.0"
    assert {m.key: m.value for m in logged.metrics}["accuracy"] == result.metrics["accuracy"]

    loaded = mlflow.pyfunc.load_model(logged.artifact_location)
    columns = ["income", "age", "job", "branch", "opened"]
    assert loaded.metadata.get_input_schema().input_names() == columns
    assert (
        list(loaded.predict(loaded.input_example))
        == loaded.metadata.signature.outputs.input_names()
    )


def test_the_bundled_code_does_not_hide_an_installed_centrolab(loans_model, model_store):
    with model_folder("loans", str(model_store)) as folder:
        script = "import sys, mlflow.pyfunc; mlflow.pyfunc.load_model(sys.argv[1]); "
        script += "import centrolab.cli.main"
        assert subprocess.run([sys.executable, "-c", script, folder]).returncode == 0
