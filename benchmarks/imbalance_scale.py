"""MOSS + HAR on large tables, on one thread: BRFSS, and full shuttle beside SMOTE + a forest."""

import os
import resource
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from _tools import show
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from threadpoolctl import threadpool_limits

from centrolab import HARClassifier
from centrolab.methods.imbalance.overlap import overlap_exhibits


def load(name: str, target: str) -> tuple[pd.DataFrame, np.ndarray]:
    table = pd.read_csv(Path(os.environ["CENTROLAB_DATA"]) / name).astype(float)
    return table, np.unique(table.pop(target), return_inverse=True)[1]


def fit_seconds(model: Any, X: pd.DataFrame, y: np.ndarray) -> float:
    started = time.process_time()
    model.fit(X, y)
    return time.process_time() - started


def brfss() -> None:
    X, y = load("brfss2015/diabetes_012_health_indicators_BRFSS2015.csv.gz", "Diabetes_012")
    model = HARClassifier(random_state=0)
    fit_seconds(model, X[:500], y[:500])  # compiles
    show("BRFSS, a tenth: fit", f"{fit_seconds(model, X[::10], y[::10]):.1f} s", "-")
    show(f"BRFSS, {len(y):,} rows: fit", f"{fit_seconds(model, X, y):.1f} s", "120 s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    show("BRFSS: peak memory of the process", f"{peak / 1e9:.2f} GB", "2 GB")
    started = time.process_time()
    overlap_exhibits(X, y, ["none", "prediabetes", "diabetes"])
    show("BRFSS: overlap and row types", f"{time.process_time() - started:.1f} s", "2 s")


def shuttle() -> None:
    X, y = load("benchmark/shuttle_full.csv.gz", "Class")
    ours = HARClassifier(random_state=0)
    peer = make_pipeline(SMOTE(random_state=0), RandomForestClassifier(200, random_state=0))
    seconds = [fit_seconds(model, X, y) for model in (ours, peer)]
    figure = f"{seconds[0]:.1f} s against {seconds[1]:.1f} s ({seconds[1] / seconds[0]:.1f}x)"
    show("full shuttle: fit, against SMOTE + 200 trees", figure, "no slower")
    agreement = balanced_accuracy_score(peer.predict(X), ours.predict(X))
    show("full shuttle: agreement of the two, mean over classes", f"{agreement:.4f}", "0.99")


if __name__ == "__main__":
    with threadpool_limits(1):
        brfss()
        shuttle()
