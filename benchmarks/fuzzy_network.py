"""The membership network on held-out rows of BRFSS, and the supervised network beside an MLP."""

import os
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupShuffleSplit, StratifiedKFold, cross_validate
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from centrolab.methods.fuzzy import FuzzyCMeans, FuzzyNetwork, SwarmNetworkClassifier

DATA = Path(os.environ["CENTROLAB_DATA"])
BRFSS = "brfss2015/diabetes_binary_health_indicators_BRFSS2015.csv.gz"


def memberships(name: str, table: pd.DataFrame, is_scaled: bool, seeds: int) -> None:
    """Hold out a fifth of the distinct rows from the scaler, the centres and the network alike."""
    X, distinct = table.to_numpy(), table.groupby(list(table)).ngroup().to_numpy()
    errors, start = [], time.process_time()
    splits = GroupShuffleSplit(seeds, test_size=0.2, random_state=0).split(X, groups=distinct)
    for seed, (seen, new) in enumerate(splits):
        scaler = StandardScaler(with_mean=is_scaled, with_std=is_scaled).fit(X[seen])
        training, test = scaler.transform(X[seen]), scaler.transform(X[new])
        network, cmeans = (
            kind(3, random_state=seed).fit(training) for kind in (FuzzyNetwork, FuzzyCMeans)
        )
        assert np.array_equal(network.cluster_centers_, cmeans.cluster_centers_)
        squares = np.square(network.predict_proba(test) - cmeans.predict_proba(test)).mean(axis=1)
        errors.append([pd.Series(squares).groupby(distinct[new]).first().mean(), squares.mean()])
    (by_distinct, by_row), worst = np.mean(errors, axis=0), np.max(errors)
    print(
        f"{name}: mean squared error {by_distinct:.6f} per distinct row, {by_row:.6f} per row, "
        f"worst of {seeds} seeds {worst:.6f} (target 0.0004); "
        f"{(time.process_time() - start) / seeds:.1f} s a fit"
    )


def classes() -> None:
    loaders = (load_iris, load_wine, load_breast_cancer, load_digits)
    tables = {load.__name__.removeprefix("load_"): load(return_X_y=True) for load in loaders}
    for path in ("keel/yeast.csv", "benchmark/dry_bean.csv.gz"):
        table = pd.read_csv(DATA / path)
        tables[Path(path).name.split(".")[0]] = table.iloc[:, :-1], table.iloc[:, -1]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for name, (X, y) in tables.items():
        cells = []
        for model in (SwarmNetworkClassifier(random_state=0), MLPClassifier(random_state=0)):
            start = time.process_time()
            scores = cross_validate(make_pipeline(StandardScaler(), model), X, y, cv=folds)
            cells.append(
                f"{type(model).__name__} {scores['test_score'].mean():.3f} "
                f"({(time.process_time() - start) / 5:.2f} s a fit)"
            )
        print(f"{name}: accuracy of {', '.join(cells)}")


if __name__ == "__main__":
    brfss = pd.read_csv(DATA / BRFSS).iloc[:, 1:]
    three = brfss[["Smoker", "BMI", "GenHlth"]]
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        memberships("three columns in their units", three, False, seeds=5)
        memberships("three columns, standardised", three, True, seeds=5)
        memberships("21 columns, standardised", brfss, True, seeds=2)
        classes()
