"""Which columns weighed most in a row's result, for any model.

A column's weight is how far the log-odds of the predicted class fall, on average, when the column
takes its usual values instead of the row's own. For a logistic regression on two classes that is
the coefficient times the distance from the usual value.
"""

import numpy as np
import pandas as pd

from centrolab.errors import UserError
from centrolab.evaluation.model import TableModel

_BATCH_CELLS = 2_000_000
_CHANGES_PER_ROW = 1_600
# Where a class can get no vote at all, as in a forest, its first vote must not count as a leap of
# many orders of magnitude. So weights are summed with two floors, and each row takes one of them.
_FINE, _COARSE = 1e-300, 0.02
_FLOORS = np.array([_FINE, _COARSE])[:, None, None]
_NEGLIGIBLE = 1e-9


def check_reasons(model: TableModel, count: int) -> None:
    if count < 1:
        raise UserError(f"--reasons must be at least 1, not {count}.")
    if model.sampling_rate is not None:
        raise UserError("--reasons names columns, and this model reads the samples of a signal.")


def column_weights(model: TableModel, X: np.ndarray) -> pd.DataFrame:
    """For each row and input column: positive where the column speaks for the prediction."""
    features: dict[str, list[int]] = {}
    for position, column in enumerate(model.schema.columns):
        features.setdefault(column.name if column.per else column.source, []).append(position)
    background = _thinned(model.background)
    changes = [
        (group, positions, values, count / len(background))
        for group, positions in enumerate(features.values())
        for values, count in zip(
            *np.unique(background[:, positions], axis=0, return_counts=True), strict=True
        )
    ]
    codes, probabilities = model.predictor.predict(X)
    own = _log_odds(probabilities[None], codes)
    weights = np.zeros((len(_FLOORS), len(features), len(X)))
    is_certain = _is_certain(own)
    step = max(1, _BATCH_CELLS // X.size)
    for start in range(0, len(changes), step):
        batch = changes[start : start + step]
        changed = np.tile(X, (len(batch), 1, 1))
        for rows, (_, positions, values, _) in zip(changed, batch, strict=True):
            rows[:, positions] = values
        answers = model.predictor.predict(changed.reshape(-1, X.shape[1])).probabilities
        odds = _log_odds(answers.reshape(len(batch), len(X), -1), codes)
        is_certain |= _is_certain(odds)
        for at, (group, _, _, share) in enumerate(batch):
            weights[:, group] += share * (own[:, 0] - odds[:, at])
    fine, coarse = weights
    chosen = np.where(is_certain & (coarse.max(axis=0) >= _NEGLIGIBLE), coarse, fine)
    return pd.DataFrame(chosen.T, columns=list(features))


def reasons(model: TableModel, X: np.ndarray, count: int) -> pd.DataFrame:
    """`reason_1`, `reason_2`, ...; empty where no further column speaks for the prediction."""
    weights = column_weights(model, X)
    order = np.argsort(-weights.to_numpy(), axis=1, kind="stable")[:, :count]
    order[np.take_along_axis(weights.to_numpy(), order, axis=1) < _NEGLIGIBLE] = -1
    names = pd.array(list(weights), dtype="str")
    return pd.DataFrame(
        {f"reason_{rank}": names.take(at, allow_fill=True) for rank, at in enumerate(order.T, 1)}
    )


def _thinned(background: np.ndarray) -> np.ndarray:
    """Fewer quantiles for a wide table, whose cost would grow with the square of its width."""
    size, width = background.shape
    count = min(max(_CHANGES_PER_ROW // width, 1), size)
    return background[((np.arange(count) + 0.5) * size / count).astype(int)]


def _log_odds(probabilities: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """From probabilities by change, row and class to log-odds by floor, change and row."""
    is_own = np.arange(probabilities.shape[2]) == codes[:, None]
    own, others = (probabilities.sum(axis=2, where=side) for side in (is_own, ~is_own))
    return np.log((own + _FLOORS) / (others + _FLOORS))


def _is_certain(odds: np.ndarray) -> np.ndarray:
    """The rows for which some change gave a probability of exactly 0 or 1."""
    return (np.abs(odds[0]) > -np.log(_FINE) - 1).any(axis=0)
