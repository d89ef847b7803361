"""How good a clustering is, and which number of clusters the indices prefer."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import (
    adjusted_rand_score,
    davies_bouldin_score,
    fowlkes_mallows_score,
    pairwise_distances,
    silhouette_score,
)

from centrolab.methods.fuzzy.cmeans import partition_coefficient
from centrolab.methods.within import assign
from centrolab.progress import progress_bar

SILHOUETTE_ROWS = 3000  # it is quadratic in the rows
COUNTING_ROWS = 30_000


def sample_rows(n_rows: int, size: int, seed: int) -> np.ndarray:
    """All rows, or a seeded sample of them, in the table's order."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(seed).choice(n_rows, size, replace=False))


class Indices:
    """Scores clusterings of one set of rows. `labels` are class codes, -1 where unknown."""

    def __init__(self, X: np.ndarray, labels: np.ndarray | None, seed: int) -> None:
        self.X, self.labels = X, labels
        self._sampled = sample_rows(len(X), SILHOUETTE_ROWS, seed)
        self._distances = pairwise_distances(X[self._sampled] - X[0])

    def of(self, clusters: np.ndarray, memberships: np.ndarray | None) -> dict[str, float]:
        """The indices that are defined for this clustering."""
        scores = {}
        sampled = clusters[self._sampled]
        if 1 < len(np.unique(sampled)) < len(sampled):
            scores["silhouette"] = silhouette_score(self._distances, sampled, metric="precomputed")
            scores["davies_bouldin"] = davies_bouldin_score(self.X, clusters)
        if memberships is not None:
            scores["partition_coefficient"] = partition_coefficient(memberships)
        if self.labels is not None and len(np.unique(self.labels[known := self.labels >= 0])) > 1:
            pair = self.labels[known], clusters[known]
            scores["fowlkes_mallows"] = fowlkes_mallows_score(*pair)
            scores["adjusted_rand"] = adjusted_rand_score(*pair)
        return {name: float(score) for name, score in scores.items()}


def compare_counts(
    estimator: Any, counts: range, indices: Indices, same_for_all: list[str]
) -> pd.DataFrame:
    """The indices for each count, and their `mean_rank`, which is least for the best count.

    The parameters in `same_for_all` keep the values that the estimator found for the largest count.
    """
    estimator, rows = clone(estimator), {}
    with progress_bar("Comparing counts", len(counts), "count") as bar:
        for count in reversed(counts):
            fitted = clone(estimator).set_params(n_clusters=count).fit(indices.X)
            estimator.set_params(**{name: getattr(fitted, f"{name}_") for name in same_for_all})
            rows[count] = indices.of(*assign(fitted, indices.X))
            bar.update()
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="clusters")).sort_index()
    return table.assign(mean_rank=_mean_ranks(table))


def _mean_ranks(table: pd.DataFrame) -> pd.Series:
    votes = table.reindex(
        columns=["silhouette", "davies_bouldin", "partition_coefficient", "fowlkes_mallows"]
    )
    votes["davies_bouldin"] *= -1
    # The coefficient's floor is 1 / count, which would favour two clusters on any table.
    floor = 1 / table.index.to_numpy()
    votes["partition_coefficient"] = (votes["partition_coefficient"] - floor) / (1 - floor)
    ranks = votes.dropna(axis=1, how="all").rank(ascending=False, na_option="bottom")
    return ranks.mean(axis=1).fillna(1)


def best_count(table: pd.DataFrame) -> int:
    """The fewest clusters among those with the least mean rank."""
    return int(table["mean_rank"].idxmin())
