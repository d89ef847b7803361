"""Accuracy of adaptive k-means on the workbench's own folds, beside its peers.

python benchmarks/kmeans_accuracy.py [paper] [small] [untuned] [tuned]
"""

import pandas as pd
from _tools import run_parts, scratch, show

import centrolab

SMALL = ["iris", "wine", "breast_cancer"]
KEEL = ["hayes_roth", "new_thyroid", "car", "thyroid", "winequality_red", "yeast", "shuttle"]
PEERS = ["knn", "svm", "lightgbm"]
OURS = "adaptive_kmeans"
TRIALS = 12


def accuracies(*overrides: str, **options: object) -> pd.DataFrame:
    with scratch():
        outcome = centrolab.compare(overrides=["tune.metric=accuracy", *overrides], **options)
    table = outcome.leaderboard.pivot(index="data", columns="model", values="accuracy")
    print(table.round(4).to_string(), flush=True)
    return table


def paper() -> None:
    table = accuracies("experiment=adaptive_kmeans_paper")
    for data, target in zip(SMALL, (0.9413, 0.8055, 0.93), strict=True):
        figure = table.loc[data, "adaptive_kmeans_paper"]
        show(f"the paper's model on raw {data}", f"{figure:.4f}", f"at least {target}")


def small() -> None:
    table = accuracies(f"data={','.join(SMALL)}", "tune.trials=0", "cv.repeats=10", model=OURS)
    for data, target in zip(SMALL, (0.95, 0.975, 0.97), strict=True):
        show(
            f"untuned on standardised {data}", f"{table.loc[data, OURS]:.4f}", f"at least {target}"
        )


def ten_tables(trials: int) -> pd.Series:
    data = f"data=digits,dry_bean,shuttle_full,{','.join(KEEL)}"
    options = f"tune.trials={trials}", "++model.max_rows=null"
    return accuracies(data, *options, model=[OURS, *PEERS]).mean(skipna=False)


def untuned() -> None:
    means = ten_tables(0)
    for peer in ("knn", "svm"):
        show(
            f"untuned mean, against {peer}", f"{means[OURS]:.4f} against {means[peer]:.4f}", "above"
        )


def tuned() -> None:
    means = ten_tables(TRIALS)
    for peer, target in zip(PEERS, ("above", "above", "within 0.01"), strict=True):
        figure = f"{means[OURS]:.4f} against {means[peer]:.4f}"
        show(f"nested mean with {TRIALS} trials, against {peer}", figure, target)


if __name__ == "__main__":
    run_parts(paper, small, untuned, tuned)
