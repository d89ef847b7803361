"""What spoiled training rows cost on clean test rows, with and without adaptive weights.

Stratified 5-fold accuracy, mean of 10 seeds. Scaling and tuning see only the spoiled training
rows. Tuning is a random search over the model's search space, with alpha free or fixed at 1.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from _tools import show
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

from centrolab import AdaptiveKMeansClassifier

SEEDS, TRIALS, SPOILED = 10, 8, 0.1
Table = tuple[np.ndarray, np.ndarray]
MODELS: dict[str, dict[str, Any]] = {
    "adaptive_kmeans": {},
    "adaptive_kmeans_paper": {"clusters_per_class": 1, "refine": False},
}


def clean(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Table:
    return X, y


def far_rows(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Table:
    """Add noise of ten standard deviations to every feature of some rows."""
    rows, X = rng.permutation(len(X))[: round(SPOILED * len(X))], X.copy()
    X[rows] += 10 * X.std(axis=0) * rng.standard_normal((len(rows), X.shape[1]))
    return X, y


def wrong_labels(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Table:
    rows, y, n_classes = rng.permutation(len(X))[: round(SPOILED * len(X))], y.copy(), y.max() + 1
    y[rows] = (y[rows] + rng.integers(1, n_classes, len(rows))) % n_classes
    return X, y


def holdout_accuracy(settings: dict[str, Any], train: Table, test: Table) -> float:
    scaler = StandardScaler().fit(train[0])
    model = AdaptiveKMeansClassifier(**settings).fit(scaler.transform(train[0]), train[1])
    return float(np.mean(model.predict(scaler.transform(test[0])) == test[1]))


def tuned(fixed: dict[str, Any], X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> dict:
    """The best of the defaults and some random settings, on three inner folds."""
    drawn = [
        {
            "alpha": 10 ** rng.uniform(-2, 0),
            "theta_multiplier": rng.uniform(1, 4),
            "adjust_every": int(rng.integers(1, 21)),
            "clusters_per_class": ["auto", 64][rng.integers(2)],
            "smoothing": 0.2 * 10 ** rng.uniform(),
        }
        for _ in range(TRIALS - 1)
    ]
    folds = [((X[a], y[a]), (X[b], y[b])) for a, b in StratifiedKFold(3).split(X, y)]
    candidates = [settings | fixed for settings in [{}, *drawn]]
    if fixed.get("alpha") == 1 and "refine" in fixed:  # no setting is left that does anything
        return fixed
    return max(candidates, key=lambda s: sum(holdout_accuracy(s, *fold) for fold in folds))


def accuracy(
    fixed: dict[str, Any], spoil: Callable[..., Table], X: np.ndarray, y: np.ndarray
) -> float:
    scores = []
    for seed in range(SEEDS):
        rng, settings = np.random.default_rng(seed), fixed | {"random_state": seed}
        for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
            spoiled = spoil(X[train], y[train], rng)
            best = tuned(settings, *spoiled, rng.spawn(1)[0])
            scores.append(holdout_accuracy(best, spoiled, (X[test], y[test])))
    return 100 * float(np.mean(scores))


def main() -> None:
    for name, fixed in MODELS.items():
        for load in (load_iris, load_wine, load_breast_cancer):
            table, data = load(return_X_y=True), load.__name__.removeprefix("load_")
            variants = fixed, fixed | {"alpha": 1}
            before = [accuracy(variant, clean, *table) for variant in variants]
            print(f"{name}, {data}, clean: {before[0]:.1f} (alpha=1: {before[1]:.1f})")
            for spoil in (far_rows, wrong_labels):
                ours, plain = np.subtract(before, [accuracy(v, spoil, *table) for v in variants])
                figure = f"loses {ours:.1f} points (alpha=1: {plain:.1f})"
                show(f"{name}, {data}, {spoil.__name__}", figure, "at most 2")


if __name__ == "__main__":
    main()
