"""SMOTE (Chawla et al. 2002) for any mix of numbers and categories, and classes of any size."""

import numpy as np

from centrolab.methods.imbalance.neighbours import nearest
from centrolab.methods.mixed import MixedEncoder

MAX_PARTNERS = 10_000  # rows of a class among which neighbours are sought


def capped_sample(y: np.ndarray, total: int, rng: np.random.RandomState) -> np.ndarray:
    """About `total` row numbers, in order: small classes whole, large ones cut to one size."""
    if len(y) <= total:
        return np.arange(len(y))
    sizes = np.sort(np.bincount(y))
    even_shares = (total - (sizes.cumsum() - sizes)) // np.arange(len(sizes), 0, -1)
    cap = max(even_shares[np.argmax(even_shares < sizes)], 1)
    return sample_each_class(y, cap, rng)


def sample_each_class(y: np.ndarray, cap: int, rng: np.random.RandomState) -> np.ndarray:
    """Row numbers, in order, of at most `cap` random rows from each class."""
    parts = [rng.permutation(np.flatnonzero(y == label))[:cap] for label in np.unique(y)]
    return np.sort(np.concatenate(parts))


def is_two_valued(matrix: np.ndarray) -> np.ndarray:
    """Which columns hold at most two values."""
    return ((matrix == matrix.min(axis=0)) | (matrix == matrix.max(axis=0))).all(axis=0)


class Smote:
    """Makes rows between a seed row and one of its `k` nearest neighbours of the same class.

    A new row takes all its categories from the nearer of the two, so only combinations that occur
    in the class can appear. Whole-number columns stay whole, and a column with two values keeps
    to those two. A class of one row is copied.
    """

    def __init__(
        self,
        matrix: np.ndarray,
        is_categorical: np.ndarray,
        y: np.ndarray,
        k: int = 5,
        compress: bool = False,
    ) -> None:
        self.matrix, self.y, self.k = matrix, y, k
        self.encoder = MixedEncoder(compress=compress)
        self.points = self.encoder.fit_transform(matrix, is_categorical)
        self.is_copied = is_categorical | is_two_valued(matrix)
        self.is_whole = (matrix == matrix.round()).all(axis=0)
        self._neighbours = np.full((len(y), k), -1)  # found when a row is first a seed

    def partners(self, seeds: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        """One random near neighbour for each seed row."""
        new = np.unique(seeds[self._neighbours[seeds, 0] < 0])
        for label in np.unique(self.y[new]):
            rows = new[self.y[new] == label]
            pool = rng.permutation(np.flatnonzero(self.y == label))[:MAX_PARTNERS]
            for part in np.array_split(rows, -(-len(rows) // MAX_PARTNERS)):
                self._find_neighbours(part, np.union1d(pool, part))
        n_found = (self._neighbours[seeds] >= 0).sum(axis=1)
        return self._neighbours[seeds, rng.randint(n_found)]

    def _find_neighbours(self, rows: np.ndarray, pool: np.ndarray) -> None:
        if len(pool) == 1:
            self._neighbours[rows, 0] = rows
        else:
            found = nearest(self.points[pool], np.searchsorted(pool, rows), self.k)
            self._neighbours[rows, : found.shape[1]] = pool[found]

    def between(
        self, seeds: np.ndarray, partners: np.ndarray, rng: np.random.RandomState
    ) -> tuple[np.ndarray, np.ndarray]:
        """One new row per pair, and the number of the parent that it lies nearer to."""
        step = rng.uniform(size=(len(seeds), 1))
        rows = self.matrix[seeds] + step * (self.matrix[partners] - self.matrix[seeds])
        nearer = np.where(step[:, 0] < 0.5, seeds, partners)
        rows = np.where(self.is_whole, rows.round(), rows)
        return np.where(self.is_copied, self.matrix[nearer], rows), nearer

    def points_from(self, seeds: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        """One new row per seed, encoded like `points`."""
        if not len(seeds):
            return self.points[:0]
        return self.encoder.transform(self.between(seeds, self.partners(seeds, rng), rng)[0])


def balancing_seeds(y: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Row numbers that, added to `y`, bring every class to the size of the largest."""
    sizes = np.bincount(y)
    return np.concatenate(
        [
            np.resize(rng.permutation(np.flatnonzero(y == label)), sizes.max() - sizes[label])
            for label in np.flatnonzero(sizes)
        ]
    )
