"""The paper's loop: k-means in which misclassified rows lose weight and reshape the distances."""

import math
from typing import Any

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.lloyd import Lloyd
from centrolab.methods.kmeans.outliers import Schedule
from centrolab.methods.kmeans.prototypes import Prototypes, nearest
from centrolab.methods.kmeans.sampling import Sample
from centrolab.methods.kmeans.sums import mean_variance
from centrolab.methods.threads import map_blocks

_PATIENCE = 15  # rounds without fewer training errors
_MIN_LIFT = 1.5


def class_totals(
    labels: np.ndarray, n_clusters: int, y: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The weight of each class (columns) in each cluster (rows)."""
    n_classes = int(y.max()) + 1
    cells = np.bincount(labels * n_classes + y, weights, n_clusters * n_classes)
    return cells.reshape(n_clusters, n_classes)


def relabel_intruders(start: Prototypes, sample: Sample) -> Prototypes:
    """Hand clusters that grew around wrong labels over to the class whose ground they are on.

    Such a cluster is hardly richer in its own class than the whole table. Every class keeps
    at least its purest cluster.
    """
    labels, _ = nearest(sample.X, start.centres, start.feature_weights)
    votes = class_totals(labels, len(start.centres), sample.y, sample.weights)
    own = votes[np.arange(len(votes)), start.classes]
    priors = votes.sum(axis=0)[start.classes] / votes.sum()
    lifts = own / np.maximum(votes.sum(axis=1) * priors, 1e-300)
    purest = np.zeros(votes.shape[1])
    np.maximum.at(purest, start.classes, lifts)
    intrudes = (lifts < np.minimum(_MIN_LIFT, purest[start.classes])) & votes.any(axis=1)
    classes = np.where(intrudes, votes.argmax(axis=1), start.classes).astype(np.int32)
    return Prototypes(start.centres, start.feature_weights, classes, start.biases)


class SupervisedLloyd(Lloyd):
    """Lloyd's iteration on labelled rows.

    Each cluster takes its majority class. If `is_local`, it also learns its own feature weights.
    Errors are judged by `seeded_classes` if given, so that a class that is outvoted early on can
    still win its cluster back.
    """

    def __init__(
        self,
        sample: Sample,
        centres: np.ndarray,
        seeded_classes: np.ndarray | None,
        schedule: Schedule,
        *,
        is_local: bool,
    ) -> None:
        variance = mean_variance(sample.X, sample.weights) or 1.0
        super().__init__(sample.X, centres, sample.weights, schedule, variance)
        self.y = sample.y
        self._seeded_classes = seeded_classes
        self._is_local = is_local
        self._feature_weights = np.ones_like(self.centres)

    def best_round(self) -> tuple[Prototypes, np.ndarray]:
        """Iterate and adjust; return the clusters and row weights with the fewest errors."""
        if self.schedule.alpha == 1:
            self.run()
            self.assign()
            return self._prototypes(), self.row_weights
        self.assign()
        fewest, last_gain, is_settled = math.inf, 0, False
        for round_number in range(1, self.schedule.max_iter + 2):
            current = self._prototypes()
            classes = current.classes if self._seeded_classes is None else self._seeded_classes
            is_wrong = classes[self.labels] != self.y
            errors = self.sample_weights[is_wrong].sum()
            self.adjust(is_wrong)
            if errors <= fewest:
                last_gain = round_number if errors < fewest else last_gain
                fewest, best = errors, (current, self.row_weights.copy())
            is_stale = round_number - last_gain >= _PATIENCE
            if is_settled or is_stale or self.n_iter == self.schedule.max_iter:
                break
            is_reshaping = self._is_local and errors > 0
            if is_reshaping:
                self._reweigh_features(classes, is_wrong, round_number)
            is_settled = self.iterate(self.schedule.adjust_every) and not is_reshaping
            self.assign()
        return best

    def assign(self) -> None:
        if not self._is_local:
            super().assign()
        elif self._assigned_to is not self.centres or self.labels[0] < 0:
            weights = self._feature_weights / self._variance  # keeps squares within float32
            self.labels, self._distances = nearest(self.X, self.centres, weights)
            self._assigned_to = self.centres
            self._recount()

    def distances(self) -> np.ndarray:
        return self._distances * self._variance**0.5 if self._is_local else super().distances()

    def _prototypes(self) -> Prototypes:
        n_clusters = len(self.centres)
        votes = class_totals(self.labels, n_clusters, self.y, self.sample_weights)
        # The second term gives an empty cluster the commonest class.
        classes = (votes + 1e-12 * votes.sum(axis=0)).argmax(axis=1).astype(np.int32)
        return Prototypes(self.centres, self._feature_weights, classes, np.zeros(n_clusters))

    def _reweigh_features(
        self, classes: np.ndarray, is_wrong: np.ndarray, round_number: int
    ) -> None:
        arguments = self.X, self.y, self.labels, self.sample_weights * is_wrong
        shapes = self.centres, self._feature_weights, classes
        blame = sum(map_blocks(_blame, len(self.X), self.centres.size // 4, *arguments, *shapes))
        step = blame / (max(np.abs(blame).max(), 1e-300) * math.sqrt(round_number))
        weights = self._feature_weights * self.schedule.alpha**step
        self._feature_weights = weights * (weights.shape[1] / weights.sum(axis=1, keepdims=True))


@compiled(no_cpython_wrapper=True, forceinline=True, fastmath={"reassoc", "contract"})
def _weighted_square(
    X: np.ndarray, row: int, centres: np.ndarray, feature_weights: np.ndarray, k: int
) -> float:
    square = 0.0
    for j in range(X.shape[1]):
        square += feature_weights[k, j] * (X[row, j] - centres[k, j]) ** 2
    return square


@compiled
def _blame(
    start: int,
    stop: int,
    X: np.ndarray,
    y: np.ndarray,
    labels: np.ndarray,
    error_weights: np.ndarray,
    centres: np.ndarray,
    feature_weights: np.ndarray,
    classes: np.ndarray,
) -> np.ndarray:
    """Each feature's share in the errors, for each cluster.

    A feature is blamed for keeping a row from the nearest cluster of its own class, and credited
    for holding it off from the cluster that took it.
    """
    blame = np.zeros(centres.shape)
    for row in range(start, stop):
        if error_weights[row] == 0:
            continue
        own, own_square = -1, np.inf
        for k in range(len(centres)):
            if classes[k] == y[row]:
                square = _weighted_square(X, row, centres, feature_weights, k)
                if square < own_square:
                    own, own_square = k, square
        taker: Any = np.intp(labels[row])
        both = own_square + _weighted_square(X, row, centres, feature_weights, taker)
        if own < 0 or both == 0:
            continue
        for k, sign in ((own, 1.0), (taker, -1.0)):
            for j in range(X.shape[1]):
                term = feature_weights[k, j] * (X[row, j] - centres[k, j]) ** 2
                blame[k, j] += sign * error_weights[row] * term / both
    return blame
