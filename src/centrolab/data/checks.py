"""Faults of a table that make any score on it too good: leaking columns and repeated rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from centrolab.data.task import Task
from centrolab.methods.imbalance.smote import capped_sample

# Iris's best column, a famously strong one, reaches 0.96.
_LEAK_SCORE = 0.97
_MIN_CLASS_ROWS = 5
_MIN_FILLED = 0.1  # of each class, for a column with gaps to count as a copy
_FOLDS = 3
_SAMPLED_CELLS = 3_000_000
_TESTED_NUMBERS = 12


@dataclass
class Leak:
    columns: list[str]  # several if they spell out the class together, as in one-hot coding
    score: float | None = None  # balanced accuracy on held-out rows; None for a copy


def leaking_columns(task: Task) -> list[Leak]:
    """Copies of the target, and then columns that alone predict it nearly perfectly."""
    random = np.random.RandomState(0)
    size = int(np.clip(_SAMPLED_CELLS / task.X.shape[1], 1_000, 12_000))
    rows = random.permutation(capped_sample(task.y, size + 10 * len(task.target.classes), random))
    rows = rows[np.bincount(task.y[rows])[task.y[rows]] >= _MIN_CLASS_ROWS]
    classes, y = np.unique(task.y[rows], return_inverse=True)
    if len(classes) < 2:
        return []
    X, weights = task.X[rows], 1 / (np.bincount(y)[y] * len(classes))
    folds = _folds(y, None if task.groups is None else task.groups[rows])
    names, copies = task.schema.names, _copies(X, y)

    is_category = np.array([column.kind == "category" for column in task.schema.columns])
    untested = ~np.isin(np.arange(len(names)), [at for copy in copies for at in copy])
    numbers = np.flatnonzero(untested & ~is_category)
    suspects = numbers[_suspects(X[:, numbers], y, weights)]
    scores = {}
    for position in [*np.flatnonzero(untested & is_category), *suspects]:
        rule = _by_lookup if is_category[position] else _by_ranges
        # Ranks, because a tree's float32 would merge large codes. Gaps come last.
        ranks = np.unique(X[:, position], return_inverse=True)[1]
        hits = (weights[test] @ (rule(ranks, y, weights, test) == y[test]) for test in folds)
        scores[names[position]] = float(sum(hits))
    strongest = sorted(scores.items(), key=lambda pair: -pair[1])
    return [
        *(Leak([names[position] for position in copy]) for copy in copies),
        *(Leak([name], score) for name, score in strongest if score >= _LEAK_SCORE),
    ]


def _copies(X: np.ndarray, y: np.ndarray) -> list[list[int]]:
    """Columns with one value per class, gaps aside, that tell all classes apart."""
    by_class = pd.DataFrame(X, copy=False).groupby(y)
    values = by_class.max()
    needed = np.maximum(_MIN_CLASS_ROWS, _MIN_FILLED * by_class.size())
    fixed = (values == by_class.min()).all() & by_class.count().ge(needed, axis=0).all()
    distinct = values.loc[:, fixed].nunique()
    alone = distinct.index[distinct == len(values)].tolist()
    parts = distinct.index[distinct.between(2, len(values) - 1)].tolist()
    together = [parts] if parts and not values[parts].duplicated().any() else []
    return [[position] for position in alone] + together


def _folds(y: np.ndarray, groups: np.ndarray | None) -> list[np.ndarray]:
    """Masks of test rows: each class's rows, or else the groups, are dealt out in turn."""
    order = np.argsort(y, kind="stable")
    turn = np.empty(len(y), int)
    turn[order] = np.arange(len(y)) if groups is None else pd.factorize(groups[order])[0]
    return [test for fold in range(_FOLDS) if 0 < (test := turn % _FOLDS == fold).sum() < len(y)]


def _suspects(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The few columns in whose order most rows stand next to one of their own class."""
    order = np.argsort(X.T, axis=1)
    labels = y[order]
    agreement = (weights[order[:, 1:]] * (labels[:, 1:] == labels[:, :-1])).sum(axis=1)
    best = np.argsort(-agreement)[:_TESTED_NUMBERS]
    return best[agreement[best] > 0.7]


def _by_lookup(
    codes: np.ndarray, y: np.ndarray, weights: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """Each category's weightiest class; no class for a category that training lacks."""
    votes = np.zeros((codes.max() + 1, y.max() + 1))
    np.add.at(votes, (codes[~test], y[~test]), weights[~test])
    return np.where(votes.any(axis=1), votes.argmax(axis=1), -1)[codes[test]]


def _by_ranges(
    ranks: np.ndarray, y: np.ndarray, weights: np.ndarray, test: np.ndarray
) -> np.ndarray:
    """A class for each of a few ranges, too few to memorise rows."""
    tree = DecisionTreeClassifier(
        criterion="entropy",
        max_leaf_nodes=2 * int(y.max()) + 16,
        min_samples_leaf=2,
        min_impurity_decrease=0.01 / int(y.max() + 1),
        random_state=0,
    )
    return tree.fit(ranks[~test, None], y[~test], weights[~test]).predict(ranks[test, None])


@dataclass
class Repeats:
    """Rows with the features and the class of another row."""

    in_training: int  # repeats within one group are not counted: no split parts them
    training_rows: int
    shared: int  # rows of a separate test file that are also training rows
    test_rows: int


def repeated_rows(task: Task) -> Repeats:
    cells = pd.util.hash_pandas_object(pd.DataFrame(task.X, copy=False), index=False).to_numpy()
    hashes = cells + task.y.astype(np.uint64)
    training, test = np.split(hashes, [task.test_from or len(hashes)])
    apart = len(training)
    if task.groups is not None:
        pairs = pd.DataFrame({"row": training, "group": task.groups[: len(training)]})
        apart -= int(pairs.duplicated().sum())
    shared = int(pd.Series(test).isin(training).sum()) if len(test) else 0
    return Repeats(apart - len(pd.unique(training)), len(training), shared, len(test))
