"""Tables of numbers and categories as one float matrix, for estimators that treat them apart."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data


def validate_mixed(estimator: BaseEstimator, X: Any, *, reset: bool, **checks: Any) -> np.ndarray:
    """Validate `X` like `validate_data`, with a DataFrame's non-numeric columns as codes.

    Fitting (`reset=True`) sets `categories_` (column position to its categories) and the mask
    `is_categorical_`. A missing or unseen category has the code -1.
    """
    is_frame = isinstance(X, pd.DataFrame)
    if reset:
        estimator.categories_ = {
            position: sorted(X.iloc[:, position].dropna().astype(str).unique())
            for position, dtype in enumerate(X.dtypes if is_frame else [])
            if not pd.api.types.is_numeric_dtype(dtype)
        }
    if is_frame and estimator.categories_:
        validate_data(estimator, X, reset=reset, skip_check_array=True)
        X = X.copy(deep=False)
        for position, categories in estimator.categories_.items():
            X.isetitem(position, pd.Index(categories).get_indexer(X.iloc[:, position].astype(str)))
    matrix = validate_data(estimator, X, reset=reset, dtype=np.float64, **checks)
    if reset:
        estimator.is_categorical_ = np.isin(np.arange(matrix.shape[1]), list(estimator.categories_))
    return matrix
