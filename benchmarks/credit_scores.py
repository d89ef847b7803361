"""The credit paper's experiment on German credit: nested, 5 folds, mean of 5 seeds.

Arguments are overrides, such as `model=credit_forest` or `tune.trials=0`.
"""

import sys

import pandas as pd
from _tools import scratch, show

import centrolab

TARGETS = {"roc_auc": "at least 0.795", "expected_cost": "at most 0.54", "rate": "0.28 to 0.32"}


def main() -> None:
    rows = []
    for seed in range(5):
        with scratch():
            overrides = ["experiment=credit_paper", "data=credit_g", f"seed={seed}", *sys.argv[1:]]
            (ranking,) = centrolab.compare(overrides=overrides).rankings
        bad = ranking.task.target.classes.index("bad")
        for result in ranking.results:
            probabilities = result.evaluation.predictions.probabilities
            truth = ranking.task.y[result.evaluation.rows]
            extras = {
                "rate": probabilities[:, bad].mean(),
                "accuracy_at_half": (probabilities.argmax(axis=1) == truth).mean(),
            }
            rows.append({"model": result.model} | result.metrics | extras)
    by_model = pd.DataFrame(rows).groupby("model")
    shown = [*TARGETS, "brier", "accuracy", "accuracy_at_half", "f1", "recall", "precision"]
    print(by_model[shown].mean().round(4).to_string())
    forest = by_model.get_group("credit_forest")
    for metric, target in TARGETS.items():
        values = forest[metric]
        figure = f"{values.mean():.4f} (seeds {values.min():.3f} to {values.max():.3f})"
        show(f"credit_forest: {metric}", figure, target)


if __name__ == "__main__":
    main()
