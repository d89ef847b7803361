"""Adaptive weighted k-means without labels."""

import math
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.kmeans.assignment import UNASSIGNED
from centrolab.methods.kmeans.exhibits import centre_table, outlier_table
from centrolab.methods.kmeans.lloyd import Assignment, Lloyd
from centrolab.methods.kmeans.outliers import Schedule
from centrolab.methods.kmeans.sampling import distinct_rows
from centrolab.methods.kmeans.seeding import SEEDINGS, rows_to_seed_from, seed_centres
from centrolab.methods.kmeans.sums import all_distances, mean_variance
from centrolab.methods.kmeans.validation import (
    as_generator,
    as_matrix,
    as_weights,
    read_only,
    reject_values,
    require,
    require_choice,
    require_count,
)
from centrolab.methods.threads import map_blocks


class AdaptiveKMeans(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    """K-means in which rows far from their centre lose their pull on it.

    After Cui and Thammano, "A Self-Adaptive Weights for K-Means Classification Algorithm",
    HighTech and Innovation Journal 6(3), 2025. With `alpha=1` it is Lloyd's algorithm.

    Parameters
    ----------
    n_clusters : int
    alpha : float in (0, 1]
        Each adjustment multiplies an outlier's weight by this. Other rows return to weight 1.
    theta_multiplier : float
        A row is an outlier beyond this many times its cluster's mean distance.
    adjust_every : int
        Iterations between adjustments. One also comes first, and whenever the centres settle.
    init : "robust", "k-means++", "random" or an array of centres
        "robust" is greedy k-means++ that does not spend centres on stray rows.
    max_iter : int
    tol : float
        The centres have settled when their squared shifts add up to less than this share of the
        mean variance of the features.
    random_state : int, RandomState, Generator or None

    Attributes
    ----------
    cluster_centers_ : array of shape (n_clusters, n_features)
    labels_ : array of shape (n_samples,)
    outlier_weights_ : array of shape (n_samples,)
        The factor on each training row's weight: 1, or less for an outlier.
    inertia_ : float
        The sum of squared distances to the nearest centre, outliers included.
    n_iter_ : int

    Examples
    --------
    >>> X = [[0.0], [1.0], [2.0], [10.0], [11.0], [12.0], [40.0]]
    >>> model = AdaptiveKMeans(2, init=[[0.0], [10.0]], theta_multiplier=2, tol=1e-8).fit(X)
    >>> model.cluster_centers_.round(2).tolist()
    [[1.0], [11.0]]
    >>> model.outlier_weights_.round(2).tolist()
    [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        alpha: float = 0.1,
        theta_multiplier: float = 1.5,
        adjust_every: int = 10,
        init: Any = "robust",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.theta_multiplier = theta_multiplier
        self.adjust_every = adjust_every
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        schedule = Schedule.of(self)
        require_count("n_clusters", self.n_clusters)
        X = as_matrix(self, X, reset=True)
        if len(X) < self.n_clusters:
            raise ValueError(f"n_samples={len(X)} should be >= n_clusters={self.n_clusters}.")
        weights = as_weights(sample_weight, len(X))
        variance = mean_variance(X, weights)
        if not math.isfinite(variance):
            reject_values(self, X)

        lloyd = Lloyd(X, self._starting_centres(X, weights), weights, schedule, variance)
        lloyd.run()
        self.cluster_centers_ = lloyd.centres.astype(X.dtype)
        # Label by the centres as they are stored, so that `predict` agrees.
        lloyd.centres = self.cluster_centers_.astype(np.float64)
        lloyd.update_labels()
        self.labels_ = lloyd.labels
        self.outlier_weights_ = lloyd.row_weights
        self.inertia_ = _inertia(lloyd, weights)
        self.n_iter_ = lloyd.n_iter
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The index of each row's nearest centre."""
        return self._assign(X).labels

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the inertia of `X`."""
        assignment = self._assign(X)
        return -_inertia(assignment, as_weights(sample_weight, len(assignment.X)))

    def transform(self, X: Any) -> np.ndarray:
        """The distance from each row to each centre."""
        check_is_fitted(self)
        X = as_matrix(self, X, reset=False)
        centres = self.cluster_centers_.astype(np.float64)
        distances = np.empty((len(X), len(centres)), X.dtype)
        map_blocks(all_distances, len(X), centres.size, X, centres, distances)
        if not np.isfinite(distances[:, 0]).all():
            reject_values(self, X)
        return distances

    def diagnostics(self, training: Training) -> list[Exhibit]:
        names = training.class_names or [f"cluster {k}" for k in range(self.n_clusters)]
        groups = np.array(names)[self.labels_]
        return [
            centre_table(self.cluster_centers_, names, training),
            outlier_table(self.outlier_weights_, {"cluster": groups}, training),
        ]

    def _starting_centres(self, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if not isinstance(self.init, str):
            centres = np.asarray(self.init, dtype=np.float64)
            shape = (self.n_clusters, X.shape[1])
            require(centres.shape == shape, "the shape of init", str(shape), centres.shape)
            return (
                centres if np.isfinite(centres).all() else check_array(centres, input_name="init")
            )
        require_choice("init", self.init, SEEDINGS)
        rng = as_generator(self.random_state)
        limit = rows_to_seed_from(self.n_clusters)
        if len(X) > limit:
            pool = np.flatnonzero(weights)
            drawn = rng.choice(pool, min(limit, len(pool)), replace=False)
            X, weights = read_only(X[drawn]), weights[drawn]
        rows, totals, _ = distinct_rows(X, weights)
        return seed_centres(X[rows], totals, self.n_clusters, self.init, rng)

    def _assign(self, X: Any) -> Assignment:
        check_is_fitted(self)
        assignment = Assignment(as_matrix(self, X, reset=False), self.cluster_centers_)
        assignment.update_labels()
        if assignment.labels.min() == UNASSIGNED:
            reject_values(self, assignment.X)
        return assignment

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _inertia(assignment: Assignment, weights: np.ndarray) -> float:
    distances = assignment.distances()
    distances *= distances
    distances *= weights
    return float(distances.sum())
