"""How much each column matters to a fitted model, measured on rows that it never saw."""

import numpy as np
import pandas as pd

from centrolab.evaluation.metrics import brier
from centrolab.evaluation.model import Predictor

_MIN_ROWS, _MAX_ROWS = 20, 2_000
_CELLS_PER_CALL = 2_000_000


def permutation_importance(
    predictor: Predictor, X: np.ndarray, y: np.ndarray, affordable_rows: float, seed: int
) -> pd.Series | None:
    """The rise in Brier score when a column is shuffled; None if that would take too long.

    Many shuffled copies go into one `predict` call, as a call costs more than a row does.
    """
    preprocessor = predictor.preprocessor
    width = len(preprocessor.extracted_names)
    size = int(min(affordable_rows / width, _MAX_ROWS))
    if size < _MIN_ROWS:
        return None
    random = np.random.default_rng(seed)
    rows = random.permutation(len(X))[:size]
    X, y = preprocessor.extract(X[rows]), y[rows]

    def errors(copies: np.ndarray) -> np.ndarray:
        predictions = predictor.predict_encoded(preprocessor.encode(copies.reshape(-1, width)))
        error = brier(np.tile(y, len(copies)), predictions.probabilities)
        return error.reshape(len(copies), -1).mean(axis=1)

    shuffled = []
    step = max(1, _CELLS_PER_CALL // X.size)
    for first in range(0, width, step):
        columns = range(first, min(first + step, width))
        copies = np.repeat(X[None], len(columns), axis=0)
        for copy, column in zip(copies, columns, strict=True):
            random.shuffle(copy[:, column])
        shuffled.append(errors(copies))
    return pd.Series(np.concatenate(shuffled) - errors(X[None]), preprocessor.extracted_names)
