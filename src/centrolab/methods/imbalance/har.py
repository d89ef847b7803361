"""MOSS + HAR: an ensemble for several imbalanced, overlapping classes."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, check_scalar

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.imbalance.contribution import ContributionSampler
from centrolab.methods.imbalance.learners import make_learner
from centrolab.methods.imbalance.moss import MOSSSelector
from centrolab.methods.imbalance.overlap import before_and_after
from centrolab.methods.imbalance.smote import Smote, capped_sample, is_two_valued
from centrolab.methods.imbalance.svm import MarginSVM
from centrolab.methods.mixed import MixedEncoder, validate_labelled, validate_mixed

RESCUE_ROWS = 10_000


class HARClassifier(ClassifierMixin, BaseEstimator):
    """Hybrid Approach Redefinition with MOSS (Hartono, Ongko and Risyani, IJEECS 21(3), 2021).

    From the paper: MOSS chooses columns; a class-weighted SVM splits each class into support
    vectors and inner rows; majority classes lose noisy support vectors and most inner rows;
    minority classes gain SMOTEBoost rows made from their support vectors; and each such set
    trains one member.

    Our choices, where the paper is silent: a majority class is one above the mean class size;
    noise is a row that the SVM gets wrong and whose 5 neighbours all disagree; numbers are
    compressed by asinh; and members count equally. `rescue_columns` is our addition.
    Probabilities are those of roughly equally common classes.

    Parameters
    ----------
    learner : {"mixed", "boosting", "extra_trees", "svm", "forest", "tree", "logistic"}
        Or any classifier with `predict_proba`. "mixed" takes the next four in turn.
    n_members : int
        Balanced sets drawn, which are also the rounds of SMOTEBoost.
    moss, remove_noise, undersample, smoteboost : bool
        The four stages.
    rescue_columns : bool
        Keep a column that MOSS drops if trees find it more useful than shuffled columns.
    C : float
        The SVM's cost. Lower values make more rows support vectors.
    minority_bias : float
        Divides each probability by the class's size to this power: above 0 trades the precision
        of small classes for their recall.
    max_class_rows : int
        No class is over-sampled beyond this, and under-sampling keeps no more.
    random_state : int, RandomState or None

    Attributes
    ----------
    support_ : the mask of columns in use; `selector_` is the fitted MOSSSelector, or None.
    estimators_ : the members.
    stage_counts_ : per class, the number of rows at each stage.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> HARClassifier(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        learner: Any = "mixed",
        *,
        n_members: int = 16,
        moss: bool = True,
        rescue_columns: bool = True,
        remove_noise: bool = True,
        undersample: bool = True,
        smoteboost: bool = True,
        C: float = 1.0,
        minority_bias: float = 0.05,
        max_class_rows: int = 20_000,
        random_state: Any = None,
    ) -> None:
        self.learner = learner
        self.n_members = n_members
        self.moss = moss
        self.rescue_columns = rescue_columns
        self.remove_noise = remove_noise
        self.undersample = undersample
        self.smoteboost = smoteboost
        self.C = C
        self.minority_bias = minority_bias
        self.max_class_rows = max_class_rows
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        matrix, y = validate_labelled(self, X, y)
        rng = check_random_state(self.random_state)
        self._select_columns(X, matrix, y, rng)
        table = Smote(
            matrix[:, self.support_], self.is_categorical_[self.support_], y, compress=True
        )
        self.encoder_ = table.encoder
        svm = MarginSVM(self.C, "balanced", rng).fit(table.points, y)
        margins = svm.margins(table.points)[np.arange(len(y)), y]
        sampler = ContributionSampler(table, margins, self.max_class_rows, rng)
        if self.remove_noise:
            sampler.remove_noise()
        self.noise_rows_ = np.flatnonzero(sampler.is_noise)

        self.estimators_ = []
        for member in range(self.n_members):
            rows = sampler.real_rows(self.undersample)
            seeds = sampler.seeds() if self.smoteboost else rows[:0]
            points = np.vstack([table.points[rows], table.points_from(seeds, rng)])
            model = make_learner(self.learner, member, len(points), rng.randint(2**31))
            self.estimators_.append(model.fit(points, y[np.r_[rows, seeds]]))
            if self.smoteboost and member < self.n_members - 1:
                sampler.boost(model)

        self.stage_counts_ = {
            stage: np.bincount(labels, minlength=len(self.classes_))
            for stage, labels in {
                "rows": y,
                "support vectors": y[sampler.is_support],
                "removed as noise": y[sampler.is_noise],
                "real rows per member": y[rows],
                "synthetic rows per member": y[seeds],
            }.items()
        }
        return self

    def _check_parameters(self) -> None:
        check_scalar(self.n_members, "n_members", Integral, min_val=1)
        check_scalar(self.max_class_rows, "max_class_rows", Integral, min_val=2)
        check_scalar(self.C, "C", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.minority_bias, "minority_bias", Real, min_val=-1, max_val=1)
        for name in ("moss", "rescue_columns", "remove_noise", "undersample", "smoteboost"):
            check_scalar(getattr(self, name), name, (bool, np.bool_))
        make_learner(self.learner, member=0, n_rows=0, seed=0)

    def _select_columns(
        self, X: Any, matrix: np.ndarray, y: np.ndarray, rng: np.random.RandomState
    ) -> None:
        self.selector_, self.support_ = None, np.ones(self.n_features_in_, dtype=bool)
        if self.moss:
            self.selector_ = MOSSSelector(random_state=rng.randint(2**31)).fit(X, y)
            self.support_ = self.selector_.support_
            if self.rescue_columns and not self.support_.all():
                self.support_ = self.support_ | _beats_shuffled(
                    matrix, self.is_categorical_, y, rng
                )

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        points = self.encoder_.transform(validate_mixed(self, X, reset=False)[:, self.support_])
        votes = np.zeros((len(points), len(self.classes_)))
        for model in self.estimators_:
            votes += model.predict_proba(points)
        votes /= self.stage_counts_["rows"] ** float(self.minority_bias)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def diagnostics(self, training: Training) -> list[Exhibit]:
        matrix = validate_mixed(self, training.X, reset=False)
        columns = pd.DataFrame(
            {"in use": np.where(self.support_, "yes", "no")},
            index=pd.Index(training.feature_names, name="column"),
        )
        if self.selector_ is not None:
            columns.insert(0, "chosen by MOSS", np.where(self.selector_.support_, "yes", "no"))
        return [
            before_and_after(
                training, matrix, self.is_categorical_, self.support_, self.noise_rows_
            ),
            Exhibit(
                "Rows at each stage of HAR",
                "table",
                pd.DataFrame(self.stage_counts_, pd.Index(training.class_names, name="class")),
            ),
            Exhibit(
                "Columns kept",
                "table",
                columns.iloc[np.argsort(~self.support_, kind="stable")],
                f"{self.support_.sum()} of {len(columns)} columns are in use.",
            ),
        ]


def _beats_shuffled(
    matrix: np.ndarray, is_categorical: np.ndarray, y: np.ndarray, rng: np.random.RandomState
) -> np.ndarray:
    """Which columns matter more to extra trees than shuffled columns do.

    MOSS sees only linear effects and neighbours, so it drops columns that act through
    interactions, or that mark a class too small to fill a neighbourhood.
    """
    rows = capped_sample(y, RESCUE_ROWS, rng)
    encoder = MixedEncoder(compress=True)
    points = encoder.fit_transform(matrix[rows], is_categorical)
    trees = ExtraTreesClassifier(
        30,
        max_features=0.5,
        min_samples_leaf=2,
        class_weight="balanced",
        random_state=rng.randint(2**31),
    ).fit(np.hstack([points, rng.permutation(points)]), y[rows])
    real, shuffled = (
        np.bincount(encoder.sources_, half) for half in np.split(trees.feature_importances_, 2)
    )
    # A rare flag has little importance even when it decides, so it need only beat its own copy.
    is_flag = is_two_valued(matrix[rows])
    return (real > shuffled.max()) | (is_flag & (real > 2 * shuffled + 0.001))
