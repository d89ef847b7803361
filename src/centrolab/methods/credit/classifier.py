"""A random forest for credit risk."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, check_scalar

from centrolab.methods.credit.bags import draw_bag
from centrolab.methods.credit.calibration import calibrate, fit_calibration
from centrolab.methods.credit.costs import cheapest_class
from centrolab.methods.credit.trees import flatten, join, judge_out_of_bag, mean_shares
from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.imbalance.smote import Smote
from centrolab.methods.mixed import validate_labelled, validate_mixed

OVERSAMPLING = ("copy", "smote", "none")
JUDGED_ROWS = 20_000  # of a large table, for calibration and importance
SHOWN_COLUMNS = 30


class CreditRiskClassifier(ClassifierMixin, BaseEstimator):
    """A forest with over-sampling, calibrated probabilities and decisions by cost.

    After Wang, Xu, Cheng and Kumar, Academic Journal of Science and Technology 10(1), 2024, from
    which come the over-sampling, the feature selection and the absolute importance. Each tree's
    bootstrap is over-sampled on its own, so out-of-bag rows stay unseen, and they give both the
    calibration and the importances. With `groups`, whole groups are drawn. Any number of classes
    works.

    Parameters
    ----------
    n_estimators : int
    oversample : {"copy", "smote", "none"}
        How a tree's classes are brought to one size. SMOTE keeps a real row's categories.
    select_features : bool
        Grow the forest again on the columns of positive signed importance.
    costs : array of shape (n_classes, n_classes) or None
        `costs[true, predicted]`, in the order of `classes_`. `predict` gives the class of least
        expected cost, or without costs the likeliest.
    max_features, min_samples_leaf, max_depth
        As in DecisionTreeClassifier. Each category counts as one feature.
    max_tree_rows : int
        The largest bootstrap, which bounds the time and size of the model.
    random_state : int, RandomState or None

    Attributes
    ----------
    signed_importances_ : per original column, the mean over trees of the out-of-bag accuracy lost
        when it is shuffled (Breiman's measure; near zero for noise).
    absolute_importances_ : the mean of the absolute change, as in the paper.
    support_ : the mask of columns in use. The others have importance 0.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> model = CreditRiskClassifier(50, costs=[[0, 5], [1, 0]], random_state=0).fit(X, y)
    >>> bool((model.predict(X) == 0).mean() > (y == 0).mean())
    True
    """

    def __init__(
        self,
        n_estimators: int = 300,
        *,
        oversample: str = "copy",
        select_features: bool = False,
        costs: Any = None,
        max_features: int | float | str | None = "sqrt",
        min_samples_leaf: int = 2,
        max_depth: int | None = None,
        max_tree_rows: int = 20_000,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.oversample = oversample
        self.select_features = select_features
        self.costs = costs
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.max_tree_rows = max_tree_rows
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        matrix, y = validate_labelled(self, X, y)
        check_consistent_length(y, groups)
        self._check_parameters()
        groups = (
            np.arange(len(y))
            if groups is None
            else pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
        )
        rng = check_random_state(self.random_state)
        self.support_ = np.ones(self.n_features_in_, dtype=bool)
        self._fit_forest(matrix, y, groups, rng)
        is_useful = self.signed_importances_ > 0
        if self.select_features and is_useful.any() and not is_useful.all():
            self.support_ = is_useful
            self._fit_forest(matrix, y, groups, rng)
        return self

    def _check_parameters(self) -> None:
        check_scalar(self.n_estimators, "n_estimators", Integral, min_val=1)
        check_scalar(self.max_tree_rows, "max_tree_rows", Integral, min_val=2)
        check_scalar(self.select_features, "select_features", (bool, np.bool_))
        if self.oversample not in OVERSAMPLING:
            raise ValueError(
                f"oversample must be one of {', '.join(OVERSAMPLING)}, not {self.oversample!r}."
            )
        n_classes = len(self.classes_)
        if self.costs is not None and not (
            np.shape(self.costs) == (n_classes, n_classes)
            and np.isfinite(np.asarray(self.costs, dtype=float)).all()
        ):
            raise ValueError(
                f"costs must be {n_classes} x {n_classes} finite numbers, with a row for each true "
                f"class of {self.classes_.tolist()}, not {self.costs!r}."
            )

    def _fit_forest(
        self, matrix: np.ndarray, y: np.ndarray, groups: np.ndarray, rng: np.random.RandomState
    ) -> None:
        # Compressed, or one huge value would squeeze a column's others together in float32.
        kept = self.support_
        table = Smote(matrix[:, kept], self.is_categorical_[kept], y, compress=True)
        self.encoder_ = table.encoder
        trees, accuracy_lost = [], []
        votes = np.zeros((len(y), len(self.classes_)))
        for tree, rows, donors in self.grow(table, groups, rng):
            trees.append(flatten(tree, len(self.classes_)))
            if len(rows):
                leaves, lost = judge_out_of_bag(
                    table.points, y, table.encoder.sources_, rows, donors, *trees[-1]
                )
                votes[rows] += trees[-1][-1][leaves]
                accuracy_lost.append(lost / len(rows))
        self.nodes_ = join(trees)

        changes = np.zeros((max(len(accuracy_lost), 1), self.n_features_in_))
        changes[:, self.support_] = accuracy_lost or 0
        self.signed_importances_ = changes.mean(axis=0)
        self.absolute_importances_ = np.abs(changes).mean(axis=0)
        totals = votes.sum(axis=1)
        judged = totals > 0
        self.calibration_ = fit_calibration(votes[judged] / totals[judged, None], y[judged])

    def grow(
        self, table: Smote, groups: np.ndarray, rng: np.random.RandomState
    ) -> Iterator[tuple[DecisionTreeClassifier, np.ndarray, np.ndarray]]:
        """Yield each fitted tree, its out-of-bag rows, and the same rows shuffled."""
        judged = np.sort(rng.permutation(len(groups))[:JUDGED_ROWS])
        for number in range(self.n_estimators):
            bag = draw_bag(table, groups, self.oversample, self.max_tree_rows, rng)
            tree = DecisionTreeClassifier(
                max_features=self.max_features,
                min_samples_leaf=self.min_samples_leaf,
                max_depth=self.max_depth,
                random_state=rng,
            )
            # Checking the same settings for every tree would add a fifth to a small table's fit.
            with config_context(skip_parameter_validation=number > 0, assume_finite=True):
                tree.fit(bag.points, bag.y, sample_weight=bag.copies, check_input=False)
            rows = judged[bag.is_out[judged]]
            yield tree, rows, rng.permutation(rows)

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        points = self.encoder_.transform(validate_mixed(self, X, reset=False)[:, self.support_])
        return calibrate(mean_shares(points, *self.nodes_), self.calibration_)

    def predict(self, X: Any) -> np.ndarray:
        probabilities = self.predict_proba(X)
        if self.costs is None:
            return self.classes_[probabilities.argmax(axis=1)]
        return self.classes_[cheapest_class(probabilities, self.costs)]

    def diagnostics(self, training: Training) -> list[Exhibit]:
        importances = pd.DataFrame(
            {"signed": self.signed_importances_, "absolute (paper)": self.absolute_importances_},
            index=pd.Index(training.feature_names, name="column"),
        )[self.support_].sort_values("signed", ascending=False)
        note = (
            "The change in a tree's accuracy on rows it never saw when one column is shuffled. "
            "Noise scores near zero in the signed form, and above zero in the absolute form."
        )
        if len(importances) > SHOWN_COLUMNS:
            note += f" The first {SHOWN_COLUMNS} of {len(importances)} columns are shown."
        if not self.support_.all():
            dropped = np.array(training.feature_names)[~self.support_]
            note += f" Dropped by feature selection: {', '.join(dropped)}."
        return [
            Exhibit(
                "Out-of-bag permutation importance",
                "bars",
                importances.head(SHOWN_COLUMNS),
                note,
                y_label="accuracy lost",
            )
        ]
