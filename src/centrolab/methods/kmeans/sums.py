"""Row-by-row arithmetic in float64: exact distances, and the sums behind the centres.

A cluster's sums are one row of n_features + 1 numbers: the weighted total of `x - origin`, then
the total weight.
"""

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.threads import map_blocks

_inlined = compiled(no_cpython_wrapper=True, forceinline=True, fastmath={"reassoc", "contract"})


@_inlined
def squared_distance(X: np.ndarray, row: int, centres: np.ndarray, cluster: int) -> float:
    square = 0.0
    for j in range(X.shape[1]):
        difference = X[row, j] - centres[cluster, j]
        square += difference * difference
    return square


@compiled(no_cpython_wrapper=True, forceinline=True)
def add_row(
    X: np.ndarray, row: int, origin: np.ndarray, weight: float, sums: np.ndarray, cluster: int
) -> None:
    for j in range(X.shape[1]):
        sums[cluster, j] += weight * (np.float64(X[row, j]) - origin[j])
    sums[cluster, X.shape[1]] += weight


@compiled
def cluster_sums(
    start: int,
    stop: int,
    X: np.ndarray,
    origin: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    n_clusters: int,
) -> np.ndarray:
    sums = np.zeros((n_clusters, X.shape[1] + 1))
    for row in range(start, stop):
        add_row(X, row, origin, weights[row], sums, np.intp(labels[row]))
    return sums


@compiled
def own_distances(
    start: int,
    stop: int,
    X: np.ndarray,
    centres: np.ndarray,
    labels: np.ndarray,
    distances: np.ndarray,
) -> None:
    for row in range(start, stop):
        distances[row] = np.sqrt(squared_distance(X, row, centres, np.intp(labels[row])))


@compiled
def all_distances(
    start: int, stop: int, X: np.ndarray, centres: np.ndarray, distances: np.ndarray
) -> None:
    for row in range(start, stop):
        for cluster in range(len(centres)):
            distances[row, cluster] = np.sqrt(squared_distance(X, row, centres, cluster))


@compiled
def move_centres(
    sums: np.ndarray, origin: np.ndarray, centres: np.ndarray, moved: np.ndarray
) -> float:
    """Fill `moved` with the means, or the old centre if empty; return the total squared shift."""
    shift = 0.0
    for k in range(len(centres)):
        mass = sums[k, centres.shape[1]]
        for j in range(centres.shape[1]):
            moved[k, j] = origin[j] + sums[k, j] / mass if mass > 0 else centres[k, j]
        shift += squared_distance(centres, k, moved, k)
    return shift


@compiled
def has_drained(sums: np.ndarray, peaks: np.ndarray) -> bool:
    """Whether a cluster has lost so much of its peak weight that its sums are mostly rounding."""
    drained = False
    for k in range(len(sums)):
        peaks[k] = max(peaks[k], sums[k, -1])
        drained |= sums[k, -1] <= 1e-6 * peaks[k]
    return drained


@compiled
def _column_moments(start: int, stop: int, X: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Sums about the first row, whose second line has squares in place of differences."""
    moments = np.zeros((2, X.shape[1] + 1))
    for row in range(start, stop):
        weight = weights[row]
        for j in range(X.shape[1]):
            difference = np.float64(X[row, j]) - X[0, j]
            moments[0, j] += weight * difference
            moments[1, j] += weight * difference * difference
        moments[0, X.shape[1]] += weight
    return moments


@compiled
def _variance_of(moments: np.ndarray) -> float:
    n_features = moments.shape[1] - 1
    mass, variance = moments[0, n_features], 0.0
    for j in range(n_features):
        variance += moments[1, j] / mass - (moments[0, j] / mass) ** 2
    return abs(variance) / n_features


def mean_variance(X: np.ndarray, weights: np.ndarray) -> float:
    """The mean variance of the columns, the unit of `tol`. It is finite only if all of `X` is."""
    return _variance_of(sum(map_blocks(_column_moments, len(X), 8 + X.shape[1], X, weights)))
