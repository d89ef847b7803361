"""MBP+GGE, the method that the MOSS + HAR paper compares itself with."""

import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted, check_scalar

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.imbalance.gabriel import gabriel_neighbours
from centrolab.methods.imbalance.overlap import before_and_after
from centrolab.methods.mixed import MixedEncoder, validate_labelled, validate_mixed


class MBPGGEClassifier(ClassifierMixin, BaseEstimator):
    """Gabriel graph editing, then a network with class-balanced costs (Alejo et al. 2013).

    A row of a majority class is removed if most of its graph neighbours have another label.
    Our choices: a majority class is one above the mean class size; it loses at most half of its
    rows; and the network minimises cross-entropy with L-BFGS.

    Parameters
    ----------
    hidden_units : int
    alpha : float
        The network's L2 penalty.
    balance : float
        A row costs its class's size to the power -`balance`: 1 is the published method, 0 plain
        back-propagation.
    edit : bool
        False skips the editing.
    n_candidates : int
        Graph neighbours are sought among this many nearest rows. The full graph of a wide or
        categorical table joins nearly every pair, and says nothing about a row's surroundings.
    max_iter : int
    random_state : int, RandomState or None

    Attributes
    ----------
    removed_rows_ : positions of the rows that editing removed.
    network_ : the fitted MLPClassifier.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> MBPGGEClassifier(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        hidden_units: int = 32,
        *,
        alpha: float = 0.3,
        balance: float = 1.0,
        edit: bool = True,
        n_candidates: int = 30,
        max_iter: int = 200,
        random_state: Any = None,
    ) -> None:
        self.hidden_units = hidden_units
        self.alpha = alpha
        self.balance = balance
        self.edit = edit
        self.n_candidates = n_candidates
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        for name in ("hidden_units", "n_candidates", "max_iter"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_scalar(self.balance, "balance", Real, min_val=0, max_val=1)
        check_scalar(self.edit, "edit", (bool, np.bool_))
        matrix, y = validate_labelled(self, X, y)
        self.encoder_ = MixedEncoder()
        points = self.encoder_.fit_transform(matrix, self.is_categorical_)
        self.removed_rows_ = self._outvoted(points, y) if self.edit else np.arange(0)
        points, y = np.delete(points, self.removed_rows_, axis=0), np.delete(y, self.removed_rows_)

        costs = compute_sample_weight("balanced", y) ** self.balance
        self.network_ = MLPClassifier(
            (self.hidden_units,),
            solver="lbfgs",
            alpha=self.alpha,
            max_iter=self.max_iter,
            random_state=check_random_state(self.random_state).randint(2**31),
        )
        with warnings.catch_warnings():
            # `max_iter` is a training budget: a network rarely gains from running to convergence.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.network_.fit(points.astype(np.float64), y, sample_weight=costs / costs.mean())
        self.n_iter_ = self.network_.n_iter_
        return self

    def _outvoted(self, points: np.ndarray, y: np.ndarray) -> np.ndarray:
        sizes = np.bincount(y)
        removed = [np.arange(0)]
        for label in np.flatnonzero(sizes > sizes.mean()):
            rows = np.flatnonzero(y == label)
            candidates, joined = gabriel_neighbours(points, rows, self.n_candidates)
            against = (joined & (y[candidates] != label)).sum(axis=1) / joined.sum(axis=1)
            worst = np.argsort(-against, kind="stable")[: len(rows) // 2]
            removed.append(rows[worst[against[worst] > 0.5]])
        return np.sort(np.concatenate(removed))

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        points = self.encoder_.transform(validate_mixed(self, X, reset=False))
        return self.network_.predict_proba(points.astype(np.float64))

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def diagnostics(self, training: Training) -> list[Exhibit]:
        matrix = validate_mixed(self, training.X, reset=False)
        every_column = np.ones(self.n_features_in_, dtype=bool)
        y = np.searchsorted(self.classes_, np.asarray(training.y))
        counts = pd.DataFrame(
            {
                "rows": np.bincount(y),
                "removed": np.bincount(y[self.removed_rows_], minlength=len(self.classes_)),
            },
            pd.Index(training.class_names, name="class"),
        )
        return [
            before_and_after(
                training, matrix, self.is_categorical_, every_column, self.removed_rows_
            ),
            Exhibit("Rows removed by Gabriel graph editing", "table", counts),
        ]
