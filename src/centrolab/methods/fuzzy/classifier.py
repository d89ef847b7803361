"""The swarm-tuned network as a classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from centrolab.methods.fuzzy.base import (
    MAX_VALIDATION_ROWS,
    VALIDATION_SHARE,
    SwarmTunedNetwork,
)
from centrolab.methods.fuzzy.training import Examples
from centrolab.methods.kmeans.validation import as_generator
from centrolab.methods.swarm import Swarm


class SwarmNetworkClassifier(ClassifierMixin, SwarmTunedNetwork):
    """A network of two hidden layers, trained by Adam and fine-tuned by a particle swarm.

    The network of Assaad and Shakah, "Optimizing Health Pattern Recognition", CUESJ 8(2), 2024,
    learning classes in place of memberships. It takes the parameters of `FuzzyNetwork` without
    `n_clusters` and `m`, and expects scaled features. 15% of the rows are set aside to stop
    training and to accept or refuse the fine-tuning: whole groups, if `fit` is given `groups`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> SwarmNetworkClassifier(random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    def __init__(
        self,
        first_layer: int | Sequence[int] = 128,
        second_layer: int | Sequence[int] = 64,
        *,
        output: str | Sequence[str] = "softmax",
        learning_rate: float = 0.003,
        alpha: float = 0.03,
        max_epochs: int = 100,
        patience: int = 8,
        swarm_size: int = Swarm.size,
        swarm_iterations: int = 10,
        inertia: float = Swarm.inertia,
        c1: float = Swarm.c1,
        c2: float = Swarm.c2,
        random_state: Any = None,
    ) -> None:
        self.first_layer = first_layer
        self.second_layer = second_layer
        self.output = output
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.max_epochs = max_epochs
        self.patience = patience
        self.swarm_size = swarm_size
        self.swarm_iterations = swarm_iterations
        self.inertia = inertia
        self.c1 = c1
        self.c2 = c2
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        check_consistent_length(y, groups)
        self.classes_, codes = np.unique(y, return_inverse=True)
        examples = Examples(X, np.eye(len(self.classes_), dtype=np.float32)[codes])
        rng = as_generator(self.random_state)
        is_aside = set_aside(codes, groups, rng)
        training = examples.take(~is_aside)
        aside = rng.permutation(np.flatnonzero(is_aside))[:MAX_VALIDATION_ROWS]
        self._learn(training, examples.take(aside) if len(aside) else training, rng)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._shares(validate_data(self, X, dtype=np.float64, reset=False))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def set_aside(codes: np.ndarray, groups: Any, rng: np.random.Generator) -> np.ndarray:
    """Mark the validation rows. Every class keeps rows to train on, so there may be none."""
    share = min(VALIDATION_SHARE, MAX_VALIDATION_ROWS / len(codes))
    is_aside = np.zeros(len(codes), dtype=bool)
    if groups is None:
        for code in range(codes.max() + 1):
            rows = rng.permutation(np.flatnonzero(codes == code))
            is_aside[rows[: round(share * len(rows))]] = True
        return is_aside
    members = list(pd.Series(codes).groupby(np.asarray(groups), dropna=False).indices.values())
    left = np.bincount(codes)
    floor = left / 2
    for group in rng.permutation(len(members)):
        rest = left - np.bincount(codes[members[group]], minlength=len(left))
        if (rest >= floor).all():
            is_aside[members[group]], left = True, rest
        if left.sum() <= (1 - share) * len(codes):
            break
    return is_aside
