"""The swarm sampler against random search and TPE, at equal budgets over 10 seeds.

Four trials are in flight at a time, as in a sweep. Each cell is the mean over seeds of the least
loss found: one minus the cross-validated score for a model, the gap to the optimum for a function.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import cache

import numpy as np
import optuna
import pandas as pd
from scipy.optimize import rosen
from scipy.stats import wilcoxon
from sklearn.base import BaseEstimator
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from centrolab.search.swarm_sampler import SwarmSampler

SEEDS, BUDGETS, WINDOW = range(10), (30, 100), 4
SAMPLERS: dict[str, Callable[..., optuna.samplers.BaseSampler]] = {
    "swarm": SwarmSampler,
    "random": optuna.samplers.RandomSampler,
    "tpe": optuna.samplers.TPESampler,
}
Objective = Callable[[optuna.Trial], float]


@cache
def shuffled(load: Callable) -> tuple[np.ndarray, np.ndarray]:
    X, y = load(return_X_y=True)
    rows = np.random.default_rng(0).permutation(len(y))[:400]
    return scale(X[rows]), y[rows]


def two_fold_loss(model: BaseEstimator, load: Callable) -> float:
    X, y = shuffled(load)
    scores = [model.fit(X[a::2], y[a::2]).score(X[1 - a :: 2], y[1 - a :: 2]) for a in (0, 1)]
    return 1 - float(np.mean(scores))


def svm_on_breast_cancer(trial: optuna.Trial) -> float:
    kernel = trial.suggest_categorical("kernel", ["rbf", "poly", "sigmoid"])
    model = SVC(
        kernel=kernel,
        C=trial.suggest_float("C", 1e-3, 1e3, log=True),
        gamma=trial.suggest_float("gamma", 1e-5, 10, log=True),
        degree=trial.suggest_int("degree", 2, 5) if kernel == "poly" else 3,
    )
    return two_fold_loss(model, load_breast_cancer)


def tree_on_digits(trial: optuna.Trial) -> float:
    model = DecisionTreeClassifier(
        criterion=trial.suggest_categorical("criterion", ["gini", "entropy"]),
        max_depth=trial.suggest_int("max_depth", 1, 16),
        min_samples_leaf=trial.suggest_int("min_samples_leaf", 1, 50, log=True),
        max_features=trial.suggest_float("max_features", 0.1, 1, step=0.1),
        ccp_alpha=trial.suggest_float("ccp_alpha", 1e-4, 0.3, log=True),
        random_state=0,
    )
    return two_fold_loss(model, load_digits)


def ridge_on_diabetes(trial: optuna.Trial) -> float:
    model = KernelRidge(
        kernel=trial.suggest_categorical("kernel", ["rbf", "laplacian"]),
        alpha=trial.suggest_float("alpha", 1e-6, 1e3, log=True),
        gamma=trial.suggest_float("gamma", 1e-5, 10, log=True),
    )
    return two_fold_loss(model, load_diabetes)


def branin(trial: optuna.Trial) -> float:
    x, y = trial.suggest_float("x", -5, 10), trial.suggest_float("y", 0, 15)
    valley = (y - 5.1 * x**2 / (4 * np.pi**2) + 5 * x / np.pi - 6) ** 2
    return valley + 10 * (1 - 1 / (8 * np.pi)) * (np.cos(x) + 1)


def rosenbrock_4(trial: optuna.Trial) -> float:
    return rosen([trial.suggest_float(f"x{i}", -2, 2) for i in range(4)])


def rastrigin_8(trial: optuna.Trial) -> float:
    x = np.array([trial.suggest_float(f"x{i}", -3, 7) for i in range(8)])
    return float(np.sum(x**2 + 10 - 10 * np.cos(2 * np.pi * x)))


OBJECTIVES = [
    svm_on_breast_cancer,
    tree_on_digits,
    ridge_on_diabetes,
    branin,
    rosenbrock_4,
    rastrigin_8,
]


def search(sampler: optuna.samplers.BaseSampler, objective: Objective, trials: int) -> list[float]:
    study = optuna.create_study(sampler=sampler)
    running: deque[tuple[optuna.Trial, float]] = deque()
    losses = []
    for _ in range(trials):
        if len(running) == WINDOW:
            study.tell(*running.popleft())
        trial = study.ask()
        losses.append(objective(trial))
        running.append((trial, losses[-1]))
    return losses


def print_quality() -> None:
    records = []
    for objective in OBJECTIVES:
        for name, sampler in SAMPLERS.items():
            for seed in SEEDS:
                losses = search(sampler(seed=seed), objective, max(BUDGETS))
                records += [(n, objective.__name__, seed, name, min(losses[:n])) for n in BUDGETS]
    frame = pd.DataFrame(records, columns=["trials", "problem", "seed", "sampler", "loss"])
    best = frame.pivot(index=["trials", "problem", "seed"], columns="sampler", values="loss")
    print(best.groupby(["trials", "problem"]).mean().to_string(float_format="{:.4g}".format))
    for budget in BUDGETS:
        for peer, target in (("random", "target: better"), ("tpe", "no target")):
            gain = np.log(best.loc[budget, peer] / best.loc[budget, "swarm"])
            print(
                f"{budget} trials, swarm against {peer}: {(gain > 0).sum()} wins, "
                f"{(gain < 0).sum()} losses, Wilcoxon p = {wilcoxon(gain).pvalue:.2g} ({target})"
            )


def print_cost() -> None:
    study = optuna.create_study(sampler=SwarmSampler(seed=0))
    for reached in (100, 2000):
        study.optimize(rosenbrock_4, n_trials=reached - len(study.trials))
        start = time.process_time()
        study.optimize(rosenbrock_4, n_trials=100)
        print(f"after {reached} trials: {(time.process_time() - start) * 10:.2f} ms per trial")


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    print_quality()
    print_cost()
