import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import centrolab
from centrolab.cli.main import main
from centrolab.config.folder import SHIPPED

pytestmark = pytest.mark.usefixtures("workdir")
KNN = make_pipeline(StandardScaler(), KNeighborsClassifier())


def folds(count):
    return StratifiedKFold(count, shuffle=True, random_state=0)


def children(client, result):
    experiment = client.get_run(result.run_id).info.experiment_id
    return client.search_runs([experiment], f"tags.mlflow.parentRunId = '{result.run_id}'")


def test_train_scores_as_scikit_learn_and_logs_the_evidence(client):
    result = centrolab.train("wine", model="knn").best
    expected = cross_val_score(KNN, *load_wine(return_X_y=True), cv=folds(5))
    run = client.get_run(result.run_id)
    assert [m.value for m in client.get_metric_history(result.run_id, "fold.accuracy")] == list(
        expected
    )
    assert run.data.metrics["accuracy"] == pytest.approx(expected.mean())
    assert run.data.metrics["accuracy_std"] == pytest.approx(expected.std())
    assert run.data.metrics["accuracy_mad"] == pytest.approx(
        np.abs(expected - expected.mean()).mean()
    )
    assert {f"fit_seconds{end}" for end in ("", "_min", "_max", "_total")} <= set(run.data.metrics)
    assert {"data_fingerprint", "version.scikit-learn"} <= set(run.data.tags)
    files = {file.path for file in client.list_artifacts(result.run_id)}
    assert {"config.yaml", "folds.csv", "report.html"} <= files
    assert any("confusion" in name for name in files)


def test_compare_equals_scikit_learns_nested_cross_validation():
    overrides = ["model.n_neighbors=choice(1,41)", "model.p=2", "tune.metric=accuracy"]
    result = centrolab.compare("wine", model="knn", overrides=overrides).best
    search = GridSearchCV(KNN, {"kneighborsclassifier__n_neighbors": [1, 41]}, cv=folds(3))
    expected = cross_val_score(search, *load_wine(return_X_y=True), cv=folds(5))
    assert [fold["accuracy"] for fold in result.evaluation.folds] == list(expected)


def test_shuffled_labels_score_at_chance_despite_search_selection_and_oversampling():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(240, 30))).assign(y=random.random(240) < 0.25)
    overrides = ["tune.trials=25", "select=moss", "resample=over"]
    result = centrolab.compare(frame, "y", model="knn", overrides=overrides, jobs=1).best
    assert result.metrics["balanced_accuracy"] == pytest.approx(0.5, abs=0.08)
    assert [each.title for each in result.exhibits] == ["Columns chosen for least overlap"]


def test_groups_stop_a_model_from_recognising_patients():
    random = np.random.default_rng(0)
    patients = pd.DataFrame(random.normal(size=(80, 4))).assign(y=np.arange(80) % 2)
    frame = patients.loc[patients.index.repeat(6)].rename_axis("patient").reset_index()
    options = {"model": "knn", "overrides": ["tune.trials=4"]}
    assert centrolab.tune(frame, "y", drop=["patient"], **options).best.metrics["accuracy"] > 0.9
    grouped = centrolab.compare(frame, "y", group="patient", **options).best.metrics
    assert max(grouped["accuracy"], grouped["search_balanced_accuracy"]) < 0.7


def test_tune_logs_each_trial_and_a_longer_sweep_continues_it(client, caplog):
    caplog.set_level("INFO", "centrolab")
    first = centrolab.tune("wine", model="adaptive_kmeans_paper", overrides=["tune.trials=5"]).best
    second = centrolab.tune(
        "wine", model="adaptive_kmeans_paper", overrides=["tune.trials=10"]
    ).best
    trials = children(client, second)
    assert second.run_id == first.run_id
    assert "resuming with 5 of 10 trials done" in caplog.text
    assert len({tuple(sorted(trial.data.params.items())) for trial in trials}) == len(trials) == 10
    for trial in trials:
        assert {"alpha", "theta_multiplier", "adjust_every"} <= set(trial.data.params)
        assert {"accuracy", "precision", "recall", "f1", "roc_auc"} <= set(trial.data.metrics)
    parent = client.get_run(second.run_id).data
    assert (
        parent.tags["best.alpha"] == parent.params["tuned_10.alpha"] == str(second.params["alpha"])
    )
    best = max(trial.data.metrics["balanced_accuracy"] for trial in trials)
    assert parent.metrics["search_balanced_accuracy"] == best


