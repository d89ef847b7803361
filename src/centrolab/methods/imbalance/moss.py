"""Feature selection that minimises class overlap: MOSS, and MOSNS without the SMOTE step."""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.imbalance.elastic_net import elastic_net_path
from centrolab.methods.imbalance.overlap import augment, overlap_by_class
from centrolab.methods.imbalance.smote import (
    Smote,
    balancing_seeds,
    capped_sample,
    sample_each_class,
)
from centrolab.methods.mixed import validate_labelled

# Samples of these sizes stand in for a large table.
PATH_ROWS = 1_500
MIN_PATH_ROWS_PER_CLASS = 50
JUDGED_ROWS = 3_000
NEIGHBOUR_ROWS = 20_000


class MOSSSelector(SelectorMixin, BaseEstimator):
    """Minimising Overlapping Selection under SMOTE (Fu et al. 2020; Hartono et al. 2021).

    Balances the classes with SMOTE, follows an elastic-net logistic path, and keeps the set of
    columns with the lowest augmented R-value. Our choices, where the paper is silent: overlap is
    measured on real, standardised rows; ties go to fewer columns; the full table is a candidate
    too; and a categorical column is kept or dropped whole.

    Parameters
    ----------
    smote : bool
        False skips the SMOTE step, which gives MOSNS.
    l1_ratio : float
        The lasso's share of the penalty, in (0, 1].
    random_state : int, RandomState or None

    Attributes
    ----------
    support_ : the mask of kept columns.
    candidates_, r_values_ : each mask on the path, smallest first, and its augmented R-value.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> noisy = np.c_[X, np.random.RandomState(0).normal(size=(150, 20))]
    >>> int(MOSSSelector(random_state=0).fit(noisy, y).get_support()[4:].sum())
    0
    """

    def __init__(self, smote: bool = True, l1_ratio: float = 0.5, random_state: Any = None) -> None:
        self.smote = smote
        self.l1_ratio = l1_ratio
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        check_scalar(
            self.l1_ratio, "l1_ratio", Real, min_val=0, max_val=1, include_boundaries="right"
        )
        matrix, y = validate_labelled(self, X, y)
        rng = check_random_state(self.random_state)
        pool = capped_sample(y, NEIGHBOUR_ROWS, rng)
        table = Smote(matrix[pool], self.is_categorical_, y[pool])
        self.candidates_ = self._candidates(table, rng)
        judged = capped_sample(table.y, JUDGED_ROWS, rng)
        self.r_values_ = np.array(
            [
                augment(
                    overlap_by_class(
                        table.points[:, mask[table.encoder.sources_]], table.y, judged
                    ),
                    np.bincount(y),
                )
                for mask in self.candidates_
            ]
        )
        self.support_ = self.candidates_[self.r_values_.round(12).argmin()]
        return self

    def _candidates(self, table: Smote, rng: np.random.RandomState) -> np.ndarray:
        per_class = max(PATH_ROWS // len(self.classes_), MIN_PATH_ROWS_PER_CLASS)
        if self.smote:
            rows = sample_each_class(table.y, per_class, rng)
            seeds = rows[balancing_seeds(table.y[rows], rng)]
            points = np.vstack([table.points[rows], table.points_from(seeds, rng)])
            y = table.y[np.r_[rows, seeds]]
        else:
            points, y = table.points, table.y
        masks = [np.ones(self.n_features_in_, dtype=bool)]
        varies = np.unique(table.encoder.sources_[np.ptp(points, axis=0) > 0])
        for _, weights in elastic_net_path(points, y, self.l1_ratio):
            used = table.encoder.sources_[weights.any(axis=0)]
            masks.append(np.isin(np.arange(self.n_features_in_), used))
            if masks[-1][varies].all():
                break
        distinct = np.unique([mask for mask in masks if mask.any()], axis=0)
        return distinct[np.argsort(distinct.sum(axis=1), kind="stable")]

    def transform(self, X: Any) -> Any:
        """The kept columns. A DataFrame stays a DataFrame, with its column types."""
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        support = self.get_support()
        return validate_data(self, X, reset=False, skip_check_array=True).iloc[:, support]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def diagnostics(self, training: Training) -> list[Exhibit]:
        names = np.array(training.feature_names)
        path = pd.DataFrame(
            {
                "augmented R-value": self.r_values_,
                "chosen": np.where((self.candidates_ == self.support_).all(axis=1), "yes", ""),
                "columns": [_listed(names[mask]) for mask in self.candidates_],
            },
            index=pd.Index(self.candidates_.sum(axis=1), name="number of columns"),
        )
        note = (
            f"Kept {self.support_.sum()} of {len(names)} columns. "
            f"Dropped: {_listed(names[~self.support_]) or 'none'}."
        )
        return [Exhibit("Columns chosen for least overlap", "table", path, note)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _listed(names: np.ndarray, limit: int = 25) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" * (len(names) > limit))
