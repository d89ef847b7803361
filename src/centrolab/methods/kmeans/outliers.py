"""The paper's three parameters, and the rule by which outliers lose weight."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.validation import require_count, require_number

# Rows beyond this many mean distances are left out of the mean, or a few wild rows would raise
# the threshold enough to hide behind it.
_WILD = 3.0


@dataclass(frozen=True)
class Schedule:
    """The parameters that both estimators share, checked."""

    alpha: float
    theta_multiplier: float
    adjust_every: int
    max_iter: int
    tol: float

    @classmethod
    def of(cls, estimator: Any) -> "Schedule":
        alpha = require_number("alpha", estimator.alpha, "in (0, 1]", lambda x: 0 < x <= 1)
        theta = require_number(
            "theta_multiplier", estimator.theta_multiplier, "above 0", lambda x: x > 0
        )
        tol = require_number("tol", estimator.tol, "at least 0", lambda x: x >= 0)
        require_count("adjust_every", estimator.adjust_every)
        require_count("max_iter", estimator.max_iter)
        return cls(alpha, theta, estimator.adjust_every, estimator.max_iter, tol)


@compiled
def mean_distances(
    distances: np.ndarray, labels: np.ndarray, weights: np.ndarray, n_clusters: int
) -> np.ndarray:
    """Each cluster's mean distance, without its wild rows."""
    means, totals, masses = np.zeros(n_clusters), np.zeros(n_clusters), np.zeros(n_clusters)
    for trim in range(3):
        for row in range(len(distances)):
            k = np.uintp(labels[row])
            if trim == 0 or distances[row] <= _WILD * means[k]:
                totals[k] += weights[row] * distances[row]
                masses[k] += weights[row]
        for cluster in range(n_clusters):
            means[cluster] = totals[cluster] / masses[cluster] if masses[cluster] else 0.0
            totals[cluster] = masses[cluster] = 0.0
    return means


def typical_distance(distances: np.ndarray, weights: np.ndarray) -> float:
    """The mean distance, without the wild rows."""
    return float(mean_distances(distances, np.zeros(len(distances), np.int32), weights, 1)[0])


@compiled
def decay_outliers(
    distances: np.ndarray,
    labels: np.ndarray,
    thresholds: np.ndarray,
    is_wrong: np.ndarray,
    alpha: float,
    row_weights: np.ndarray,
) -> None:
    """Multiply the weights of far or misclassified rows by `alpha`, and reset the others to 1."""
    for row in range(len(distances)):
        distance, threshold = distances[row], thresholds[np.uintp(labels[row])]
        is_outlier = (distance > threshold) | (len(is_wrong) > 0 and is_wrong[row])
        decayed = row_weights[row] * alpha
        if distance > 10 * threshold > 0:  # a sentinel would drag its centre away even at alpha
            decayed = min(decayed, (10 * threshold / distance) ** 2)
        # The floor keeps a cluster that holds only outliers from losing its mean.
        row_weights[row] = max(decayed, 1e-100) if is_outlier else 1.0
