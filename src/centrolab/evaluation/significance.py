"""Intervals, and tests of whether one model is really better than another."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

ALPHA = 0.05


@dataclass
class Samples:
    """Repeated measurements of one score, paired with other models' by position.

    `overlap` is test rows over training rows where the measurements share training rows
    (Nadeau and Bengio, 2003), and 0 where they are independent.
    """

    values: np.ndarray
    overlap: float
    least_margin: float = 0.0

    def __sub__(self, other: "Samples") -> "Samples":
        return Samples(self.values - other.values, self.overlap)

    def _mean_error_freedom(self) -> tuple[float, float, int]:
        values = self.values[np.isfinite(self.values)]
        if len(values) < 2:
            return np.nan, np.nan, 1
        error = np.sqrt((1 / len(values) + self.overlap) * values.var(ddof=1))
        return values.mean(), error, len(values) - 1

    def margin(self) -> float:
        """Half the width of the 95% interval."""
        _, error, freedom = self._mean_error_freedom()
        return float(np.maximum(stats.t.isf(ALPHA / 2, freedom) * error, self.least_margin))

    def p_value(self) -> float:
        """The two-sided corrected resampled t-test that the mean is zero."""
        mean, error, freedom = self._mean_error_freedom()
        if not abs(mean) > 1e-12:
            return 1.0
        return float(2 * stats.t.sf(abs(mean) / error, freedom)) if error else 0.0


def holm(p_values: list[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def wilcoxon(first: np.ndarray, second: np.ndarray) -> float:
    differences = np.round(np.asarray(first) - np.asarray(second), 12)
    return float(stats.wilcoxon(differences).pvalue) if differences.any() else 1.0


@dataclass
class AcrossData:
    """Several models on several data sets (Demšar, 2006)."""

    scores: pd.DataFrame  # data sets by models
    mean_ranks: pd.Series  # best first
    friedman_p: float | None  # needs three models
    critical_difference: float  # Nemenyi's, in mean ranks
    pairs: pd.DataFrame  # first, second, wins, losses, p (Wilcoxon), p_holm


def compare_across_data(scores: pd.DataFrame, direction: int) -> AcrossData:
    sets, models = scores.shape
    goodness = (direction * scores).round(12)
    mean_ranks = goodness.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
    friedman_p = None
    if models > 2:
        all_tied = (goodness.nunique(axis=1) == 1).all()
        friedman_p = 1.0 if all_tied else stats.friedmanchisquare(*goodness.T.to_numpy()).pvalue
    quantile = stats.studentized_range.isf(ALPHA, models, np.inf) / np.sqrt(2)
    pairs = pd.DataFrame(
        {
            "first": first,
            "second": second,
            "wins": int((goodness[first] > goodness[second]).sum()),
            "losses": int((goodness[first] < goodness[second]).sum()),
            "p": wilcoxon(goodness[first], goodness[second]),
        }
        for first, second in combinations(mean_ranks.index, 2)
    )
    pairs["p_holm"] = holm(list(pairs["p"]))
    critical_difference = float(quantile * np.sqrt(models * (models + 1) / (6 * sets)))
    return AcrossData(scores, mean_ranks, friedman_p, critical_difference, pairs)
