"""Resampling steps for any model. Plain over-sampling is imbalanced-learn's RandomOverSampler."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_scalar

from centrolab.methods.imbalance.smote import Smote, balancing_seeds
from centrolab.methods.mixed import validate_labelled


class UnderSampler(BaseEstimator):
    """Cuts every class to the size of the smallest, but not below `min_rows`.

    Without the floor, one class of two rows would leave two rows of every class.

    >>> y = np.repeat([0, 1, 2], [500, 80, 2])
    >>> np.bincount(UnderSampler().fit_resample(np.zeros((582, 1)), y)[1]).tolist()
    [50, 50, 2]
    """

    def __init__(self, min_rows: int = 50, random_state: Any = None) -> None:
        self.min_rows = min_rows
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, Any]:
        check_scalar(self.min_rows, "min_rows", Integral, min_val=1)
        labels, sizes = np.unique(y, return_counts=True)
        kept = np.minimum(sizes, max(sizes.min(), self.min_rows))
        sampler = RandomUnderSampler(
            sampling_strategy=dict(zip(labels, kept, strict=True)), random_state=self.random_state
        )
        resampled = sampler.fit_resample(X, y)
        self.sample_indices_ = sampler.sample_indices_
        return resampled


class SmoteSampler(BaseEstimator):
    """Brings every class to the size of the largest with SMOTE (Chawla et al. 2002).

    Takes any mix of numbers and categories, and classes of any size. A new row has all the
    categories of one real row of its class, which `sample_indices_` names. The real rows come
    first, and a DataFrame keeps its column types.

    >>> X = pd.DataFrame({"age": [20, 30, 40, 50, 60], "job": list("aabcc")})
    >>> SmoteSampler(random_state=0).fit_resample(X, [0, 0, 0, 1, 1])[0].job.tolist()
    ['a', 'a', 'b', 'c', 'c', 'c']
    """

    def __init__(self, k_neighbors: int = 5, random_state: Any = None) -> None:
        self.k_neighbors = k_neighbors
        self.random_state = random_state

    def fit_resample(self, X: Any, y: Any) -> tuple[Any, np.ndarray]:
        check_scalar(self.k_neighbors, "k_neighbors", Integral, min_val=1)
        matrix, codes = validate_labelled(self, X, y)
        rng = check_random_state(self.random_state)
        smote = Smote(matrix, self.is_categorical_, codes, self.k_neighbors)
        seeds = balancing_seeds(codes, rng)
        new, parents = smote.between(seeds, smote.partners(seeds, rng), rng)
        self.sample_indices_ = np.r_[np.arange(len(codes)), parents]
        matrix, labels = np.vstack([matrix, new]), self.classes_[codes[self.sample_indices_]]
        if not isinstance(X, pd.DataFrame):
            return matrix, labels
        table = X.iloc[self.sample_indices_].reset_index(drop=True)
        for position in np.flatnonzero(~smote.is_copied):
            table.isetitem(position, pd.Series(matrix[:, position]).astype(X.dtypes.iloc[position]))
        return table, labels
