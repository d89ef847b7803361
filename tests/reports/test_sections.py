import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from centrolab.evaluation.ranking import across_data
from centrolab.evaluation.results import ModelResult, Outcome
from centrolab.evaluation.splits import CVOptions
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.page import render_report
from centrolab.reports.sections.across import tied_groups
from centrolab.reports.sections.outline import outline


def contents(*rankings, **extras):
    """Sections and exhibits by title; the first of a title wins."""
    found = {}

    def visit(section):
        found.setdefault(section.title, section)
        for exhibit in section.exhibits:
            found.setdefault(exhibit.title, exhibit)
        for child in filter(None, section.subsections):
            visit(child)

    for section in filter(None, outline(Outcome("compare", list(rankings), **extras))):
        visit(section)
    return found


@pytest.fixture(scope="module")
def loans(ranked, table):
    frame = table(shares=[0.7, 0.3])
    ranking = ranked(frame, costs={"bad": {"good": 5}}, audit="region")
    evaluation = ranking.best.evaluation
    return contents(ranking), frame.iloc[evaluation.rows], evaluation


def test_the_data_is_counted_as_pandas_counts_it(loans):
    found, frame, _ = loans
    assert found["Class balance"].data["rows"].to_dict() == frame["y"].value_counts().to_dict()
    assert found["Gaps"].data["gaps"].to_dict() == {"age": frame["age"].isna().sum()}
    assert found["region"].data.to_dict() == pd.crosstab(frame["region"], frame["y"]).to_dict()
    assert "Class overlap" in found


def test_spread_and_fit_times_are_over_the_folds(loans):
    found, _, evaluation = loans
    values = np.array([fold["f1"] for fold in evaluation.folds])
    assert found["Standard deviation"].data.loc["bayes", "f1"] == pytest.approx(values.std())
    deviation = np.abs(values - values.mean()).mean()
    assert found["Mean absolute deviation"].data.loc["bayes", "f1"] == pytest.approx(deviation)
    assert list(found["Time and size"].data.loc["bayes"])[:4] == [3, 1, 5, 15]


def test_cost_against_threshold_matches_a_plain_count(loans):
    found, frame, evaluation = loans
    bad, probability = (frame["y"] == "bad").to_numpy(), evaluation.predictions.probabilities[:, 0]
    for threshold, cost in found["Cost against threshold"].data["cost per row"].items():
        assert cost == pytest.approx(np.where(probability >= threshold, ~bad, 5 * bad).mean())


def test_the_audit_matches_a_plain_count(loans):
    found, frame, evaluation = loans
    north = (frame["region"] == "north").to_numpy()
    bad, refused = (frame["y"] == "bad").to_numpy()[north], evaluation.predictions.codes[north] == 0
    expected = {
        "rows": north.sum(),
        "positive rate": bad.mean(),
        "approval rate": 1 - refused.mean(),
        "error rate": (bad != refused).mean(),
        "false positive rate": refused[~bad].mean(),
        "false negative rate": 1 - refused[bad].mean(),
    }
    audit = found["Approval and error rates by region"].data
    assert audit.loc["north"].to_dict() == pytest.approx(expected)
    assert found["Decisions of bayes"].facts["Positive class"] == "bad"


def test_a_numeric_audit_column_is_banded_and_keeps_its_gaps(ranked, table):
    audit = contents(ranked(table(list("abc")), audit="age"))["Error rates by age"].data
    assert (len(audit), audit["rows"].sum()) == (6, 300)
    assert "(missing)" in audit.index


def test_ordinal_and_alarm_metrics_are_shown(ranked, table):
    found = contents(ranked(table(["1", "2", "3"]), ordered=True, alarm=[1]))
    assert {"Within one level", "Alarm sensitivity"} <= set(found["Decisions of bayes"].facts)
    assert {"mae", "specificity"} <= set(found["More metrics"].data)


def test_a_signal_is_shown_as_a_signal(ranked):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 50))).add_prefix("s")
    found = contents(ranked(frame.assign(y=list("abc") * 20), sampling_rate=10))
    assert found["The first signal of each class"].data.index[-1] == pytest.approx(4.9)
    assert "Correlation between columns" not in found


def test_the_page_holds_notes_failures_searches_and_own_exhibits(ranked, table, search):
    ranking = ranked(table())
    ranking.notes.append("svm is left out")
    ranking.results.append(ModelResult("table", "broken", "broken", error="ran out of memory"))
    of_paper = [Exhibit("Of the paper", "table", pd.DataFrame([1]))]
    ranking.results[1].exhibits.append(Exhibit("Own centroids", "table", pd.DataFrame([1])))
    ranking.results[0].search = ranking.results[1].search = search
    page = render_report(Outcome("compare", [ranking], exhibits=of_paper))
    expected = [
        "svm is left out", "The positive class is", "ran out of memory", "Of the paper",
        "Own centroids", "Search history of bayes", "Parameter importances of prior",
        "Pareto plot of bayes", "Search scores are optimistic", "C=1.5", "ROC curves",
        "Precision-recall curves", "Calibration curves", "Feature importance",
    ]  # fmt: skip
    assert [text for text in expected if text not in page] == []


def test_a_report_is_made_when_every_model_failed(ranked, table):
    ranking = ranked(table(), models={})
    ranking.results.append(ModelResult("table", "broken", "broken", error="ran out of memory"))
    page = render_report(Outcome("train", [ranking]))
    assert "No model finished." in page
    assert "ran out of memory" in page


@pytest.mark.parametrize("scheme", ["holdout", "folds"])
def test_many_classes_many_columns_and_a_class_of_one_row(ranked, scheme):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(521, 200))).add_prefix("x")
    frame = frame.assign(y=[*"abcdefghijklmnopqrstuvwxyz" * 20, "lonely"])
    ranking = ranked(frame, {"knn": KNeighborsClassifier()}, CVOptions(scheme))
    page = render_report(Outcome("train", [ranking]))
    assert "24 of 200 columns" in page
    assert "10 classes with the least area" in page
    assert len(page) < 600_000


def test_several_data_sets_are_compared_with_each_other_and_with_a_paper(ranked, table):
    models = {"bayes": GaussianNB(), **{f"{k}-nn": KNeighborsClassifier(k) for k in (1, 9)}}
    rankings = [ranked(table(rows=80, seed=seed), models, name=f"set{seed}") for seed in range(2)]
    rows = [("set0", "bayes", "f1", 0.9, 0.85), ("set1", "quoted", "f1", 0.7, np.nan)]
    published = pd.DataFrame(rows, columns=["data", "model", "metric", "published", "ours"])
    extras = {"across": across_data(rankings), "published": published, "source": "A paper"}
    found = contents(*rankings, **extras)
    scores = found["balanced_accuracy on each data set"].data
    assert (
        scores.loc[rankings[1].best.label, "set1"] == rankings[1].best.metrics[rankings[1].metric]
    )
    assert len(found["Wins and losses of the first model"].data) == 3
    assert found["Published and measured"].data["difference"][0] == "-0.0500"
    assert list(found["Published and measured: f1"].data["published"]) == [0.9, 0.7]
    page = render_report(Outcome("compare", rankings, **extras))
    assert all(text in page for text in ("Critical-difference diagram", "Friedman", "A paper"))


def test_tied_groups_are_the_longest_runs_within_the_critical_difference():
    ranks = np.array([1.0, 1.5, 2.1, 2.4, 5.0])
    assert tied_groups(ranks, 1.2) == [(0, 2), (1, 3)]
    assert tied_groups(ranks, 9) == [(0, 4)]
    assert tied_groups(ranks, 0.1) == []
