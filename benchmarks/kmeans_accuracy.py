"""Accuracy of adaptive k-means on the workbench's own folds, beside its peers.

python benchmarks/kmeans_accuracy.py [paper] [small] [untuned] [tuned]
"""

import os
import sys
from pathlib import Path

import pandas as pd
from _tools import scratch, show

import centrolab

SMALL = ["iris", "wine", "breast_cancer"]
KEEL = ["hayes_roth", "new_thyroid", "car", "thyroid", "winequality_red", "yeast", "shuttle"]
PEERS = ["knn", "svm", "lightgbm"]
OURS = "adaptive_kmeans"
TRIALS = 12


def accuracies(data: str | Path | None, *overrides: str, **options: object) -> pd.DataFrame:
    with scratch():
        outcome = centrolab.compare(data, overrides=["tune.metric=accuracy", *overrides], **options)
    table = outcome.leaderboard.pivot(index="data", columns="model", values="accuracy")
    print(table.round(4).to_string(), flush=True)
    return table


def paper() -> None:
    table = accuracies(None, "experiment=adaptive_kmeans_paper")
    for data, target in zip(SMALL, (0.9413, 0.8055, 0.93), strict=True):
        figure = table.loc[data, "adaptive_kmeans_paper"]
        show(f"the paper's model on raw {data}", f"{figure:.4f}", f"at least {target}")


def small() -> None:
    table = accuracies(
        None, f"data={','.join(SMALL)}", "tune.trials=0", "cv.repeats=10", model=OURS
    )
    for data, target in zip(SMALL, (0.95, 0.975, 0.97), strict=True):
        show(
            f"untuned on standardised {data}", f"{table.loc[data, OURS]:.4f}", f"at least {target}"
        )


def ten_tables(trials: int) -> pd.Series:
    folder = Path(os.environ["CENTROLAB_DATA"], "benchmark").resolve()
    budget, models = f"tune.trials={trials}", [OURS, *PEERS]
    tables = [accuracies(None, f"data=digits,{','.join(KEEL)}", budget, model=models)]
    for name in ("dry_bean.csv.gz", "shuttle_full.csv.gz"):
        tables.append(
            accuracies(folder / name, budget, "++model.max_rows=null", target="Class", model=models)
        )
    return pd.concat(tables).mean(skipna=False)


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
    parts = {part.__name__: part for part in (paper, small, untuned, tuned)}
    for name in sys.argv[1:] or parts:
        parts[name]()
