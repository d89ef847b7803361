"""The two learners that `RiskLevelClassifier` blends. Levels are positions from 0."""

from typing import Any, Self

import lightgbm
import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches

OBJECTIVES = ("ordinal", "multiclass", "regression")
REGRESSION_SPREAD = 0.6  # in levels; turns a regression's estimate into probabilities
MOST_LANDMARKS = 1200
KERNEL_DECAY = 0.4
KERNEL_PENALTY = 0.05
KERNEL_SHARPNESS = 6.0
RARE_LEVEL_BOOST = 0.15  # ridge regression shrinks the votes for rare levels most
BLOCK_ROWS = 2000


class Standardizer(BaseEstimator):
    """Z-scores with 0 in the gaps. Unlike `StandardScaler`, it takes a column of only gaps."""

    def fit(self, X: np.ndarray) -> Self:
        known = np.ma.masked_invalid(X)
        self.mean_ = known.mean(axis=0).filled(0)
        spread = known.std(axis=0).filled(0)
        self.scale_ = np.where(spread > 1e-12 * np.abs(self.mean_), spread, np.inf)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.nan_to_num((X - self.mean_) / self.scale_)


class Trees(BaseEstimator):
    """LightGBM on ordered levels."""

    def __init__(self, objective: str, count: int, rounds: int, settings: dict[str, Any]) -> None:
        self.objective = objective
        self.count = count
        self.rounds = rounds
        self.settings = settings

    def fit(self, X: np.ndarray, levels: np.ndarray) -> Self:
        settings = self.settings | {"deterministic": True, "force_col_wise": True, "verbose": -1}
        if self.objective == "ordinal":
            settings["objective"] = "binary"
            targets = [levels > level for level in range(self.count - 1)]
        else:
            settings["objective"] = self.objective
            settings["num_class"] = self.count if self.objective == "multiclass" else 1
            targets = [levels]
        rows = lightgbm.Dataset(X, params=settings)  # binned once for all the boosters
        self.boosters_ = [
            lightgbm.train(settings, rows.set_label(target.astype(float)), self.rounds)
            for target in targets
        ]
        return self

    def predict_proba(self, X: np.ndarray, rounds: int | None = None) -> np.ndarray:
        outputs = np.column_stack(
            [each.predict(X, num_iteration=rounds) for each in self.boosters_]
        )
        if self.objective == "regression":
            distance = (outputs - np.arange(self.count)) / REGRESSION_SPREAD
            return softmax(-0.5 * distance**2, axis=1)
        if self.objective == "multiclass":
            return outputs
        # Separate boosters can cross; sorting restores P(above 1) >= P(above 2) >= ...
        return np.diff(np.sort(1 - outputs, axis=1), prepend=0, append=1)


class KernelVote(BaseEstimator):
    """Ridge regression of the levels' indicators on likeness to training rows.

    Trees follow a few features, which a new patient's leads can shift. This weighs them all.
    """

    def __init__(self, count: int, seed: int) -> None:
        self.count = count
        self.seed = seed

    def fit(self, X: np.ndarray, levels: np.ndarray, groups: np.ndarray) -> Self:
        self.scaler_ = Standardizer().fit(X)
        # A bounded set of landmarks keeps the time linear in the rows, and the model small.
        chosen = np.random.default_rng(self.seed).permutation(len(X))[:MOST_LANDMARKS]
        self.landmarks_ = self._scaled(X[chosen])
        indicators = np.eye(self.count)[levels]
        self.prior_ = indicators.mean(axis=0)
        residuals = indicators - self.prior_

        # Fifty fragments of one patient's rhythm say little more than five do.
        cells = groups * self.count + levels
        crowding = np.bincount(cells)[cells]
        weights = crowding.mean() / crowding

        among = self._likeness(X[chosen])
        if len(chosen) == len(X):
            system, goal = among + np.diag(KERNEL_PENALTY / weights[chosen]), residuals[chosen]
        else:
            system, goal = KERNEL_PENALTY * among + 1e-6 * np.eye(len(chosen)), 0
            for block in gen_batches(len(X), BLOCK_ROWS):
                likeness = self._likeness(X[block])
                weighted = likeness.T * weights[block]
                system, goal = system + weighted @ likeness, goal + weighted @ residuals[block]
        self.coef_ = linalg.cho_solve(linalg.cho_factor(system), goal)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        votes = [self._likeness(X[rows]) @ self.coef_ for rows in gen_batches(len(X), BLOCK_ROWS)]
        boost = np.maximum(self.prior_, 0.01) ** -RARE_LEVEL_BOOST
        scores = (np.vstack(votes) + self.prior_) * boost / boost.mean()
        return softmax(KERNEL_SHARPNESS * scores, axis=1)

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        return self.scaler_.transform(X).clip(-3, 3).astype(np.float32)

    def _likeness(self, X: np.ndarray) -> np.ndarray:
        distance = cdist(self._scaled(X), self.landmarks_, "cityblock")
        return np.exp(-KERNEL_DECAY * distance / X.shape[1])
