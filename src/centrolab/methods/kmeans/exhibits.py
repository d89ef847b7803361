"""What the k-means estimators show in a report."""

import numpy as np
import pandas as pd

from centrolab.methods.diagnostics import Exhibit, Training

_MAX_OUTLIERS = 50


def centre_table(centres: np.ndarray, names: list[str], training: Training) -> Exhibit:
    X = np.asarray(training.X, dtype=np.float64)
    spread = X.std(axis=0)
    scores = (centres - X.mean(axis=0)) / np.where(spread > 0, spread, 1)
    table = pd.DataFrame(scores, index=names, columns=training.feature_names)
    return Exhibit("Centroids", "heatmap", table, "In standard deviations from the mean.")


def feature_weight_table(weights: np.ndarray, names: list[str], training: Training) -> Exhibit:
    """Weights times each feature's variance, so that they compare across units."""
    influence = weights * np.var(np.asarray(training.X, dtype=np.float64), axis=0)
    shares = influence / np.maximum(influence.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    table = pd.DataFrame(shares, index=names, columns=training.feature_names)
    note = "Each feature's weight times its variance, as a share of the cluster's total."
    return Exhibit("Feature weights", "heatmap", table, note)


def outlier_table(
    row_weights: np.ndarray, details: dict[str, np.ndarray], training: Training
) -> Exhibit:
    table = pd.DataFrame(
        {"weight": row_weights, **details}, index=pd.Index(training.row_numbers, name="row")
    )
    outliers = table[(row_weights < 1) & (training.row_numbers > 0)]
    note = f"{len(outliers):,} of {len(table):,} training rows lost weight."
    if len(outliers) > _MAX_OUTLIERS:
        note += f" These are the {_MAX_OUTLIERS} lightest."
    return Exhibit(
        "Rows treated as outliers", "table", outliers.nsmallest(_MAX_OUTLIERS, "weight"), note
    )
