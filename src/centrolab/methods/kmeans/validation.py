"""Checks on what the user passes in, cheap enough for a sweep's thousands of small fits."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite, check_array, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

_FLOATS = (np.float64, np.float32)


def as_matrix(estimator: BaseEstimator, X: Any, *, reset: bool) -> np.ndarray:
    """`X` as a float matrix in row order, copied only if it is not one already.

    Values are not checked here: the first kernel to read them notices one that is not finite,
    and its caller turns to `reject_values`.
    """
    is_ready = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype in _FLOATS
    if is_ready and reset and not hasattr(estimator, "feature_names_in_"):
        estimator.n_features_in_ = X.shape[1]  # all that is left for `validate_data` to do
        return read_only(X)
    checks = {"skip_check_array": True} if is_ready else {"dtype": _FLOATS, "order": "C"}
    return read_only(validate_data(estimator, X, reset=reset, ensure_all_finite=False, **checks))


def read_only(X: np.ndarray) -> np.ndarray:
    """A read-only view, since numba would compile again for each of the two kinds of array."""
    view = np.ascontiguousarray(X).view()
    view.flags.writeable = False
    return view


def reject_values(estimator: BaseEstimator, X: np.ndarray) -> None:
    """Raise the error for a matrix whose distances are not finite."""
    assert_all_finite(X, estimator_name=type(estimator).__name__, input_name="X")
    raise ValueError(f"X holds a value too large to square, {np.abs(X).max():g}. Rescale it.")


def as_classes(y: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and `y` as positions among them."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iu"):
        y = column_or_1d(y, warn=True)
        assert_all_finite(y, input_name="y")
        check_classification_targets(y)
    if len(y) != n_rows:
        raise ValueError(f"X and y have inconsistent numbers of samples: {n_rows} and {len(y)}.")
    classes = np.unique(y)
    return classes, np.searchsorted(classes, y).astype(np.int32)


def as_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_rows)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},), got {weights.shape}.")
    if weights.min() < 0:
        raise ValueError(f"sample_weight must not be negative, got {weights.min()}.")
    if not weights.any():
        raise ValueError("Every sample weight is zero: at least one must be positive.")
    return weights


def as_generator(random_state: Any) -> np.random.Generator:
    # Seeding a legacy RandomState would take longer than a whole fit on a small table.
    if not isinstance(random_state, Integral | np.random.Generator):
        random_state = check_random_state(random_state).randint(2**31 - 1)
    return np.random.default_rng(random_state)


def require(is_valid: Any, name: str, expected: str, value: Any) -> None:
    if not is_valid:
        raise ValueError(f"{name} must be {expected}, got {value!r}.")


def require_number(name: str, value: Any, expected: str, holds: Callable[[float], bool]) -> float:
    require(isinstance(value, Real) and holds(float(value)), name, expected, value)
    return float(value)


def require_count(name: str, value: Any) -> None:
    require(isinstance(value, Integral) and int(value) >= 1, name, "a whole number from 1", value)


def require_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not (np.ndim(value) == 0 and value in choices):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, got {value!r}.")
