"""What each stage of MOSS + HAR buys: untuned, pooled 5 folds, mean of the seven tables.

An argument sets the number of seeds. The last rows add 50 noise columns to New-Thyroid.
"""

import os
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from _tools import show
from sklearn.metrics import multilabel_confusion_matrix, precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from threadpoolctl import threadpool_limits

from centrolab import HARClassifier, MOSSSelector

TABLES = ["hayes_roth", "new_thyroid", "car", "thyroid", "winequality_red", "yeast", "shuttle"]
STAGES = ["moss", "remove_noise", "undersample", "smoteboost"]
VARIANTS: dict[str, dict[str, Any]] = {
    "all stages": {},
    **{f"{switch}=false": {switch: False} for switch in [*STAGES, "rescue_columns"]},
    "no stage": dict.fromkeys(STAGES, False),
}


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(Path(os.environ["CENTROLAB_DATA"]) / "keel" / f"{name}.csv")
    return table.iloc[:, :-1], table.iloc[:, -1]


def with_noise(X: pd.DataFrame, seed: int) -> np.ndarray:
    return np.c_[X, np.random.default_rng(seed).normal(size=(len(X), 50))]


def scores(X: Any, y: pd.Series, seed: int, settings: dict[str, Any]) -> list[float]:
    """AUC, F, G-mean and precision, computed by scikit-learn as a check on the workbench's."""
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    predicted = cross_val_predict(HARClassifier(random_state=seed, **settings), X, y, cv=folds)
    precision, recall, f1, _ = precision_recall_fscore_support(y, predicted, zero_division=0)
    negatives = multilabel_confusion_matrix(y, predicted)[:, 0]
    specificity = negatives[:, 0] / negatives.sum(axis=1)
    by_class = [(recall + specificity) / 2, f1, np.sqrt(recall * specificity), precision]
    return [each.mean() for each in by_class]


def show_scores(what: str, runs: list[list[float]]) -> None:
    show(what, "AUC {:.3f}  F {:.3f}  G {:.3f}  P {:.3f}".format(*np.mean(runs, axis=0)), "-")


def main(n_seeds: int) -> None:
    warnings.filterwarnings("ignore", "The least populated class")
    tables = {name: load(name) for name in TABLES}
    for variant, settings in VARIANTS.items():
        runs = [scores(X, y, seed, settings) for seed in range(n_seeds) for X, y in tables.values()]
        show_scores(variant, runs)

    X, y = tables["new_thyroid"]
    for variant in ("all stages", "moss=false"):
        runs = [scores(with_noise(X, seed), y, seed, VARIANTS[variant]) for seed in range(5)]
        show_scores(f"New-Thyroid with noise, {variant}", runs)
    for model in (MOSSSelector(), MOSSSelector(smote=False), HARClassifier(n_members=1)):
        dropped = [
            1 - model.set_params(random_state=seed).fit(with_noise(X, seed), y).support_[5:].mean()
            for seed in range(20)
        ]
        name = type(model).__name__ + ("" if getattr(model, "smote", True) else " without SMOTE")
        figure = f"mean {np.mean(dropped):.1%}, least of 20 seeds {min(dropped):.0%}"
        show(f"noise columns dropped by {name}", figure, "90%")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 2)
