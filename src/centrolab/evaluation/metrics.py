"""All scores of one set of predictions, from one confusion matrix and one ranking per class."""

from typing import NamedTuple

import numpy as np

from centrolab.data.target import Target
from centrolab.errors import UserError, nearest

_FROM_LABELS = ["accuracy", "balanced_accuracy", "precision", "recall", "f1", "hard_auc", "g_mean"]
FROM_PROBABILITIES = ["roc_auc", "log_loss", "brier", "gini", "ks"]
TIMINGS = ["fit_seconds", "predict_ms_per_1000"]
_LOWER_IS_BETTER = {"log_loss", "brier", "expected_cost", "mae", *TIMINGS}
_NEEDS = {
    "gini": "two classes",
    "ks": "two classes",
    "expected_cost": "data.costs",
    "mae": "data.ordered=true",
    "within_one": "data.ordered=true",
    "alarm_accuracy": "data.alarm",
    "sensitivity": "data.alarm",
    "specificity": "data.alarm",
}


class Predictions(NamedTuple):
    codes: np.ndarray
    probabilities: np.ndarray  # a column for every class of the task


def direction(metric: str) -> int:
    """1 if a higher score is better, -1 if a lower one is."""
    return -1 if metric in _LOWER_IS_BETTER else 1


def check_metric(metric: str, target: Target) -> None:
    """Refuse a metric that is unknown or that this target cannot have."""
    codes = np.arange(len(target.classes))
    if metric in TIMINGS or metric in score(codes, Predictions(codes, np.eye(len(codes))), target):
        return
    if metric in _NEEDS:
        raise UserError(f"The metric {metric!r} needs {_NEEDS[metric]}.")
    known = [*_FROM_LABELS, *FROM_PROBABILITIES, *TIMINGS, *_NEEDS]
    raise UserError(f"There is no metric {metric!r}. Nearest: {nearest(metric, known)}.")


def confusion_matrix(y: np.ndarray, codes: np.ndarray, classes: int) -> np.ndarray:
    """Counts by true class (rows) and predicted class (columns)."""
    return np.bincount(y * classes + codes, minlength=classes**2).reshape(classes, classes)


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.maximum(whole, 1)


def class_scores(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """Each class against the rest."""
    hits, true, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    recall = _share(hits, true)
    specificity = 1 - _share(predicted - hits, true.sum() - true)
    return {
        "precision": _share(hits, predicted),
        "recall": recall,
        "f1": _share(2 * hits, true + predicted),
        "hard_auc": (recall + specificity) / 2,
        "g_mean": np.sqrt(recall * specificity),
    }


def score(y: np.ndarray, predictions: Predictions, target: Target) -> dict[str, float]:
    """Every metric that applies. One that these rows cannot define is left out."""
    confusion = confusion_matrix(y, predictions.codes, len(target.classes))
    per_class = class_scores(confusion)
    present = confusion.any(axis=1)
    # scikit-learn's macro averages also count a class that is only predicted.
    mentioned = present | confusion.any(axis=0)
    scores = {
        "accuracy": confusion.trace() / len(y),
        "balanced_accuracy": per_class["recall"][present].mean(),
        **{name: per_class[name][mentioned].mean() for name in ("precision", "recall", "f1")},
        **{name: per_class[name][present].mean() for name in ("hard_auc", "g_mean")},
        **_probability_scores(y, predictions.probabilities, np.flatnonzero(present), target),
    }
    if target.costs is not None:
        scores["expected_cost"] = (confusion * target.costs).sum() / len(y)
    if target.ordered:
        distance = np.abs(y - predictions.codes)
        scores |= {"mae": distance.mean(), "within_one": (distance <= 1).mean()}
    if target.alarm:
        due, raised = np.isin(y, target.alarm), np.isin(predictions.codes, target.alarm)
        scores["alarm_accuracy"] = (due == raised).mean()
        if due.any():
            scores["sensitivity"] = raised[due].mean()
        if not due.all():
            scores["specificity"] = 1 - raised[~due].mean()
    return {name: float(value) for name, value in scores.items()}


def brier(y: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each row's squared error, halved for two classes as is the custom."""
    error = (probabilities**2).sum(axis=1) - 2 * probabilities[np.arange(len(y)), y] + 1
    return error / 2 if probabilities.shape[1] == 2 else error


def _probability_scores(
    y: np.ndarray, probabilities: np.ndarray, present: np.ndarray, target: Target
) -> dict[str, float]:
    own = np.maximum(probabilities[np.arange(len(y)), y], np.finfo(float).eps)
    scores = {"log_loss": -np.log(own).mean(), "brier": brier(y, probabilities).mean()}
    if len(present) < 2:
        return scores
    if target.positive is None:
        scores["roc_auc"] = np.mean([_separation(y == c, probabilities[:, c])[0] for c in present])
    else:
        auc, ks = _separation(y == target.positive, probabilities[:, target.positive])
        scores |= {"roc_auc": auc, "gini": 2 * auc - 1, "ks": ks}
    return scores


def _separation(is_class: np.ndarray, probability: np.ndarray) -> tuple[float, float]:
    """ROC AUC and the Kolmogorov-Smirnov distance, without scikit-learn's millisecond of checks."""
    inside, outside = np.sort(probability[is_class]), np.sort(probability[~is_class])
    below, up_to = (
        np.searchsorted(outside, inside, side) / len(outside) for side in ("left", "right")
    )
    own_below, own_up_to = (
        np.searchsorted(inside, inside, side) / len(inside) for side in ("left", "right")
    )
    return (below + up_to).mean() / 2, max((below - own_below).max(), (own_up_to - up_to).max())
