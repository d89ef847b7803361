"""Tables of numbers and categories as one float matrix, for estimators that treat them apart."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.preprocessing import StandardScaler
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

MAX_INDICATORS = 64  # per column, so that an identifier cannot make the matrix rows x rows


def validate_mixed(estimator: BaseEstimator, X: Any, *, reset: bool, **checks: Any) -> np.ndarray:
    """Validate `X` like `validate_data`, with a DataFrame's non-numeric columns as codes.

    Fitting (`reset=True`) sets `categories_` (column position to its categories) and the mask
    `is_categorical_`. A missing or unseen category has the code -1.
    """
    is_frame = isinstance(X, pd.DataFrame)
    if reset:
        estimator.categories_ = {
            position: sorted({str(value) for value in X.iloc[:, position].dropna().unique()})
            for position, dtype in enumerate(X.dtypes if is_frame else [])
            if not pd.api.types.is_numeric_dtype(dtype)
        }
    if is_frame and estimator.categories_:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        X = X.copy(deep=False)
        for position, categories in estimator.categories_.items():
            X.isetitem(position, _codes(X.iloc[:, position], categories))
    matrix = validate_data(estimator, X, reset=reset, dtype=np.float64, **checks)
    if reset:
        estimator.is_categorical_ = np.isin(np.arange(matrix.shape[1]), list(estimator.categories_))
    return matrix


def _codes(column: pd.Series, categories: list[str]) -> np.ndarray:
    known = {category: code for code, category in enumerate(categories)}
    positions, values = pd.factorize(column)
    # A gap has the position -1, which picks the last entry.
    return np.array([*(known.get(str(value), -1) for value in values), -1])[positions]


def validate_labelled(
    estimator: BaseEstimator, X: Any, y: Any, *, min_classes: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    """`validate_mixed` for a fit with labels: sets `classes_`, and returns `y` as its positions."""
    y = validate_data(estimator, y=y)  # first, because this call forgets the feature names
    matrix = validate_mixed(estimator, X, reset=True)
    check_consistent_length(matrix, y)
    check_classification_targets(y)
    estimator.classes_, codes = np.unique(y, return_inverse=True)
    if len(estimator.classes_) < min_classes:
        raise ValueError(
            f"{type(estimator).__name__} needs at least {min_classes} classes, "
            f"but y has one class: {estimator.classes_.tolist()[0]!r}."
        )
    return matrix, codes


def read_labelled(X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The matrix, the mask of categorical columns and the class codes, outside any estimator."""
    holder = BaseEstimator()
    matrix, codes = validate_labelled(holder, X, y, min_classes=1)
    return matrix, holder.is_categorical_, codes


class MixedEncoder(BaseEstimator):
    """Turns a matrix from `validate_mixed` into points: numbers, and one indicator per category.

    Only a column's `MAX_INDICATORS` commonest categories get one. `sources_` holds the original
    column of each coordinate. `compress` puts numbers through asinh first, which is linear among
    typical values and logarithmic beyond, so that a few extremes do not flatten the rest.
    """

    def __init__(self, standardise: bool = True, compress: bool = False) -> None:
        self.standardise = standardise
        self.compress = compress

    def fit(self, matrix: np.ndarray, is_categorical: np.ndarray) -> Self:
        levels = [
            _commonest(matrix[:, column]) if categorical else np.array([np.nan])
            for column, categorical in enumerate(is_categorical)
        ]
        self.sources_ = np.repeat(np.arange(len(levels)), [len(level) for level in levels])
        self.levels_ = np.concatenate(levels)
        if self.compress:
            self.medians_ = np.median(matrix, axis=0)
            deviations = np.abs(matrix - self.medians_).T
            self.spreads_ = np.array([np.median(d[d > 0]) if d.any() else 1 for d in deviations])
        self.scaler_ = StandardScaler(with_mean=self.standardise, with_std=self.standardise)
        self.scaler_.fit(self._compressed(matrix))
        return self

    def _compressed(self, matrix: np.ndarray) -> np.ndarray:
        if not self.compress:
            return matrix
        return np.arcsinh((matrix - self.medians_) / (2 * self.spreads_))

    def transform(self, matrix: np.ndarray) -> np.ndarray:
        is_number = np.isnan(self.levels_)
        numbers = self.scaler_.transform(self._compressed(matrix)).astype(np.float32, order="C")
        if is_number.all():
            return numbers
        points = numbers.take(self.sources_, axis=1)
        codes = matrix.astype(np.float32).take(self.sources_, axis=1)
        np.copyto(points, codes == self.levels_.astype(np.float32), where=~is_number)
        return points

    def fit_transform(self, matrix: np.ndarray, is_categorical: np.ndarray) -> np.ndarray:
        return self.fit(matrix, is_categorical).transform(matrix)


def _commonest(codes: np.ndarray) -> np.ndarray:
    counts = np.bincount(codes.astype(np.intp) + 1)
    kept = np.argsort(-counts, kind="stable")[: min(MAX_INDICATORS, np.count_nonzero(counts))]
    return np.sort(kept) - 1.0
