"""Fuzzy c-means."""

import warnings
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from centrolab.methods.fuzzy.fuzzifier import has_merged_clusters, safe_fuzzifiers
from centrolab.methods.fuzzy.kernels import Tiles, make_tiles, memberships, update_centres
from centrolab.methods.kmeans.sampling import distinct_rows
from centrolab.methods.kmeans.seeding import seed_centres
from centrolab.methods.kmeans.validation import (
    as_generator,
    as_weights,
    read_only,
    require,
    require_count,
)

# The starts and the fuzzifier are compared on a sample, roughly; only the winner sees all rows.
_SAMPLE_ROWS = 4096
_SAMPLE_ROWS_PER_CLUSTER = 32
_ROUGH_TOL = 1e-3


class _Solution(NamedTuple):
    centres: np.ndarray
    objective: float
    n_iter: int


class FuzzyCMeans(ClusterMixin, BaseEstimator):
    """Soft clustering, in which every row has a membership in every cluster.

    The first step of Assaad and Shakah, "Optimizing Health Pattern Recognition", CUESJ 8(2), 2024.
    Equal rows are merged into one weighted row, and the order of the rows does not matter.

    Parameters
    ----------
    n_clusters : int
    m : float above 1, or "auto"
        The fuzzifier: near 1 memberships are hard, and they soften as it grows. "auto" is 2 where
        that keeps the centres apart, and less where it would not, as with many columns.
    init : "k-means++" or array of shape (n_clusters, n_features)
        Given centres keep their order. Otherwise clusters are numbered from the centre that is
        lowest across the features to the highest, so the numbers do not depend on the seed.
    n_init : int
        How many k-means++ starts to compare.
    max_iter : int
    tol : float
        Stop once no centre moves farther than this, in units of the features' typical spread.
    random_state : int, RandomState or None

    Attributes
    ----------
    cluster_centers_, labels_, n_iter_
    m_ : the fuzzifier used.
    objective_ : the weighted sum of membership ** m times squared distance, at the last iteration.
    partition_coefficient_ : the mean sum of squared memberships, from 1 / n_clusters to 1 (hard).

    Examples
    --------
    >>> model = FuzzyCMeans(n_clusters=2, random_state=0).fit([[0], [1], [9], [10]])
    >>> model.predict_proba([[0], [5]]).round(2)
    array([[1. , 0. ],
           [0.5, 0.5]])
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        m: float | str = "auto",
        init: Any = "k-means++",
        n_init: int = 5,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self._check_settings()
        X = read_only(validate_data(self, X, dtype=np.float64, order="C"))
        weights = as_weights(sample_weight, len(X))
        distinct, totals, _ = distinct_rows(X, weights)
        if len(distinct) < self.n_clusters:
            raise ValueError(
                f"n_clusters={self.n_clusters} needs as many distinct rows, but X has "
                f"{len(distinct)} among its n_samples={len(X)}."
            )
        size = max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_CLUSTER * self.n_clusters)
        sample, sample_totals = priority_sample(distinct, totals, size)
        rows = read_only(X[sample])
        _, spread = mean_and_spread(rows, sample_totals)

        tiles = make_tiles(X, sample, sample_totals)
        self.m_, start = self._best_start(rows, tiles, max(self.tol, _ROUGH_TOL) * spread)
        if len(rows) < len(distinct):
            by_row = np.bincount(distinct, totals)  # in the table's order, they are read faster
            tiles = make_tiles(X, np.flatnonzero(by_row), by_row[by_row > 0])
        centres, self.objective_, self.n_iter_ = self._iterate(
            tiles, start, self.m_, self.tol * spread
        )
        if isinstance(self.init, str):
            # Unequal factors break the ties of symmetrical tables.
            centres = centres[np.argsort(centres @ np.geomspace(1, 1.1, X.shape[1]))]
        if has_merged_clusters(memberships(rows, centres, self.m_), sample_totals):
            warnings.warn(
                f"Some of the {self.n_clusters} centres coincide with m={self.m_:g}. "
                "Use a smaller m, such as m='auto', or fewer clusters.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.cluster_centers_ = centres
        shares = memberships(X, centres, self.m_)
        self.labels_ = shares.argmax(axis=1).astype(np.int32)
        self.partition_coefficient_ = partition_coefficient(shares, weights)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The memberships: one column per cluster, summing to 1 in each row."""
        check_is_fitted(self)
        X = read_only(validate_data(self, X, dtype=np.float64, order="C", reset=False))
        return memberships(X, self.cluster_centers_, self.m_)

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1).astype(np.int32)

    def _check_settings(self) -> None:
        for name in ("n_clusters", "n_init", "max_iter"):
            require_count(name, getattr(self, name))
        require(isinstance(self.tol, Real) and float(self.tol) >= 0, "tol", "at least 0", self.tol)
        is_number = isinstance(self.m, Real) and 1 < float(self.m) < np.inf
        require(is_number or self.m == "auto", "m", "'auto' or a number above 1", self.m)
        is_known = not isinstance(self.init, str) or self.init == "k-means++"
        require(is_known, "init", "'k-means++' or an array of centres", self.init)

    def _starts(self, rows: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
        if isinstance(self.init, str):
            rng, count = as_generator(self.random_state), self.n_clusters
            return [seed_centres(rows, weights, count, self.init, rng) for _ in range(self.n_init)]
        centres = check_array(self.init, dtype=np.float64, order="C", copy=True, input_name="init")
        if centres.shape != (expected := (self.n_clusters, rows.shape[1])):
            raise ValueError(f"init must have the shape {expected}, got {centres.shape}.")
        return [centres]

    def _best_start(self, rows: np.ndarray, tiles: Tiles, limit: float) -> tuple[float, np.ndarray]:
        """The softest fuzzifier that keeps the centres apart, and the centres to go on from."""
        weights = tiles.weights.ravel()[: len(rows)]
        starts = self._starts(rows, weights)
        fuzzifiers = safe_fuzzifiers(rows, weights) if self.m == "auto" else [float(self.m)]
        if len(starts) == len(fuzzifiers) == 1:
            return fuzzifiers[0], starts[0]
        for m in fuzzifiers:
            solutions = [self._iterate(tiles, start, m, limit) for start in starts]
            best = min(solutions, key=lambda solution: solution.objective).centres
            if not has_merged_clusters(memberships(rows, best, m), weights):
                break
        return m, best if isinstance(self.init, str) else starts[0]

    def _iterate(self, tiles: Tiles, centres: np.ndarray, m: float, limit: float) -> _Solution:
        for n_iter in range(1, self.max_iter + 1):  # noqa: B007
            previous = centres
            centres, objective = update_centres(tiles, centres, m)
            if np.square(centres - previous).sum(axis=1).max() < limit**2:
                break
        return _Solution(centres, objective, n_iter)


def partition_coefficient(shares: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean of the rows' summed squared memberships."""
    return float(np.average(np.einsum("ij,ij->i", shares, shares), weights=weights))


def priority_sample(
    rows: np.ndarray, weights: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` of these shuffled rows, reweighted to stand for all; heavy rows stay."""
    if len(rows) <= size:
        return rows, weights
    priority = weights * len(rows) / np.arange(1, len(rows) + 1)
    kept = np.argpartition(priority, -size - 1)[-size - 1 :]
    threshold, kept = priority[kept[0]], np.sort(kept[1:])
    return rows[kept], np.maximum(weights[kept], threshold)


def mean_and_spread(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """The mean row, and the root of the features' mean variance."""
    with np.errstate(over="ignore", invalid="ignore"):
        mean = np.average(rows, axis=0, weights=weights)
        spread = float(np.sqrt(np.average(np.square(rows - mean).mean(axis=1), weights=weights)))
    if len(rows) > 1 and not 1e-140 < spread < 1e140:
        raise ValueError(f"The spread of X, {spread:g}, is too extreme to square: rescale X.")
    return mean, spread or 1.0
