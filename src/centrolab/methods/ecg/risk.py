"""Grading ordered danger levels."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.ndimage import convolve1d
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import GroupShuffleSplit
from sklearn.utils import Tags, check_consistent_length, check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.ecg.features import ECGFeatures, has_features
from centrolab.methods.ecg.learners import OBJECTIVES, KernelVote, Trees

_LIGHTGBM_PARAMETERS = (
    "learning_rate",
    "max_depth",
    "num_leaves",
    "min_child_samples",
    "colsample_bytree",
    "max_bin",
    "extra_trees",
)


class RiskLevelClassifier(ClassifierMixin, BaseEstimator):
    """LightGBM for ordered levels, blended with a kernel model.

    After Li, Hong and Hu, "Analysis of Arrhythmia Features based on LightGBM and Kmeans Feature
    Extraction" (2023). The levels are the sorted labels. A row with no feature at all, which is
    how `ECGFeatures` marks an unusable signal, is left out of training and graded as the most
    dangerous level.

    Parameters
    ----------
    objective : {"ordinal", "multiclass", "regression"}
        One booster for each "above this level?", one that ignores the order, or the paper's
        squared error on the level, rounded.
    kernel_share : float
        The kernel model's share of the probabilities; 0 is LightGBM alone.
    near_miss_credit : float
        `predict` picks the level with the most expected credit, where the exact level earns 1 and
        its neighbours this much. 0 picks the most probable level.
    n_estimators, learning_rate, max_depth, num_leaves, min_child_samples
        As in LightGBM.
    colsample_bytree, max_bin, extra_trees
        As in LightGBM.
    most_dangerous : {"lowest", "highest"}
        Which end of the sorted labels an unusable row gets.
    sampling_rate : float, optional
        If given, rows are raw samples at this rate, and go through `ECGFeatures` first.
    random_state : int, optional

    Examples
    --------
    >>> import numpy as np
    >>> X, y = np.arange(90.0)[:, None], np.repeat([1, 2, 3], 30)
    >>> RiskLevelClassifier(random_state=0).fit(X, y).predict([[45], [80], [np.nan]]).tolist()
    [2, 3, 1]
    """

    def __init__(
        self,
        *,
        objective: str = "ordinal",
        kernel_share: float = 0.7,
        near_miss_credit: float = 0.0,
        n_estimators: int = 150,
        learning_rate: float = 0.1,
        max_depth: int = -1,
        num_leaves: int = 12,
        min_child_samples: int = 10,
        colsample_bytree: float = 0.2,
        max_bin: int = 31,
        extra_trees: bool = True,
        most_dangerous: str = "lowest",
        sampling_rate: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.objective = objective
        self.kernel_share = kernel_share
        self.near_miss_credit = near_miss_credit
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.num_leaves = num_leaves
        self.min_child_samples = min_child_samples
        self.colsample_bytree = colsample_bytree
        self.max_bin = max_bin
        self.extra_trees = extra_trees
        self.most_dangerous = most_dangerous
        self.sampling_rate = sampling_rate
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's recording, so that no one patient outweighs the rest."""
        self._check_parameters()
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=False)
        check_classification_targets(y)
        check_consistent_length(y, groups)
        self.classes_, levels = np.unique(y, return_inverse=True)
        self.groups_ = pd.factorize(
            np.asarray(range(len(y)) if groups is None else groups), use_na_sentinel=False
        )[0]
        if len(self.classes_) < 2:
            raise ValueError(f"Grading needs two levels or more, but y has one class: {y[0]!r}.")
        features = self._features(X)
        usable = has_features(features)
        if not usable.any():
            raise ValueError(
                "No training row is usable: each is flat, clipped, noise, gappy or shorter than "
                "2 s. Check the sampling rate."
            )
        features, levels, count = features[usable], levels[usable], len(self.classes_)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        settings = {name: getattr(self, name) for name in _LIGHTGBM_PARAMETERS} | {"seed": seed}
        self.trees_ = Trees(self.objective, count, self.n_estimators, settings)
        self.trees_.fit(features, levels)
        self.kernel_ = None
        if self.kernel_share:
            self.kernel_ = KernelVote(count, seed).fit(features, levels, self.groups_[usable])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        features = self._checked_features(X)
        probabilities = self.trees_.predict_proba(features)
        if self.kernel_ is not None:
            probabilities = self._blend(probabilities, self.kernel_.predict_proba(features))
        alarm = 0 if self.most_dangerous == "lowest" else -1
        probabilities[~has_features(features)] = np.eye(len(self.classes_))[alarm]
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        levels = self._decide(self.predict_proba(X))
        return self.classes_[levels]

    def usable(self, X: Any) -> np.ndarray:
        """False for the rows that are graded as most dangerous only because they say nothing."""
        return has_features(self._checked_features(X))

    def diagnostics(self, training: Training) -> list[Exhibit]:
        features = self._checked_features(training.X)
        usable = has_features(features)
        features, levels = (
            features[usable],
            np.searchsorted(self.classes_, np.asarray(training.y))[usable],
        )
        groups = self.groups_[usable]
        if len(np.unique(groups)) < 4:
            return []
        splitter = GroupShuffleSplit(1, test_size=0.25, random_state=0)
        seen, held = next(splitter.split(features, groups=groups))
        trees = clone(self.trees_).fit(features[seen], levels[seen])
        rounds = np.unique(np.geomspace(1, self.n_estimators, 30).round().astype(int))

        def error(rows: np.ndarray, upto: int) -> float:
            expected = trees.predict_proba(features[rows], upto) @ np.arange(len(self.classes_))
            return np.abs(expected - levels[rows]).mean()

        curves = {
            name: [error(rows, upto) for upto in rounds]
            for name, rows in (("training", seen), ("held back", held))
        }
        probabilities = trees.predict_proba(features[held])
        if self.kernel_ is not None:
            kernel = clone(self.kernel_).fit(features[seen], levels[seen], groups[seen])
            probabilities = self._blend(probabilities, kernel.predict_proba(features[held]))
        misses = pd.DataFrame(
            {
                "row": training.row_numbers[usable][held],
                "prediction minus truth": self._decide(probabilities) - levels[held],
            },
            index=[f"level {training.class_names[level]}" for level in levels[held]],
        )
        unit = "rows" if len(np.unique(groups)) == len(groups) else "groups"
        note = f"From a second fit, with a quarter of the training {unit} held back."
        return [
            Exhibit(
                "Mean absolute error per boosting round",
                "lines",
                pd.DataFrame(curves, index=rounds),
                note=f"{note} LightGBM's expected level against the true one.",
                x_label="round",
                y_label="MAE (levels)",
            ),
            Exhibit(
                "Prediction minus truth", "scatter", misses.sort_index(), note, *misses.columns
            ),
        ]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _decide(self, probabilities: np.ndarray) -> np.ndarray:
        credits = [self.near_miss_credit, 1, self.near_miss_credit]
        return convolve1d(probabilities, credits, mode="constant").argmax(axis=1)

    def _blend(self, trees: np.ndarray, kernel: np.ndarray) -> np.ndarray:
        return (1 - self.kernel_share) * trees + self.kernel_share * kernel

    def _checked_features(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite=False)
        return self._features(X)

    def _features(self, X: np.ndarray) -> np.ndarray:
        if self.sampling_rate is None:
            return np.where(np.isfinite(X), X, np.nan)
        return np.asarray(ECGFeatures(self.sampling_rate).transform(X))

    def _check_parameters(self) -> None:
        choices = {"objective": OBJECTIVES, "most_dangerous": ("lowest", "highest")}
        for name, valid in choices.items():
            if getattr(self, name) not in valid:
                raise ValueError(f"{name} must be one of {valid}; got {getattr(self, name)!r}.")
        check_scalar(self.kernel_share, "kernel_share", Real, min_val=0, max_val=1)
        check_scalar(self.near_miss_credit, "near_miss_credit", Real, min_val=0, max_val=0.99)
        check_scalar(self.learning_rate, "learning_rate", Real, min_val=1e-9)
        check_scalar(self.colsample_bytree, "colsample_bytree", Real, min_val=1e-9, max_val=1)
        least = {"n_estimators": 1, "num_leaves": 2, "min_child_samples": 1, "max_bin": 2}
        for name, value in least.items():
            check_scalar(getattr(self, name), name, Integral, min_val=value)
