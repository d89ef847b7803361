"""How far classes overlap: the augmented R-value, and safe, borderline, rare and outlier rows."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_scalar

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.imbalance.neighbours import nearest
from centrolab.methods.imbalance.smote import capped_sample
from centrolab.methods.mixed import MixedEncoder, read_labelled

# The paper names these quantities but not their values, which are the usual ones.
N_NEIGHBOURS, THETA = 7, 3
TYPE_NEIGHBOURS = 5
ROW_TYPES = ("safe", "borderline", "rare", "outlier")
_TYPE_BY_STRANGERS = np.array([0, 0, 1, 1, 2, 3])
SEARCH_BUDGET = 8e9  # coordinates compared for an estimate: under a second
BEFORE_AND_AFTER = "R-values before and after"


def augmented_r_value(
    X: Any, y: Any, *, k: int = N_NEIGHBOURS, theta: int = THETA, standardise: bool = False
) -> float:
    """Class overlap from 0 (none) to 1, with most weight on the smallest classes.

    A row overlaps when more than `theta` of its `k` nearest neighbours have another label. Each
    class's overlapping share is weighted by the size of the class of opposite rank (Borsos et al.
    2018, as given by Hartono et al. 2021). Distances are Euclidean, with categories one-hot and
    numbers as given unless `standardise` is set.

    >>> augmented_r_value([[0], [1], [2], [10], [11], [12]], [0, 0, 0, 1, 1, 1], k=2, theta=1)
    0.0
    """
    check_scalar(k, "k", Integral, min_val=1)
    check_scalar(theta, "theta", Integral, min_val=0, max_val=k - 1)
    points, codes = _points(X, y, standardise)
    shares = overlap_by_class(points, codes, np.arange(len(codes)), k, theta)
    return augment(shares, np.bincount(codes))


def row_types(X: Any, y: Any, *, standardise: bool = False) -> np.ndarray:
    """Each row's type, by how many of its 5 neighbours share its label.

    5 or 4 is `safe`, 3 or 2 `borderline`, 1 `rare` and 0 `outlier`.
    """
    points, codes = _points(X, y, standardise)
    return np.array(ROW_TYPES)[type_codes(points, codes, np.arange(len(codes)))]


def overlap_exhibits(X: Any, y: np.ndarray, class_names: Sequence[str]) -> list[Exhibit]:
    """Overlap and row types per class, for the report. `y` holds positions in `class_names`."""
    points, codes = _points(X, y, standardise=True)
    rows = affordable_rows(points, codes)
    strangers = _strangers(points, codes, rows, N_NEIGHBOURS)
    sizes = np.bincount(codes)
    shares = _class_means(_overlaps(strangers, N_NEIGHBOURS, THETA), codes[rows])
    kinds = _types(strangers[:, :TYPE_NEIGHBOURS])
    names = pd.Index([class_names[label] for label in np.unique(y)], name="class")
    types = pd.DataFrame(
        {name: _class_means(kinds == kind, codes[rows]) for kind, name in enumerate(ROW_TYPES)},
        index=names,
    )
    sampled = f" Estimated from {len(rows):,} rows." if len(rows) < len(codes) else ""
    return [
        Exhibit(
            "Class overlap",
            "table",
            pd.DataFrame({"rows": sizes, "overlap (R-value)": shares}, index=names).join(types),
            f"The augmented R-value is {augment(shares, sizes):.3f}: 0 means separate classes, and "
            f"small classes weigh most. A row overlaps when more than {THETA} of its "
            f"{N_NEIGHBOURS} nearest neighbours have another label.{sampled}",
        ),
        Exhibit(
            "Row types per class",
            "bars",
            types,
            "Of a row's 5 nearest neighbours, 5 or 4 of its own class make it safe, 3 or 2 "
            "borderline, 1 rare and 0 an outlier.",
            y_label="share of the class",
        ),
    ]


def before_and_after(
    training: Training,
    matrix: np.ndarray,
    is_categorical: np.ndarray,
    kept_columns: np.ndarray,
    removed_rows: np.ndarray,
) -> Exhibit:
    """The overlap of a training table before and after a method dropped columns and rows."""
    y = np.unique(np.asarray(training.y), return_inverse=True)[1]
    encoder = MixedEncoder()
    points = encoder.fit_transform(matrix, is_categorical)
    kept_rows = np.delete(np.arange(len(y)), removed_rows)
    stages = {
        "before": (points, y),
        "after": (points[np.ix_(kept_rows, kept_columns[encoder.sources_])], y[kept_rows]),
    }
    table = pd.DataFrame(index=pd.Index(["augmented", *training.class_names], name="R-value"))
    for stage, (points, y) in stages.items():
        shares = overlap_by_class(points, y, affordable_rows(points, y))
        table[stage] = [augment(shares, np.bincount(y)), *shares]
    note = (
        f"Columns dropped: {np.sum(~kept_columns)}. Rows removed: {len(removed_rows):,}. "
        "Measured on real rows, since synthetic ones would be their parents' neighbours."
    )
    return Exhibit(BEFORE_AND_AFTER, "table", table, note)


def augment(shares: np.ndarray, sizes: np.ndarray) -> float:
    """The augmented R-value from each class's overlapping share and size."""
    ascending = np.sort(sizes)
    weights = np.empty(len(sizes))
    weights[np.argsort(-sizes, kind="stable")] = ascending
    # Classes of one size share their weights, or the result would depend on the labels' order.
    ties = np.unique(sizes, return_inverse=True)[1]
    return float(_class_means(weights, ties)[ties] @ shares / sizes.sum())


def overlap_by_class(
    points: np.ndarray, y: np.ndarray, rows: np.ndarray, k: int = N_NEIGHBOURS, theta: int = THETA
) -> np.ndarray:
    """Each class's overlapping share among `rows`, with neighbours sought in all of `points`."""
    return _class_means(_overlaps(_strangers(points, y, rows, k), k, theta), y[rows])


def affordable_rows(points: np.ndarray, y: np.ndarray) -> np.ndarray:
    """All rows, or as many as the search budget allows, with every class among them."""
    total = int(np.clip(SEARCH_BUDGET / points.size, 300, 10_000))
    return capped_sample(y, total, np.random.RandomState(0))


def type_codes(points: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The position in `ROW_TYPES` of each of `rows`."""
    return _types(_strangers(points, y, rows, TYPE_NEIGHBOURS))


def _points(X: Any, y: Any, standardise: bool) -> tuple[np.ndarray, np.ndarray]:
    matrix, is_categorical, codes = read_labelled(X, y)
    centred = matrix - np.where(is_categorical, 0, matrix[0])  # spares float32 a large offset
    return MixedEncoder(standardise).fit_transform(centred, is_categorical), codes


def _strangers(points: np.ndarray, y: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    return y[nearest(points, rows, k)] != y[rows, None]


# Both rules go by proportion, so that they hold in a table with too few rows for k neighbours.
def _overlaps(strangers: np.ndarray, k: int, theta: int) -> np.ndarray:
    return strangers.sum(axis=1) * k > theta * strangers.shape[1]


def _types(strangers: np.ndarray) -> np.ndarray:
    of_five = strangers.sum(axis=1) * TYPE_NEIGHBOURS // max(strangers.shape[1], 1)
    return _TYPE_BY_STRANGERS[of_five]


def _class_means(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.bincount(y, values) / np.bincount(y)
