"""One model that clusters within each value of a column, which is the last in its matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np


def assign(estimator: Any, X: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """Each row's cluster, and its memberships if there are any. `None` is a single cluster."""
    if estimator is None:
        return np.zeros(len(X), dtype=int), None
    if not hasattr(estimator, "predict_proba"):
        return np.asarray(estimator.predict(X)), None
    memberships = estimator.predict_proba(X)
    return memberships.argmax(axis=1), memberships


@dataclass
class WithinPreprocessor:
    """A fitted preprocessor that passes one more column through: the code of the row's value."""

    inner: Any

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([self.inner.transform(X[:, :-1]), X[:, -1]])

    def usable(self, X: np.ndarray) -> np.ndarray:
        """A row whose value is missing or new has no clusters to belong to."""
        return self.inner.usable(X[:, :-1]) & (X[:, -1] >= 0)


@dataclass
class WithinClusterer:
    """Sends each row to the clusterer of its value."""

    estimators: list[Any]
    counts: list[int]

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        shares = np.zeros((len(X), sum(self.counts)))
        firsts = np.cumsum([0, *self.counts])
        for code, estimator in enumerate(self.estimators):
            if len(rows := np.flatnonzero(X[:, -1] == code)):
                clusters, memberships = assign(estimator, X[rows, :-1])
                if memberships is None:
                    shares[rows, firsts[code] + clusters] = 1
                else:
                    shares[rows, firsts[code] : firsts[code + 1]] = memberships
        return shares