def test_a_change_of_data_space_folds_or_metric_starts_a_new_study():
    frame = load_wine(as_frame=True).frame

    def run_id(table=frame, *overrides, **options):
        overrides = ["tune.trials=2", *overrides]
        return centrolab.tune(
            table, "target", model="knn", overrides=overrides, **options
        ).best.run_id

    ids = [run_id(), run_id(frame[1:]), run_id(fresh=True)]
    ids += [run_id(frame, each) for each in ("model.p=1", "cv.folds=3", "tune.metric=f1")]
    assert len(set(ids)) == 6
    assert run_id() == ids[2]


def test_a_logged_config_gives_the_same_scores_on_other_workers(client, capsys):
    first = centrolab.compare(
        "iris",
        model="random_forest",
        jobs=1,
        overrides=["tune.trials=3", "seed=5", "model.n_estimators=5"],
    ).best
    config = client.download_artifacts(first.run_id, "config.yaml")
    assert main(["compare", "--config", config, "--jobs", "2", "--fresh", "--json"]) == 0
    (again,) = json.loads(capsys.readouterr().out)["results"]
    assert again["run_id"] != first.run_id
    assert again["params"] == first.params
    assert again["metrics"]["log_loss"] == first.metrics["log_loss"]


def test_one_failing_model_is_listed_and_the_rest_finish(client):
    outcome = centrolab.compare(
        "iris", model=["logistic", "knn"], overrides=["model.C=-1", "tune.trials=2"]
    )
    knn, logistic = outcome.results
    assert (knn.status, logistic.status) == ("ok", "failed")
    assert "all 2 trials failed" in logistic.error and "'C'" in logistic.error
    assert client.get_run(logistic.run_id).info.status == "FAILED"


def test_every_trials_model_can_be_logged(client):
    result = centrolab.tune(
        "iris", model="knn", overrides=["tune.trials=3", "tracking.log_models=all"]
    ).best
    assert len({trial.data.tags["model_uri"] for trial in children(client, result)}) == 3


def test_a_test_file_is_scored_and_never_learned_from():
    frame = load_wine(as_frame=True).frame.sample(frac=1, random_state=0)
    frame[:120].to_csv("train.csv", index=False)
    frame[120:].to_csv("test.csv", index=False)
    result = centrolab.train("train.csv", "target", model="knn", test="test.csv").best
    X, y = frame.drop(columns="target"), frame["target"]
    assert result.metrics["accuracy"] == KNN.fit(X[:120], y[:120]).score(X[120:], y[120:])
    assert result.fitted.predictor.estimator.n_samples_fit_ == 120


def test_a_hopeless_model_is_left_out_of_a_comparison():
    overrides = ["tune.trials=0", "model.max_rows=100"]
    with pytest.raises(centrolab.UserError, match="too slow"):
        centrolab.compare("iris", model=["svm", "knn"], overrides=overrides)
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(20_001), "y": np.arange(20_001) % 2})
    (ranking,) = centrolab.compare(
        frame, "y", model=["svm", "dummy"], overrides=overrides[:1]
    ).rankings
    assert [result.model for result in ranking.results] == ["dummy"]
    assert "svm is left out" in ranking.notes[0]


@pytest.mark.parametrize(
    "model", sorted({p.stem for p in (SHIPPED / "model").glob("*.yaml") if "ecg" not in p.stem})
)
def test_every_model_takes_awkward_names_labels_gaps_and_tiny_classes(model):
    random = np.random.default_rng(0)
    y = np.r_[np.arange(112) % 2, 2, 3, 3, 4, 4, 4, 4, 4]
    frame = pd.DataFrame(
        {
            "a:b": y + random.normal(0, 0.1, 120),
            "a,b": np.where(random.random(120) < 0.2, np.nan, y + random.normal(0, 0.2, 120)),
            "x[0]": np.where(random.random(120) < 0.05, None, np.array(list("pqrst"))[y]),
            "größe": random.choice(["none", "NA"], 120),
            "${x}": np.array(["<=50K", "très bon", "0.0", "True", "=SUM(A1)"])[y],
        }
    )
    outcome = centrolab.train(frame, "${x}", model=model, overrides=["cv.folds=2"], jobs=1)
    assert "'0.0' (1), '=SUM(A1)' (5), 'True' (2)" in " ".join(outcome.rankings[0].task.notes)
    agreement = (outcome.best.fitted.predict(frame)["prediction"] == frame["${x}"]).mean()
    assert agreement > (0.4 if model == "dummy" else 0.6)


def test_a_model_is_added_by_one_yaml_file(workdir):
    (workdir / "mine" / "model").mkdir(parents=True)
    Path("mine/model/ridge.yaml").write_text(
        "_target_: sklearn.linear_model.RidgeClassifier\n"
        "search_space:\n  alpha: tag(log, interval(0.01, 100))\n"
    )
    result = centrolab.tune(
        "wine", model="ridge", config_dir="mine", overrides=["tune.trials=4"]
    ).best
    assert result.metrics["roc_auc"] > 0.95
