import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

from centrolab.data.options import DataOptions
from centrolab.data.task import make_task
from centrolab.evaluation import jobs
from centrolab.evaluation.checks import find_problems
from centrolab.evaluation.metrics import Predictions, score
from centrolab.evaluation.ranking import evaluate, featureless_baseline, rank
from centrolab.evaluation.results import ModelResult, Ranking, SearchResult, Trial
from centrolab.evaluation.space import Dimension
from centrolab.evaluation.splits import CVOptions, make_plan

METRIC = "balanced_accuracy"


def _result(task, plan, name, estimator):
    X, tested = np.nan_to_num(task.X), []
    for fold, (train, test) in enumerate(plan.outer):
        estimator.fit(X[train], task.y[train])
        probabilities = np.zeros((len(test), len(task.target.classes)))
        probabilities[:, estimator.classes_] = estimator.predict_proba(X[test])
        predictions = Predictions(probabilities.argmax(axis=1), probabilities)
        metrics = score(task.y[test], predictions, task.target)
        metrics |= {"fit_seconds": fold + 1.0, "predict_ms_per_1000": 2.0}
        importance = pd.Series(X.std(axis=0), task.schema.names)
        tested.append(jobs.Tested(test, predictions, metrics, importance))
    return ModelResult(task.name, name, name, evaluation=evaluate(task, plan, METRIC, tested))


@pytest.fixture(scope="session")
def ranked():
    """Ranks real estimators on a frame whose target is `y`, with no store and no search."""

    def ranked(frame, models=None, cv=None, **options):
        task = make_task(DataOptions(target="y", **options), frame)
        plan = make_plan(task, cv or CVOptions(), 0, searching=False, nested=False)
        models = {"bayes": GaussianNB(), "prior": DummyClassifier()} if models is None else models
        results = rank([_result(task, plan, *model) for model in models.items()], METRIC)
        baseline = featureless_baseline(task, plan, METRIC)
        ranking = Ranking(task.name, task, plan, METRIC, results, baseline)
        ranking.findings = find_problems(ranking)
        return ranking

    return ranked


@pytest.fixture(scope="session")
def table():
    """A table with two telling numbers, a category and gaps."""

    def table(classes=("good", "bad"), shares=None, rows=300, seed=0):
        random = np.random.default_rng(seed)
        codes = random.choice(len(classes), rows, p=shares)
        return pd.DataFrame(
            {
                "size": codes + random.normal(size=rows),
                "age": np.where(random.random(rows) < 0.1, np.nan, random.normal(codes, 2)),
                "region": random.choice(["north", "south"], rows),
                "y": np.array(classes)[codes],
            }
        )

    return table


@pytest.fixture
def search():
    """Two objectives, with a pruned and a failed trial."""
    scores = [(0.7, 1.0), (0.9, 3.0), (0.6, 2.0), (0.5, 9.0)]
    trials = [
        Trial(number, {"C": number + 0.5}, "complete", [{METRIC: a, "fit_seconds": b}], 0, 1)
        for number, (a, b) in enumerate(scores)
    ]
    trials[3].state = "pruned"
    trials.append(Trial(4, {"C": 9.0}, "failed", [], 0, 1, "diverged"))
    space = {"C": Dimension(low=0.1, high=10)}
    return SearchResult([METRIC, "fit_seconds"], space, trials, trials[1], {"C": 1.0}, trials[:2])
