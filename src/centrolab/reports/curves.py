"""What predicted probabilities would do at each threshold, in a few hundred points at most."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

_POINTS_PER_SIDE = 150
_BANDS = 10


@dataclass
class Thresholds:
    """Rows whose probability is at least each of `values`, from no row to all of them."""

    values: np.ndarray
    hits: np.ndarray  # rows of the class
    false_alarms: np.ndarray

    @classmethod
    def of(
        cls, is_class: np.ndarray, probability: np.ndarray, values: np.ndarray | None = None
    ) -> Self:
        sides = np.sort(probability[is_class]), np.sort(probability[~is_class])
        if values is None:
            steps = [side[:: 1 + len(side) // _POINTS_PER_SIDE] for side in sides]
            values = np.unique(np.concatenate([*steps, [probability.max(), np.inf]]))[::-1]
        hits, false_alarms = (len(side) - np.searchsorted(side, values) for side in sides)
        return cls(values, hits, false_alarms)

    def roc(self) -> tuple[np.ndarray, np.ndarray]:
        return self.false_alarms / self.false_alarms[-1], self.hits / self.hits[-1]

    def precision_recall(self) -> tuple[np.ndarray, np.ndarray]:
        """Recall, and precision, which holds back to recall 0 from the first threshold."""
        precision = self.hits[1:] / (self.hits + self.false_alarms)[1:]
        return self.hits / self.hits[-1], np.r_[precision[0], precision]

    def area(self) -> float:
        x, y = self.roc()
        return float(np.trapezoid(y, x))


def score_bands(happened: np.ndarray, probability: np.ndarray) -> pd.DataFrame:
    """Up to ten bands of about equal size, lowest first. Equal probabilities share a band."""
    order = np.argsort(probability)
    ranked = probability[order]
    count = int(np.clip(len(ranked) // 10, 1, _BANDS))
    cuts = ranked[np.arange(count) * len(ranked) // count]
    # A value that fills more than a band gets a band of its own.
    crowded = cuts[1:][cuts[1:] == cuts[:-1]]
    starts = np.union1d(np.searchsorted(ranked, cuts), np.searchsorted(ranked, crowded, "right"))
    starts = starts[starts < len(ranked)]
    rows = np.diff(starts, append=len(ranked))
    return pd.DataFrame(
        {
            "from": ranked[starts],
            "to": ranked[starts + rows - 1],
            "rows": rows,
            "predicted": np.add.reduceat(ranked, starts) / rows,
            "observed": np.add.reduceat(happened[order].astype(int), starts) / rows,
        }
    )
