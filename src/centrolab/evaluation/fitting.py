"""Fit one model to some rows of a task, learning nothing from any other row."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from centrolab.data.preprocessing import Prepared, Preprocessor, Steps, fit_with_groups
from centrolab.data.task import Task
from centrolab.evaluation.decision import Decision, fit_calibrator, fit_threshold
from centrolab.evaluation.metrics import FROM_PROBABILITIES, TIMINGS, Predictions
from centrolab.evaluation.model import Predictor
from centrolab.evaluation.splits import make_folds

_DECISION_FOLDS = 3
_ENOUGH_TO_CALIBRATE = 2_000  # rows; further folds would only add time


@dataclass
class DecisionOptions:
    calibration: str = "auto"
    threshold: Any = None


@dataclass
class Recipe:
    """An unfitted model. It holds no config objects, so workers need neither Hydra nor a store."""

    estimator: Any
    steps: Steps = field(default_factory=Steps)
    decision: DecisionOptions = field(default_factory=DecisionOptions)
    metric: str = "balanced_accuracy"
    most_probable: bool = False
    seed: int = 0


@dataclass
class Fold:
    """Preprocessing fitted to `rows`, which every trial on those rows can share."""

    rows: np.ndarray
    learned: np.ndarray
    preprocessor: Preprocessor
    training: Prepared
    seconds: float


def prepare_fold(task: Task, steps: Steps, rows: np.ndarray) -> Fold:
    started = time.perf_counter()
    # Some estimators insist on codes 0..k-1, and a rare class may be absent here.
    learned, y = np.unique(task.y[rows], return_inverse=True)
    if len(learned) < 2:
        steps = Steps(extract=steps.extract)
    preprocessor = Preprocessor()
    groups = None if task.groups is None else task.groups[rows]
    training = preprocessor.fit_prepare(steps, task.schema.columns, task.X[rows], y, groups)
    return Fold(rows, learned, preprocessor, training, time.perf_counter() - started)


def _costs_to_follow(task: Task, metric: str) -> np.ndarray | None:
    """Costs set the decision unless the models are ranked by another score of their labels."""
    follow = metric in ("expected_cost", *FROM_PROBABILITIES, *TIMINGS)
    return task.target.costs if follow else None


def _fit_estimator(task: Task, recipe: Recipe, params: dict[str, Any], fold: Fold) -> Predictor:
    estimator = clone(recipe.estimator).set_params(**params)
    costs = _costs_to_follow(task, recipe.metric)
    if len(fold.learned) < 2:
        estimator = DummyClassifier()
    elif costs is not None and hasattr(estimator, "costs"):
        estimator.set_params(costs=costs[np.ix_(fold.learned, fold.learned)])
    fit_with_groups(estimator, fold.training.X, fold.training.y, fold.training.groups)
    most_probable = recipe.most_probable and hasattr(estimator, "predict_proba")
    classes = len(task.target.classes)
    return Predictor(fold.preprocessor, estimator, fold.learned, classes, most_probable)


def fit_predictor(
    task: Task, recipe: Recipe, params: dict[str, Any], fold: Fold, *, labels_suffice: bool = False
) -> Predictor:
    """`labels_suffice` skips a calibration that would change no predicted class."""
    predictor = _fit_estimator(task, recipe, params, fold)
    threshold, method = recipe.decision.threshold, recipe.decision.calibration
    costs = None if hasattr(predictor.estimator, "costs") else _costs_to_follow(task, recipe.metric)
    decision = Decision(costs=costs, positive=task.target.positive)
    if method == "auto" and costs is not None:
        method = "sigmoid" if len(task.target.classes) == 2 else "temperature"
    elif method == "auto":
        has_probabilities = hasattr(predictor.estimator, "predict_proba")
        method = (
            "none" if has_probabilities or (labels_suffice and threshold is None) else "temperature"
        )
        decision.keep_labels = True
    if method == "none" and threshold is None and costs is None:
        return predictor

    decision.threshold = None if threshold == "tuned" else threshold
    if (method != "none" or threshold == "tuned") and np.bincount(task.y[fold.rows]).max() > 1:
        rows, probabilities = _out_of_fold(task, recipe, params, fold.rows)
        y = task.y[rows]
        if method != "none" and np.ptp(y):
            decision.calibrator = fit_calibrator(probabilities, y, method)
        if threshold == "tuned" and np.ptp(y):
            calibrated = decision.apply(Predictions(y, probabilities)).probabilities
            by_labels = "expected_cost" if costs is not None else recipe.metric
            goal = "balanced_accuracy" if by_labels in FROM_PROBABILITIES + TIMINGS else by_labels
            decision.threshold = fit_threshold(calibrated, y, task.target, goal)
    predictor.decision = decision
    return predictor


def _out_of_fold(
    task: Task, recipe: Recipe, params: dict[str, Any], rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities of training rows from models, preprocessing included, that never saw them."""
    splits = make_folds(task, rows, _DECISION_FOLDS, recipe.seed)
    if len(splits[-1].test) >= _ENOUGH_TO_CALIBRATE:
        splits = splits[-1:]
    probabilities = [
        _fit_estimator(task, recipe, params, prepare_fold(task, recipe.steps, split.train))
        .predict(task.X[split.test])
        .probabilities
        for split in splits
    ]
    return np.concatenate([split.test for split in splits]), np.vstack(probabilities)
