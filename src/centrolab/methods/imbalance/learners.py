"""The base learners of HAR's ensemble."""

from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from centrolab.methods.imbalance.svm import MarginSVM

MIXED = ("boosting", "extra_trees", "svm", "forest")
NAMES = ("mixed", *MIXED, "tree", "logistic")
ROWS_PER_TREE = 5_000  # beyond this, leaves grow with the table, so that the model stays small


def make_learner(learner: Any, member: int, n_rows: int, seed: int) -> BaseEstimator:
    """The unfitted learner of the ensemble's `member`-th member."""
    leaf = 1 + n_rows // ROWS_PER_TREE
    name = MIXED[member % len(MIXED)] if learner == "mixed" else learner
    if name == "boosting":
        from lightgbm import LGBMClassifier  # slow to import, and most callers never get here

        model = LGBMClassifier(
            n_estimators=40,
            learning_rate=0.25,
            num_leaves=12,
            min_child_samples=3 * leaf,
            min_data_in_bin=1,
            reg_lambda=0.3,
            n_jobs=1,
            force_col_wise=True,
            verbose=-1,
        )
    elif name == "extra_trees":
        model = ExtraTreesClassifier(30, max_features=0.5, min_samples_leaf=leaf)
    elif name == "forest":
        model = RandomForestClassifier(25, min_samples_leaf=leaf)
    elif name == "svm":
        model = MarginSVM(C=5)
    elif name == "tree":
        model = DecisionTreeClassifier(min_samples_leaf=2 * leaf)
    elif name == "logistic":
        model = LogisticRegression(max_iter=1_000)
    elif hasattr(learner, "predict_proba"):
        model = clone(learner)
    else:
        raise ValueError(
            f"learner must be one of {', '.join(NAMES)} or a classifier with predict_proba, "
            f"not {learner!r}."
        )
    seeded = [key for key in model.get_params() if key.rpartition("__")[2] == "random_state"]
    return model.set_params(**dict.fromkeys(seeded, seed))
