"""The paper's loop: k-means in which misclassified rows lose weight and reshape the distances."""

import math

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.lloyd import Lloyd
from centrolab.methods.kmeans.outliers import Schedule
from centrolab.methods.kmeans.prototypes import Prototypes, nearest
from centrolab.methods.kmeans.sampling import Sample
from centrolab.methods.kmeans.sums import mean_variance
from centrolab.methods.threads import map_blocks

_PATIENCE = 15  # rounds without fewer training errors


class SupervisedLloyd(Lloyd):
    """Lloyd's iteration on labelled rows.

    Clusters keep the given `classes`, or else take their majority class. If `is_local`, each
    cluster also learns its own feature weights.
    """

    def __init__(
        self,
        sample: Sample,
        centres: np.ndarray,
        classes: np.ndarray | None,
        schedule: Schedule,
        *,
        is_local: bool,
    ) -> None:
        self._variance = mean_variance(sample.X, sample.weights) or 1.0
        super().__init__(sample.X, centres, sample.weights, schedule, self._variance)
        self.y = sample.y
        self._classes = classes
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
            is_wrong = current.classes[self.labels] != self.y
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
                self._reweigh_features(current, is_wrong, round_number)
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
        return self._distances.copy() if self._is_local else super().distances()

    def _prototypes(self) -> Prototypes:
        n_clusters, classes = len(self.centres), self._classes
        if classes is None:
            n_classes = int(self.y.max()) + 1
            cells = self.labels.astype(np.intp) * n_classes + self.y
            votes = np.bincount(cells, self.sample_weights, n_clusters * n_classes)
            classes = votes.reshape(n_clusters, n_classes).argmax(axis=1).astype(np.int32)
        return Prototypes(self.centres, self._feature_weights, classes, np.zeros(n_clusters))

    def _reweigh_features(
        self, current: Prototypes, is_wrong: np.ndarray, round_number: int
    ) -> None:
        arguments = self.X, self.y, self.labels, self.sample_weights * is_wrong
        shapes = current.centres, current.feature_weights, current.classes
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
        taker = np.intp(labels[row])
        both = own_square + _weighted_square(X, row, centres, feature_weights, taker)
        if own < 0 or both == 0:
            continue
        for k, sign in ((own, 1.0), (taker, -1.0)):
            for j in range(X.shape[1]):
                term = feature_weights[k, j] * (X[row, j] - centres[k, j]) ** 2
                blame[k, j] += sign * error_weights[row] * term / both
    return blame
