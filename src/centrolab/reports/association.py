"""How closely one column follows the target."""

import numpy as np
import pandas as pd

from centrolab.data.target import Target


def correlation_with_target(X: np.ndarray, y: np.ndarray, target: Target) -> tuple[np.ndarray, str]:
    """Each column's correlation with the target over its filled cells, and what that means."""
    known = ~np.isnan(X)

    def centred(values: np.ndarray) -> np.ndarray:
        values = np.where(known, values, 0.0)
        return known * (values - values.sum(axis=0) / np.maximum(known.sum(axis=0), 1))

    def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return part / np.where(whole > 0, whole, np.inf)

    X = centred(X)
    variation = (X**2).sum(axis=0)
    if target.positive is None and not target.ordered:
        sums, sizes = (pd.DataFrame(each).groupby(y).sum().to_numpy() for each in (X, known))
        return np.sqrt(ratio(ratio(sums**2, sizes).sum(axis=0), variation)), (
            "The correlation ratio: 0 if all classes have the same mean, 1 if the class fixes the "
            "value."
        )
    if target.positive is None:
        levels, subject = centred(y[:, None]), "the order of the classes"
    else:
        levels = centred(y[:, None] == target.positive)
        subject = f"the class {target.classes[target.positive]!r}"
    spread = np.sqrt(variation * (levels**2).sum(axis=0))
    return ratio((X * levels).sum(axis=0), spread), f"Pearson's correlation with {subject}."


def cramers_v(categories: np.ndarray, y: np.ndarray) -> float:
    """With Bergsma's (2013) correction, without which many categories look like a strong link.

    A gap is a category. Only the cells that occur are counted, as the full table may be vast.
    """
    rows, columns = (pd.factorize(each, use_na_sentinel=False)[0] for each in (categories, y))
    row_sizes, column_sizes = np.bincount(rows), np.bincount(columns)
    cells, counts = np.unique(rows * len(column_sizes) + columns, return_counts=True)
    row, column = np.divmod(cells, len(column_sizes))
    phi_squared = (counts**2 / (row_sizes[row] * column_sizes[column])).sum() - 1
    freedom = np.array([len(row_sizes), len(column_sizes)]) - 1
    excess = phi_squared - freedom.prod() / (len(y) - 1)
    most = (freedom - freedom**2 / (len(y) - 1)).min()
    return float(np.sqrt(excess / most)) if excess > 0 and most > 0 else 0.0
