"""Score a stored model's answers against a file's labels, chunk by chunk, in bounded memory."""

from dataclasses import replace

import numpy as np
import pandas as pd

from centrolab.data.schema import UNSEEN, category_codes
from centrolab.data.target import Target
from centrolab.evaluation.metrics import Predictions, score

MAX_CELLS = 4_000_000


class Scorecard:
    """A label that the model does not know counts as a miss. Unlabelled rows are passed over."""

    def __init__(self, target: Target, fold_case: bool) -> None:
        self.target, self.fold_case = target, fold_case
        self.labelled = self.unknown = self.unusable = 0
        self._chunks: list[np.ndarray] = []  # label, prediction, random key, probabilities
        self._share = 1.0
        self._random = np.random.default_rng(0x5C04E)  # not a seed that made the data

    @property
    def scored(self) -> int:
        """Less than `labelled` once the rows are so many that a random sample stands for them."""
        return sum(map(len, self._chunks))

    def add(self, labels: pd.Series, answers: pd.DataFrame) -> None:
        """`answers` are those of `TableModel.predict`."""
        classes, other = self.target.classes, len(self.target.classes)
        y = category_codes(labels.replace("?", ""), classes, self.fold_case)[0]
        codes = category_codes(answers["prediction"], classes, self.fold_case)[0]
        is_usable = answers.iloc[:, 1].notna().to_numpy()
        known = answers.reindex(columns=[f"probability_{name}" for name in classes], fill_value=0)
        rows = np.column_stack([y, codes, self._random.random(len(y)), known])
        rows = rows[~np.isnan(y) & is_usable]
        self.labelled += len(rows)
        self.unknown += int((rows[:, 0] == UNSEEN).sum())
        self.unusable += int((~is_usable).sum())
        rows[:, :2][rows[:, :2] == UNSEEN] = other
        self._chunks.append(rows[rows[:, 2] < self._share])
        while self.scored * rows.shape[1] > MAX_CELLS:
            self._share *= 0.8
            self._chunks = [chunk[chunk[:, 2] < self._share] for chunk in self._chunks]

    def scores(self) -> dict[str, float]:
        if not self.scored:
            return {}
        rows, target = np.vstack(self._chunks), self.target
        (y, codes), probabilities = rows[:, :2].T.astype(int), rows[:, 3:]
        if max(y.max(), codes.max()) == len(target.classes):
            costs = target.costs
            worst = None if costs is None else np.pad(costs, (0, 1), constant_values=costs.max())
            target = replace(target, classes=[*target.classes, "(other)"], costs=worst)
            probabilities = np.pad(probabilities, ((0, 0), (0, 1)))
        return score(y, Predictions(codes, probabilities), target)
