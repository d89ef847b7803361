"""Different contribution sampling: the training set of each member of HAR's ensemble."""

import numpy as np
from sklearn.base import BaseEstimator

from centrolab.methods.imbalance.overlap import ROW_TYPES, type_codes
from centrolab.methods.imbalance.smote import Smote
from centrolab.methods.imbalance.svm import SUPPORT_MARGIN

NOISE_REFERENCE_ROWS = 20_000


class ContributionSampler:
    """Treats support vectors and inner rows apart, in majority and in minority classes.

    Classes aim at the mean class size, or `limit` if less; one above that is a majority class.
    """

    def __init__(
        self, table: Smote, margins: np.ndarray, limit: int, rng: np.random.RandomState
    ) -> None:
        self.table, self.margins, self.limit, self.rng = table, margins, limit, rng
        sizes = np.bincount(table.y)
        self.target = min(int(sizes.mean()), limit)
        self.is_majority = sizes > self.target
        self.is_support = margins <= SUPPORT_MARGIN
        self.is_noise = np.zeros(len(margins), dtype=bool)
        self.weights = np.ones(len(margins))

    def remove_noise(self) -> None:
        """Drop majority rows that the SVM gets wrong and whose 5 neighbours are all strangers."""
        y = self.table.y
        suspects = np.flatnonzero(self.is_majority[y] & (self.margins < 0))
        reference = self.rng.permutation(len(y))[:NOISE_REFERENCE_ROWS]
        # Suspects are judged a few at a time, so that they do not crowd a sampled reference.
        for part in np.array_split(self.rng.permutation(suspects), len(suspects) // 2_000 + 1):
            pool = np.union1d(reference, part)
            kinds = type_codes(self.table.points[pool], y[pool], np.searchsorted(pool, part))
            self.is_noise[part] = kinds == ROW_TYPES.index("outlier")
        # A class that is mostly "noise" is only hard.
        self.is_noise &= (np.bincount(y, self.is_noise) < np.bincount(y) / 2)[y]

    def real_rows(self, undersample: bool) -> np.ndarray:
        """Minority rows, clean majority support vectors, and a fresh sample of the rest."""
        y = self.table.y
        if not undersample:
            return np.flatnonzero(~self.is_noise)
        parts = [np.flatnonzero(~self.is_majority[y])]
        for label in np.flatnonzero(self.is_majority):
            rows = self.rng.permutation(np.flatnonzero((y == label) & ~self.is_noise))
            support, inner = rows[self.is_support[rows]], rows[~self.is_support[rows]]
            kept = np.r_[support, inner[: max(self.target - len(support), self.target // 2)]]
            parts.append(self.rng.permutation(kept)[: self.limit])
        return np.sort(np.concatenate(parts))

    def seeds(self) -> np.ndarray:
        """Minority support vectors to make new rows from, the hard ones more often."""
        y = self.table.y
        parts = [np.empty(0, dtype=np.intp)]
        for label in np.flatnonzero(~self.is_majority):
            rows = np.flatnonzero(y == label)
            chances = self.weights[rows] * np.where(self.is_support[rows], 1, 1e-9)
            parts.append(self.rng.choice(rows, self.target - len(rows), p=chances / chances.sum()))
        return np.concatenate(parts)

    def boost(self, member: BaseEstimator) -> None:
        """Raise the weight of each minority support vector with the member's error on it."""
        y = self.table.y
        rows = np.flatnonzero(self.is_support & ~self.is_majority[y])
        if len(rows):
            right = member.predict_proba(self.table.points[rows])[np.arange(len(rows)), y[rows]]
            self.weights[rows] *= np.exp(1 - right)
            self.weights /= (np.bincount(y, self.weights) / np.bincount(y))[y]
