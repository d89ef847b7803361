"""From the outer splits' predictions to scores with intervals, and to an order of merit."""

import numpy as np
import pandas as pd

from centrolab.data.task import Task
from centrolab.evaluation.jobs import Tested
from centrolab.evaluation.metrics import TIMINGS, Predictions, confusion_matrix, direction, score
from centrolab.evaluation.results import Evaluation, ModelResult, Ranking, mean_metrics
from centrolab.evaluation.significance import ALPHA, AcrossData, Samples, compare_across_data, holm
from centrolab.evaluation.splits import Plan
from centrolab.methods.credit.costs import cheapest_class

_JACKKNIFE_BLOCKS = 20


def evaluate(task: Task, plan: Plan, metric: str, tested: list[Tested]) -> Evaluation:
    rows = np.concatenate([each.rows for each in tested])
    predictions = Predictions(
        np.concatenate([each.predictions.codes for each in tested]),
        np.vstack([each.predictions.probabilities for each in tested]),
    )
    folds = [each.metrics for each in tested]
    metrics = mean_metrics(folds)
    if plan.pooled or metric not in metrics:
        metrics |= score(task.y[rows], predictions, task.target)
    if len(tested) > 1 or metric in TIMINGS:
        overlap = float(np.mean([len(split.test) / len(split.train) for split in plan.outer]))
        samples = Samples(np.array([fold.get(metric, np.nan) for fold in folds]), overlap)
    else:
        samples = jackknife(task, rows, predictions, metric)
    if (predictions.codes == task.y[rows]).all() and direction(metric) > 0:
        # No error means no spread, yet few rows prove little: the exact binomial bound.
        samples.least_margin = 1 - (ALPHA / 2) ** (1 / len(np.unique(rows)))
    importances = [each.importance for each in tested if each.importance is not None]
    importance = None
    if importances:
        importance = pd.concat(importances, axis=1).mean(axis=1).sort_values(ascending=False)
    confusion = confusion_matrix(task.y[rows], predictions.codes, len(task.target.classes))
    return Evaluation(metrics, folds, samples, rows, predictions, confusion, importance)


def jackknife(task: Task, rows: np.ndarray, predictions: Predictions, metric: str) -> Samples:
    """Pseudo-values of one test part, leaving out one block of rows, groups or times at a time."""
    y = task.y[rows]
    if task.groups is not None:
        units = np.unique(task.groups[rows], return_inverse=True)[1]
    elif task.times is not None:
        units = (
            np.argsort(np.argsort(task.times[rows], kind="stable")) * _JACKKNIFE_BLOCKS // len(y)
        )
    else:
        units = np.argsort(np.argsort(y, kind="stable"))
    blocks = units % _JACKKNIFE_BLOCKS
    names = np.unique(blocks)
    if len(names) < 2:
        return Samples(np.array([np.nan]), 0)

    def on(kept: np.ndarray) -> float:
        part = Predictions(predictions.codes[kept], predictions.probabilities[kept])
        return score(y[kept], part, task.target).get(metric, np.nan)

    without = np.array([on(blocks != name) for name in names])
    return Samples(len(names) * on(blocks >= 0) - (len(names) - 1) * without, 0)


def featureless_baseline(task: Task, plan: Plan, metric: str) -> Evaluation:
    """Predict each training part's class shares for every row."""
    tested = []
    for train, test in plan.outer:
        shares = np.bincount(task.y[train], minlength=len(task.target.classes)) / len(train)
        probabilities = np.tile(shares, (len(test), 1))
        costs = task.target.costs if metric == "expected_cost" else None
        codes = (
            probabilities.argmax(axis=1) if costs is None else cheapest_class(probabilities, costs)
        )
        predictions = Predictions(codes, probabilities)
        metrics = score(task.y[test], predictions, task.target) | dict.fromkeys(TIMINGS, 0.0)
        tested.append(Tested(test, predictions, metrics, None))
    return evaluate(task, plan, metric, tested)


def rank(results: list[ModelResult], metric: str) -> list[ModelResult]:
    """Best first, each with its p-value against the best. Log loss breaks ties."""
    scored = [(result, result.evaluation) for result in results if result.evaluation]
    scored.sort(
        key=lambda pair: (
            -round(direction(metric) * pair[1].metrics[metric], 12),
            pair[1].metrics["log_loss"],
        )
    )
    p_values = [(scored[0][1].samples - other.samples).p_value() for _, other in scored[1:]]
    for (result, _), p_value in zip(scored[1:], holm(p_values), strict=True):
        result.p_value = p_value
    return [result for result, _ in scored] + [each for each in results if not each.evaluation]


def across_data(rankings: list[Ranking]) -> AcrossData | None:
    """Tests over data sets, for the models that finished on all of them."""
    metrics = {ranking.metric for ranking in rankings}
    # Reruns of one table, as with several seeds, are not independent evidence.
    tables = {ranking.task.fingerprint for ranking in rankings}
    if len(metrics) > 1 or len(tables) < max(2, len(rankings)):
        return None
    metric = metrics.pop()
    scores = pd.DataFrame(
        [
            {each.label: each.metrics.get(metric) for each in ranking.results}
            for ranking in rankings
        ],
        index=[ranking.label for ranking in rankings],
        dtype=float,
    ).dropna(axis=1)
    return compare_across_data(scores, direction(metric)) if scores.shape[1] > 1 else None
