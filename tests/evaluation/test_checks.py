import re

import numpy as np
import pandas as pd
import pytest

from centrolab.config.overrides import parse_dimension
from centrolab.data.options import DataOptions
from centrolab.data.task import make_task
from centrolab.evaluation import jobs
from centrolab.evaluation.checks import find_problems
from centrolab.evaluation.metrics import Predictions, score
from centrolab.evaluation.ranking import evaluate, featureless_baseline
from centrolab.evaluation.results import ModelResult, Ranking, SearchResult, Trial
from centrolab.evaluation.splits import CVOptions, make_plan

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame({"x": RANDOM.normal(size=200).round(6), "y": np.arange(200) % 2})


def ranking_of(frame=FRAME, right=0.9, metric="accuracy", **options):
    """One model that is right about this share of the rows."""
    task = make_task(DataOptions(target="y", **options), frame)
    plan = make_plan(task, CVOptions(), 0, searching=False, nested=False)
    codes = np.where(np.random.default_rng(1).random(len(task.y)) < right, task.y, 1 - task.y)
    tested = []
    for _, rows in plan.outer:
        predictions = Predictions(codes[rows], np.eye(2)[codes[rows]])
        tested.append(
            jobs.Tested(rows, predictions, score(task.y[rows], predictions, task.target), None)
        )
    result = ModelResult("t", "m", "m", evaluation=evaluate(task, plan, metric, tested))
    return Ranking("t", task, plan, metric, [result], featureless_baseline(task, plan, metric))


def findings(ranking):
    return {finding.check: finding.message for finding in find_problems(ranking)}


def test_a_sound_run_has_no_finding():
    assert findings(ranking_of()) == {}


def test_a_leak_comes_with_the_option_that_drops_it():
    message = findings(ranking_of(FRAME.assign(**{"paid back": 1 - FRAME["y"]})))["leaking column"]
    assert message.endswith("--drop 'paid back'")


def test_many_duplicates_are_named_and_a_few_are_not():
    assert findings(ranking_of(pd.concat([FRAME, FRAME[:3]]))) == {}
    assert (
        "50 of 250 rows" in findings(ranking_of(pd.concat([FRAME, FRAME[:50]])))["duplicate rows"]
    )


def test_rows_shared_with_the_test_file_are_named(tmp_path):
    FRAME[140:].to_csv(tmp_path / "test.csv", index=False)
    ranking = ranking_of(FRAME[:150], test=str(tmp_path / "test.csv"))
    assert "10 of the test file's 60 rows" in findings(ranking)["duplicate rows"]


@pytest.mark.parametrize("metric", ["accuracy", "brier"])
def test_a_model_must_beat_dummy_in_the_metrics_direction(metric):
    assert "is no better" in findings(ranking_of(right=0.1, metric=metric))["no better than dummy"]
    assert findings(ranking_of(right=0.97, metric=metric)) == {}


def test_a_lead_within_chance_does_not_beat_dummy():
    assert "cannot be shown" in findings(ranking_of(right=0.53))["no better than dummy"]


def advised_range(ranking, spec, values, scores):
    trials = [
        Trial(number, {"p": value}, "complete", [{"accuracy": float(each)}], 0, 1)
        for number, (value, each) in enumerate(zip(values, scores, strict=True))
    ]
    best = max(trials, key=lambda trial: trial.metrics["accuracy"])
    space = {"p": parse_dimension("p", spec)}
    ranking.best.search = SearchResult(["accuracy"], space, trials, best, {}, [])
    message = findings(ranking).get("optimum at the edge")
    return message and re.search(r"model\.p='(.*)'$", message)[1]


@pytest.mark.parametrize(
    ("spec", "best", "expected"),
    [
        ("tag(log, interval(0.1, 1000))", 1000, "tag(log, interval(0.1, 100000))"),
        ("tag(log, interval(0.1, 1000))", 0.1, "tag(log, interval(0.001, 1000))"),
        ("tag(log, range(40, 400))", 40, "tag(log, range(10, 400))"),
        ("range(5, 20)", 20, "range(5, 35)"),
        ("range(5, 20)", 5, "range(1, 20)"),
        ("range(10, 50, 10)", 50, "range(10, 90, 10)"),
        ("interval(0.4, 0.9)", 0.9, "interval(0.4, 1)"),
        ("interval(0.4, 0.9)", 0.4, "interval(0.04, 0.9)"),
        ("interval(-2, 2)", -2, "interval(-6, 2)"),
        ("range(5, 20)", 12, None),
        ("range(1, 20)", 1, None),
        ("interval(0, 5)", 0, None),
        ("interval(0.4, 1)", 1, None),
    ],
)
def test_an_optimum_at_an_edge_that_can_move_comes_with_the_wider_range(spec, best, expected):
    dimension = parse_dimension("p", spec)
    values = np.linspace(dimension.low, dimension.high, 9).tolist()
    advised = advised_range(ranking_of(), spec, values, -np.abs(np.array(values) - best))
    assert advised == expected
    assert advised is None or parse_dimension("p", advised).integer == dimension.integer


def test_a_default_that_wins_from_outside_the_range_is_taken_in():
    advised = advised_range(ranking_of(), "range(40, 60)", [5, 45, 50, 60], [0.9, 0.5, 0.5, 0.5])
    assert advised == "range(1, 60)"


def test_a_plateau_that_reaches_the_edge_is_no_finding():
    values = [20, 17, 14, 11, 8, 5]
    assert advised_range(ranking_of(), "range(5, 20)", values, [9, 9, 9, 7, 6, 5]) is None


def test_twelve_trials_of_noise_seldom_raise_the_edge():
    ranking, random = ranking_of(), np.random.default_rng(0)
    raised = [
        advised_range(
            ranking, "interval(2, 9)", random.uniform(2, 9, 12).tolist(), random.random(12)
        )
        for _ in range(100)
    ]
    assert sum(map(bool, raised)) <= 7
