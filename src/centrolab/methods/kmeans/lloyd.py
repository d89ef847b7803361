"""Lloyd's iteration with row weights that adapt."""

import numpy as np

from centrolab.methods.kmeans.assignment import (
    GROUPING_COST,
    UNASSIGNED,
    describe_centres,
    reassign,
)
from centrolab.methods.kmeans.outliers import Schedule, decay_outliers, mean_distances
from centrolab.methods.kmeans.sums import cluster_sums, has_drained, move_centres, own_distances
from centrolab.methods.threads import map_blocks

_NO_WEIGHTS, _NONE_WRONG = np.empty(0), np.empty(0, bool)


def middle_of(centres: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """A point amid the data. Kernels work relative to it, to stay accurate far from zero."""
    return np.sort(centres, axis=0)[len(centres) // 2].astype(dtype)


class Assignment:
    """The nearest centre of each row, kept up to date as the centres move."""

    def __init__(self, X: np.ndarray, centres: np.ndarray) -> None:
        (n_rows, n_features), n_clusters = X.shape, len(centres)
        self.X = X
        self.centres = self._assigned_to = np.array(centres, dtype=np.float64, order="C")
        self.origin = middle_of(self.centres, X.dtype)
        self.labels = np.full(n_rows, UNASSIGNED, np.int32)
        self._bounds = np.zeros((n_rows, 2), np.float32)
        self._slopes = np.empty((n_clusters, n_features), np.float32)
        self._terms = np.empty((3, n_clusters), np.float32)
        self._between = np.empty((0, 0), np.float32)

    def update_labels(self, weights: np.ndarray = _NO_WEIGHTS) -> list[np.ndarray]:
        """Relabel the rows; return each block's change to the sums under these weights."""
        described = self._slopes, self._terms, self._between
        describe_centres(self.centres, self._assigned_to, self.origin, *described)
        self._assigned_to = self.centres
        n_clusters, n_features = self.centres.shape
        return map_blocks(
            reassign,
            len(self.X),
            16 + n_features + n_clusters * n_features // 16,
            self.X,
            self.origin,
            self.centres,
            *described,
            self.labels,
            self._bounds,
            weights,
            min_rows=32 * n_clusters,
        )

    def distances(self) -> np.ndarray:
        """From each row to its own centre."""
        distances = np.empty(len(self.X))
        arguments = self.X, self.centres, self.labels, distances
        map_blocks(own_distances, len(self.X), 8 + self.X.shape[1], *arguments)
        return distances


class Lloyd(Assignment):
    """Alternates between assigning rows and moving centres to the weighted means of their rows.

    Each cluster's sums change only by the rows that join or leave it.
    """

    def __init__(
        self,
        X: np.ndarray,
        centres: np.ndarray,
        sample_weights: np.ndarray,
        schedule: Schedule,
        variance: float,
    ) -> None:
        super().__init__(X, centres)
        n_clusters, n_features = centres.shape
        self.schedule = schedule
        self.sample_weights = self._weights = sample_weights
        self.row_weights = np.ones(len(X))
        self.n_iter = 0
        self._variance = variance
        self._tolerance = schedule.tol * variance
        self._sums = np.zeros((n_clusters, n_features + 1))
        self._peaks = np.zeros(n_clusters)
        # Ruling out far centres pays once there are many, and enough rows to group by cluster.
        if n_clusters * (n_features + 10) > GROUPING_COST and 4 * len(X) >= n_clusters**2:
            self._between = np.empty((n_clusters, n_clusters), np.float32)

    def run(self) -> None:
        """Iterate and adjust until an adjustment no longer moves the centres."""
        if self.schedule.alpha == 1:
            self.iterate(self.schedule.max_iter)
            return
        self.assign()
        while self.n_iter < self.schedule.max_iter:
            self.adjust()
            if self.iterate(self.schedule.adjust_every):
                break

    def iterate(self, n_steps: int) -> bool:
        """Take up to `n_steps`, fewer on convergence; return whether there was nothing to do."""
        for step in range(min(n_steps, self.schedule.max_iter - self.n_iter)):
            self.assign()
            self.n_iter += 1
            if self._move() <= self._tolerance:
                return step == 0
        return False

    def assign(self) -> None:
        if self._assigned_to is not self.centres or self.labels[0] == UNASSIGNED:
            for change in self.update_labels(self._weights):
                self._sums += change

    def adjust(self, is_wrong: np.ndarray = _NONE_WRONG) -> None:
        """Decay the weights of the rows that are far from their centre, or marked as wrong."""
        distances = self.distances()
        means = mean_distances(distances, self.labels, self.sample_weights, len(self.centres))
        if radii := sorted(filter(None, means.tolist())):
            # One wild row can inflate the variance until any move counts as convergence.
            radius = radii[len(radii) // 2]
            tame_variance = 100 * radius * radius / self.X.shape[1]
            self._tolerance = self.schedule.tol * min(self._variance, tame_variance)
        thresholds = self.schedule.theta_multiplier * means
        alpha = self.schedule.alpha
        decay_outliers(distances, self.labels, thresholds, is_wrong, alpha, self.row_weights)
        self._weights = np.multiply(self.sample_weights, self.row_weights, out=distances)
        self._recount()

    def _recount(self) -> None:
        n_clusters, n_features = self.centres.shape
        arguments = self.X, self.origin, self.labels, self._weights, n_clusters
        self._sums, *others = map_blocks(
            cluster_sums, len(self.X), 8 + n_features, *arguments, min_rows=32 * n_clusters
        )
        for sums in others:
            self._sums += sums
        self._peaks.fill(0)

    def _move(self) -> float:
        sums = self._sums
        if has_drained(sums, self._peaks):
            self._recount()
            sums = self._refill_empty(self._sums.copy())
        moved = np.empty_like(self.centres)
        shift = move_centres(sums, self.origin, self.centres, moved)
        self.centres = moved
        return shift

    def _refill_empty(self, sums: np.ndarray) -> np.ndarray:
        """Restart empty clusters at the farthest rows, as scikit-learn does, bar outliers."""
        empty = np.flatnonzero(sums[:, -1] == 0)
        if len(empty):
            distances = self.distances()
            distances[(self.row_weights < 1) | (self.sample_weights == 0)] = 0
            farthest = np.argpartition(distances, -len(empty))[: -len(empty) - 1 : -1]
            for cluster, row in zip(empty, farthest, strict=True):
                if distances[row] > 0:
                    offset = self.X[row].astype(np.float64) - self.origin
                    sums[cluster] = self._weights[row] * np.append(offset, 1)
                    sums[self.labels[row]] -= sums[cluster]
        return sums
