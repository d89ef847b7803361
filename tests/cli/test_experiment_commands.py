import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from sklearn.datasets import load_iris

from centrolab.cli.main import main

pytestmark = pytest.mark.usefixtures("workdir")


def test_json_is_all_of_standard_output_even_if_a_model_prints():
    arguments = [
        "compare",
        "data=iris,wine",
        "--json",
        "model=knn,svm",
        "tune.trials=0",
        "model.verbose=true",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "centrolab", *arguments], capture_output=True, text=True
    )
    results = json.loads(done.stdout)["results"]
    assert {(r["data"], r["model"], r["status"]) for r in results} == {
        (data, model, "ok") for data in ("iris", "wine") for model in ("knn", "svm")
    }
    for result in results:
        assert result["run_id"] and result["model_uri"] and result["params"]
        assert {"accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc"} <= set(
            result["metrics"]
        )
    assert "Warning" not in done.stderr


def test_a_multirun_on_an_awkward_path_prints_one_leaderboard(capsys):
    frame = load_iris(as_frame=True).frame.rename(columns={"target": "[b]Art, ${x}"})
    frame.to_csv("k=1 größe (2).csv", sep=";", decimal=",", index=False)
    arguments = [
        "k=1 größe (2).csv",
        "--target",
        "[b]art, ${x}",
        "-m",
        "model=knn",
        "model.n_neighbors=5,119",
    ]
    assert main(["train", *arguments]) == 0
    printed = capsys.readouterr().out
    assert printed.index("knn n_neighbors=5 ") < printed.index("knn n_neighbors=119")
    assert "balanced_accuracy on 5 stratified folds" in printed
    assert "worse" in printed and "centrolab ui" in printed
    assert Path(printed.split("Report:")[1].splitlines()[0].strip()).is_file()


def test_cfg_job_prints_the_config_and_stores_nothing(capsys):
    assert main(["tune", "data=wine", "model.alpha=0.2", "--cfg", "job"]) == 0
    assert yaml.safe_load(capsys.readouterr().out)["model"]["alpha"] == 0.2
    assert not Path("mlruns").exists()


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["absent.csv", "--target", "y"], "absent.csv"),
        (["empty.csv", "--target", "y"], "empty"),
        (["table.csv"], "--target 'y'"),
        (["table.csv", "y"], "takes one FILE"),
        (["table.csv", "--target", "y", "--group", "who"], "'who'"),
        (["model=logistic", "model.C=-1"], "'C' parameter"),
        (["tune.metric=expected_cost"], "data.costs"),
        (["--register", "a@b"], "a@b"),
    ],
)
def test_an_error_is_short_and_names_the_cause(arguments, hint, capsys):
    Path("empty.csv").touch()
    Path("table.csv").write_text("x,y\n" + "1,a\n2,b\n" * 9)
    assert main(["train", *arguments]) == 1
    error = capsys.readouterr().err.split("error: ")[-1]
    assert hint in error and len(error.splitlines()) <= 2


def test_help_imports_no_large_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "centrolab", "--help"],
        capture_output=True,
        text=True,
    )
    assert "compare" in done.stdout
    assert not any(name in done.stderr for name in ("numpy", "pandas", "mlflow", "hydra"))
