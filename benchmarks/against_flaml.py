"""Our winner against FLAML's on a test part that neither saw, in equal wall time.

Usage: against_flaml.py [SECONDS [SEEDS]]. Both use all cores and rank by the same metric.
"""

import sys
import time
import warnings

import pandas as pd
from _tools import scratch, show
from flaml import AutoML
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

import centrolab
from centrolab.data.builtin import load_builtin

TABLES = ["breast_cancer", "digits", "credit_g", "car", "yeast", "winequality_red", "dry_bean"]


def contest(name: str, seconds: float, seed: int) -> dict[str, object]:
    frame = load_builtin(name)
    target = frame.attrs["target"]
    train, test = train_test_split(frame, test_size=0.3, stratify=frame[target], random_state=seed)

    with scratch():
        started = time.perf_counter()
        overrides = [
            "tune.metric=f1",
            "tune.trials=1000",
            f"tune.timeout={seconds}",
            f"seed={seed}",
        ]
        best = centrolab.compare(train, target, overrides=overrides).best
        spent = time.perf_counter() - started
    ours = f1_score(test[target], best.fitted.predict(test)["prediction"], average="macro")

    def inputs(rows: pd.DataFrame) -> pd.DataFrame:
        features = rows.drop(columns=target).reset_index(drop=True)
        return features.astype(dict.fromkeys(features.select_dtypes(exclude="number"), "category"))

    automl = AutoML()
    with warnings.catch_warnings(action="ignore"):
        labels = train[target].to_numpy(dtype=object)
        settings = {"metric": "macro_f1", "time_budget": spent, "seed": seed, "verbose": 0}
        automl.fit(inputs(train), labels, task="classification", **settings)
        theirs = f1_score(test[target], automl.predict(inputs(test)), average="macro")
    return {
        "table": name,
        "winner": best.model,
        "seconds": spent,
        "test": ours,
        "reported - test": best.metrics["f1"] - ours,
        "FLAML test": theirs,
        "FLAML reported - test": 1 - automl.best_loss - theirs,
    }


def main(seconds: float = 30, seeds: float = 2) -> None:
    rows = pd.DataFrame(
        contest(name, seconds, seed) for seed in range(int(seeds)) for name in TABLES
    )
    print(rows.round(3).to_string(index=False))
    means = rows.mean(numeric_only=True)
    show(
        "macro F1 on the test part",
        f"{means['test']:.4f} against {means['FLAML test']:.4f}",
        "no lower",
    )
    gaps = rows[["reported - test", "FLAML reported - test"]]
    for what, (ours, theirs) in {"mean": gaps.mean(), "mean absolute": gaps.abs().mean()}.items():
        show(f"{what} gap, reported - test", f"{ours:+.4f} against {theirs:+.4f}", "half or less")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
