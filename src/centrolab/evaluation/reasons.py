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
_FLOOR = 1e-12  # a forest can give a class no vote at all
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
        features.setdefault(column.source, []).append(position)
    changes = [
        (column, positions, values, count / len(model.background))
        for column, positions in enumerate(features.values())
        for values, count in zip(
            *np.unique(model.background[:, positions], axis=0, return_counts=True), strict=True
        )
    ]
    codes, probabilities = model.predictor.predict(X)
    own = _log_odds(probabilities, codes)
    weights = np.zeros((len(X), len(features)))
    step = max(1, _BATCH_CELLS // X.size)
    for start in range(0, len(changes), step):
        batch = changes[start : start + step]
        changed = np.tile(X, (len(batch), 1, 1))
        for rows, (_, positions, values, _) in zip(changed, batch, strict=True):
            rows[:, positions] = values
        answers = model.predictor.predict(changed.reshape(-1, X.shape[1])).probabilities
        odds = _log_odds(answers, np.tile(codes, len(batch))).reshape(len(batch), -1)
        for (column, _, _, share), changed_odds in zip(batch, odds, strict=True):
            weights[:, column] += share * (own - changed_odds)
    return pd.DataFrame(weights, columns=list(features))


def reasons(model: TableModel, X: np.ndarray, count: int) -> pd.DataFrame:
    """`reason_1`, `reason_2`, ...; empty where no further column speaks for the prediction."""
    weights = column_weights(model, X)
    order = np.argsort(-weights.to_numpy(), axis=1, kind="stable")[:, :count]
    order[np.take_along_axis(weights.to_numpy(), order, axis=1) < _NEGLIGIBLE] = -1
    names = pd.array(list(weights), dtype="str")
    return pd.DataFrame(
        {f"reason_{rank}": names.take(at, allow_fill=True) for rank, at in enumerate(order.T, 1)}
    )


def _log_odds(probabilities: np.ndarray, codes: np.ndarray) -> np.ndarray:
    is_own = np.arange(probabilities.shape[1]) == codes[:, None]
    own, others = probabilities[is_own], probabilities.sum(axis=1, where=~is_own)
    return np.log(np.maximum(own, _FLOOR) / np.maximum(others, _FLOOR))
