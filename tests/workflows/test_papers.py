"""Every shipped experiment runs, on a small budget, with its published figures beside ours."""

import pytest

import centrolab
from centrolab.config.folder import SHIPPED

# `health_profiles` belongs to `cluster`, whose tests run it.
SMALL = {
    "adaptive_kmeans_paper": ["cv.repeats=1"],
    "credit_paper": ["model.n_estimators=20"],
    "ecg_paper": ["model.n_estimators=20"],
    "imbalance_paper": ["data=hayes_roth,new_thyroid"],
}


def test_no_experiment_is_left_out():
    shipped = {path.stem for path in (SHIPPED / "experiment").glob("*.yaml")}
    assert shipped == {*SMALL, "health_profiles"}


@pytest.mark.parametrize("experiment", SMALL)
def test_the_experiment_reports_beside_the_paper(experiment, request, workdir):
    if experiment != "adaptive_kmeans_paper":
        request.getfixturevalue("shared_data")
    overrides = [f"experiment={experiment}", "tune.trials=0", "cv.folds=2", *SMALL[experiment]]
    outcome = centrolab.compare(overrides=overrides, jobs=1)
    assert [result.error for result in outcome.results if result.error] == []
    measured = outcome.published.dropna()
    assert len(measured) and measured["ours"].between(0.3, 1).all()
    assert "Published and measured" in outcome.report.read_text(encoding="utf-8")
