import json
from dataclasses import replace

import pytest
from sklearn.metrics import confusion_matrix, recall_score

from centrolab.evaluation.results import ModelResult
from centrolab.reports.run_files import run_files


@pytest.fixture(scope="module")
def ranking(ranked, table):
    return ranked(table(["$x$", "très bon", "良好"]))


def test_the_confusion_matrix_agrees_with_scikit_learn(ranking):
    files = run_files(ranking.task, ranking.best)
    assert set(files) == {"confusion_matrix.png", "confusion_matrix.json"}
    stored, evaluation = json.loads(files["confusion_matrix.json"]), ranking.best.evaluation
    pair = ranking.task.y[evaluation.rows], evaluation.predictions.codes
    assert stored["counts_by_true_and_predicted"] == confusion_matrix(*pair).tolist()
    recalls = [stored["per_class"][name]["recall"] for name in stored["classes"]]
    assert recalls == pytest.approx(recall_score(*pair, average=None))


def test_a_search_adds_its_plots_and_numbers(ranking, search):
    files = run_files(ranking.task, replace(ranking.best, search=search))
    for name in ("search_history", "parameter_importances", "pareto"):
        assert files[f"{name}.png"].startswith(b"\x89PNG")
    assert json.loads(files["best_settings.json"])["params"] == {"C": 1.5}
    assert json.loads(files["parameter_importances.json"]) == {"C": 1.0}
    assert [each["trial"] for each in json.loads(files["pareto.json"])["front"]] == [0, 1]


def test_a_failed_model_keeps_its_error_and_what_its_search_found(ranking, search):
    failed = ModelResult("table", "m", "m", error="diverged", search=search)
    assert {"error.txt", "search_history.png"} <= set(run_files(ranking.task, failed))
    search.best = None
    assert run_files(ranking.task, failed) == {"error.txt": "diverged"}
