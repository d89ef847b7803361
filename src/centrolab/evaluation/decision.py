"""Calibration and the rule that turns probabilities into a class, for any estimator."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

from centrolab.data.target import Target
from centrolab.evaluation.metrics import Predictions, direction, score
from centrolab.methods.credit.costs import cheapest_class


class LogOdds(ClassifierMixin, BaseEstimator):
    """Takes probabilities for its features, so that scikit-learn can calibrate out-of-fold ones."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        logs = np.log(np.maximum(X[:, self.classes_], 1e-4))
        return logs if len(self.classes_) > 2 else logs[:, 1] - logs[:, 0]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[X[:, self.classes_].argmax(axis=1)]


@dataclass
class Decision:
    calibrator: Any = None
    costs: np.ndarray | None = None
    threshold: float | None = None  # on the probability of `positive`
    positive: int | None = None
    keep_labels: bool = False  # calibrate the probabilities and leave the classes as predicted

    def apply(self, predictions: Predictions) -> Predictions:
        codes, probabilities = predictions
        if self.calibrator is not None:
            # Classes that calibration never saw keep their share.
            seen = self.calibrator.classes_
            share = probabilities[:, seen].sum(axis=1, keepdims=True)
            calibrated = self.calibrator.predict_proba(probabilities) * share
            probabilities = probabilities.copy()
            probabilities[:, seen] = calibrated
        if self.threshold is not None and self.positive is not None:
            above = probabilities[:, self.positive] >= self.threshold
            codes = np.where(above, self.positive, 1 - self.positive)
        elif self.costs is not None:
            codes = cheapest_class(probabilities, self.costs)
        elif not self.keep_labels:
            codes = probabilities.argmax(axis=1)
        return Predictions(codes, probabilities)


def fit_calibrator(probabilities: np.ndarray, y: np.ndarray, method: str) -> Any:
    rows = np.arange(len(y))
    frozen = FrozenEstimator(LogOdds().fit(probabilities, y))
    calibrator = CalibratedClassifierCV(frozen, method=method, cv=[(rows, rows)])
    return calibrator.fit(probabilities, y).set_params(cv=None)  # row indices need not be stored


def fit_threshold(probabilities: np.ndarray, y: np.ndarray, target: Target, metric: str) -> float:
    """The threshold on the positive class's probability that scores best on these rows."""
    positive = target.positive or 0

    def goodness(_: np.ndarray, flagged: np.ndarray) -> float:
        codes = np.where(flagged, positive, 1 - positive)
        return direction(metric) * score(y, Predictions(codes, probabilities), target)[metric]

    as_flags, flags = probabilities[:, [1 - positive, positive]], (y == positive).astype(int)
    search = TunedThresholdClassifierCV(
        LogOdds().fit(as_flags, flags), scoring=make_scorer(goodness), cv="prefit", refit=False
    )
    return float(expit(search.fit(as_flags, flags).best_threshold_))
