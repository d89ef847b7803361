"""Starting centres: greedy k-means++, in a form that stray rows cannot capture."""

import math

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.lloyd import Assignment, Lloyd
from centrolab.methods.kmeans.outliers import Schedule, mean_distances
from centrolab.methods.kmeans.sampling import Sample
from centrolab.methods.kmeans.sums import mean_variance
from centrolab.methods.kmeans.tiles import gather, new_tile, row_range, weighted_distances
from centrolab.methods.kmeans.validation import read_only
from centrolab.methods.kmeans.vectors import LANES

SEEDINGS = ("robust", "k-means++", "random")
_ROBUST_TRIALS = 16
_MAX_AUTO_CLUSTERS = 50
_CAP = 2.5  # in mean distances: under "robust", a row that is farther costs no more than this


def rows_to_seed_from(n_clusters: int) -> int:
    return max(16_384, 64 * n_clusters)


def seed_centres(
    X: np.ndarray, weights: np.ndarray, n_clusters: int, method: str, rng: np.random.Generator
) -> np.ndarray:
    """Choose `n_clusters` of these distinct rows, repeating some if there are too few."""
    if method == "random" or len(X) <= n_clusters:
        order = np.argsort(rng.exponential(size=len(X)) / weights)
        return X[np.resize(order, n_clusters)]
    n_trials = 2 + int(math.log(n_clusters))
    is_robust = method == "robust"
    draws = rng.random((n_clusters, _ROBUST_TRIALS if is_robust else n_trials))
    points = X - X[0]
    points /= (
        float(np.abs(points).max() or 1) * 1e-9
    )  # float32 then holds the squares of data in any unit
    return X[_greedy_seeds(read_only(points.astype(np.float32)), weights, draws, is_robust)]


def automatic_counts(sample: Sample, sizes: np.ndarray) -> np.ndarray:
    """Clusters for each class: more for a large class, but few if its mean alone separates it."""
    X, y = sample.X, sample.y
    present = np.flatnonzero(sizes)
    means = np.array([np.average(X[y == c], 0, sample.weights[y == c]) for c in present])
    assignment = Assignment(X, means)
    assignment.update_labels()
    guesses = present[assignment.labels]
    confusions = np.bincount(np.append(y[guesses != y], guesses[guesses != y]), None, len(sizes))
    by_size = np.minimum(np.ceil(np.sqrt(sizes) / 2).astype(int), _MAX_AUTO_CLUSTERS)
    # Where the means do well, a dozen errors are as likely wrong labels as a shape to be learnt.
    excused = 12 if np.mean(guesses != y) < 0.25 else 0
    return np.minimum(by_size, 1 + np.maximum(confusions - excused, 0) // 3)


def cluster_each_class(
    sample: Sample, counts: np.ndarray, schedule: Schedule, rng: np.random.Generator
) -> tuple[np.ndarray, int]:
    """`counts[c]` centres for each class c in turn, and the most iterations that a class took."""
    centres, n_iter = [], 0
    for label in np.flatnonzero(counts):
        is_member = sample.y == label
        X, weights = read_only(sample.X[is_member]), sample.weights[is_member]
        seeds = seed_centres(X, weights, counts[label], "robust", rng)
        lloyd = Lloyd(X, seeds, weights, schedule, mean_variance(X, weights))
        lloyd.run()
        centres.append(lloyd.centres)
        n_iter = max(n_iter, lloyd.n_iter)
    return np.concatenate(centres), n_iter


@compiled
def _greedy_seeds(
    points: np.ndarray, weights: np.ndarray, draws: np.ndarray, is_robust: bool
) -> np.ndarray:
    """Add, one by one, the candidate that most lowers the sum of squared distances.

    Candidates are drawn in proportion to their squared distance. If robust, each row's cost is
    capped, so a far group of rows is worth a centre and a lone far row is not; and most of the
    candidates are drawn by the capped cost, so that they are not all strays.
    """
    (n_rows, n_features), (n_clusters, n_trials) = points.shape, draws.shape
    tile, squares, rows = new_tile(n_features), new_tile(n_trials), row_range(0, n_rows)
    ones, offsets = (
        np.empty((n_trials, n_features), np.float32),
        np.empty((n_trials, n_features), np.float32),
    )
    trials, origin = np.empty((n_trials, len(rows)), np.float32), np.empty(n_features, np.float32)
    nearest, running = np.zeros(n_rows), np.zeros((2, n_rows))
    seeds, candidates = np.empty(n_clusters, np.intp), np.empty(n_trials, np.intp)
    one_cluster = np.zeros(n_rows, np.int32)
    cap = np.inf

    for step in range(n_clusters):
        plain = capped = 0.0
        for row in range(n_rows):
            distance = nearest[row] if step else 1.0
            plain += weights[row] * distance**2
            capped += weights[row] * min(distance, cap) ** 2
            running[0, row], running[1, row] = plain, capped
        for trial in range(n_trials):
            candidates[trial] = _draw(running[min(trial % 4, 1)], draws[step, trial])
            for j in range(n_features):
                ones[trial, j], offsets[trial, j], origin[j] = 1, points[candidates[trial], j], 0
        for at in range(0, n_rows, LANES):
            gather(points, rows, at, origin, tile)
            weighted_distances(tile, ones, offsets, squares)
            for trial in range(n_trials):
                for lane in range(LANES):
                    trials[trial, at + lane] = np.sqrt(squares[trial, lane])

        best, lowest = 0, np.inf
        for trial in range(n_trials):
            cost = 0.0
            for row in range(n_rows):
                distance = (
                    min(trials[trial, row], nearest[row], cap) if step else trials[trial, row]
                )
                cost += weights[row] * distance * (distance if step else 1.0)
            if cost < lowest:
                best, lowest = trial, cost
        seeds[step] = candidates[best]
        for row in range(n_rows):
            nearest[row] = min(trials[best, row], nearest[row]) if step else trials[best, row]
        if is_robust:
            cap = _CAP * mean_distances(nearest, one_cluster, weights, 1)[0] or np.inf
    return seeds


@compiled(no_cpython_wrapper=True)
def _draw(running_total: np.ndarray, fraction: float) -> int:
    low, high = 0, len(running_total) - 1
    target = fraction * running_total[high]
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if running_total[middle] > target else (middle + 1, high)
    return low
