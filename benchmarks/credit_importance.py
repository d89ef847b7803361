"""Out-of-bag permutation importance on German credit, beside scikit-learn's, on one thread."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from _tools import show
from sklearn.ensemble import RandomForestClassifier
from sklearn.inspection import permutation_importance
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from centrolab import CreditRiskClassifier
from centrolab.methods.credit.trees import flatten, judge_out_of_bag
from centrolab.methods.imbalance.smote import Smote
from centrolab.methods.mixed import read_labelled


def best_seconds(work: Callable[[], Any]) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def speed(X: pd.DataFrame, labels: pd.Series) -> None:
    model = CreditRiskClassifier(random_state=0).fit(X, labels)
    matrix, is_categorical, y = read_labelled(X, labels)
    table = Smote(matrix, is_categorical, y, compress=True)
    grown = list(model.grow(table, np.arange(len(y)), np.random.RandomState(0)))
    forest = RandomForestClassifier(1).fit(table.points, y)
    forest.set_params(n_estimators=len(grown)).estimators_ = [tree for tree, _, _ in grown]
    # The encoder comes first, so that scikit-learn too shuffles only the original columns.
    peer = make_pipeline(FunctionTransformer(table.encoder.transform), forest)
    assert (model.classes_[peer.predict(matrix)] == model.predict(X)).mean() > 0.85

    def ours() -> np.ndarray:
        sources = table.encoder.sources_
        lost = [
            judge_out_of_bag(table.points, y, sources, rows, donors, *flatten(tree, 2))[1]
            / len(rows)
            for tree, rows, donors in grown
        ]
        return np.mean(lost, axis=0)

    np.testing.assert_allclose(ours(), model.signed_importances_)
    seconds = best_seconds(ours)
    peers = {"the same trees": (peer, matrix, y), "our own predict": (model, X, labels)}
    for name, arguments in peers.items():
        theirs = best_seconds(lambda a=arguments: permutation_importance(*a, n_repeats=1))
        figure = f"{seconds * 1e3:.0f} ms against {theirs * 1e3:.0f} ms ({theirs / seconds:.1f}x)"
        show(f"against permutation_importance on {name}", figure, "5x")


def ranking(X: pd.DataFrame, labels: pd.Series) -> None:
    found = []
    for seed in range(5):
        noisy = X.assign(noise=np.random.default_rng(seed).normal(size=len(X)))
        model = CreditRiskClassifier(random_state=seed).fit(noisy, labels)
        both = {"signed": model.signed_importances_, "absolute": model.absolute_importances_}
        found.append(pd.DataFrame(both, noisy.columns))
    firsts = {first for each in found for first in each.idxmax()}
    show("first column, in both forms and 5 seeds", ", ".join(firsts), "checking_status")
    mean = sum(found) / len(found)
    for column, target in [("checking_status", "-"), ("noise", "signed near 0")]:
        show(column, "signed {:.4f}, absolute {:.4f}".format(*mean.loc[column]), target)


if __name__ == "__main__":
    path = Path(os.environ["CENTROLAB_DATA"]) / "german_credit/credit_g.csv"
    applicants = pd.read_csv(path, keep_default_na=False)
    classes = applicants.pop("class")
    with threadpool_limits(1):
        ranking(applicants, classes)
        speed(applicants, classes)
