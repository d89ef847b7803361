"""Speed of `AdaptiveKMeansClassifier()` against its peers; peak memory; compilation time."""

import os
import sys
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from _tools import measure, show
from kmeans_kernel import best_time
from lightgbm import LGBMClassifier
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from centrolab import AdaptiveKMeans, AdaptiveKMeansClassifier

TABLES = {
    "dry bean": ("benchmark/dry_bean.csv.gz", "Class"),
    "shuttle": ("benchmark/shuttle_full.csv.gz", "Class"),
    "BRFSS": ("brfss2015/diabetes_binary_health_indicators_BRFSS2015.csv.gz", "Diabetes_binary"),
}
# The slow peers get a head start: the SVM learns from few rows, so it has few support vectors.
SVM_ROWS, SLOW_QUERIES, QUERIES = 10_000, 2_000, 100_000
FIRST_USE = """
import time, centrolab, sklearn.datasets
X, y = sklearn.datasets.load_iris(return_X_y=True)
model, started = centrolab.AdaptiveKMeansClassifier(), time.process_time()
model.fit(X, y).predict(X)
print(time.process_time() - started)
"""


def speed(name: str, file: str, target: str) -> None:
    table = pd.read_csv(Path(os.environ["CENTROLAB_DATA"], file))
    y = np.unique(table.pop(target), return_inverse=True)[1]
    X, X_test, y, y_test = train_test_split(
        table.to_numpy(), y, stratify=y, random_state=0, test_size=0.1
    )
    scaler = StandardScaler().fit(X)
    X, X_test = scaler.transform(X), scaler.transform(X_test)
    seconds, ours = best_time(partial(AdaptiveKMeansClassifier(random_state=0).fit, X, y))
    peer_seconds, boosted = best_time(partial(LGBMClassifier(verbose=-1).fit, X, y))
    scores = f"{ours.score(X_test, y_test):.3f} against {boosted.score(X_test, y_test):.3f}"
    figure = f"{seconds:.2f} s against {peer_seconds:.2f} s: {peer_seconds / seconds:.1f}x"
    show(f"{name}: fit, LightGBM (accuracy {scores})", figure, "2x")

    queries = X_test[np.arange(QUERIES) % len(X_test)]
    seconds = best_time(partial(ours.predict, queries))[0]
    for peer_name, peer, n_rows in [
        ("LightGBM", boosted, QUERIES),
        ("k-NN", KNeighborsClassifier().fit(X, y), SLOW_QUERIES),
        ("RBF SVM", SVC().fit(X[:SVM_ROWS], y[:SVM_ROWS]), SLOW_QUERIES),
    ]:
        peer_seconds = best_time(partial(peer.predict, queries[:n_rows]))[0] * QUERIES / n_rows
        figure = f"{seconds:.4f} s against {peer_seconds:.2f} s: {peer_seconds / seconds:.0f}x"
        show(f"{name}: predict {QUERIES:,} rows, {peer_name}", figure, "10x")


def memory() -> None:
    """tracemalloc sees the arrays of both NumPy and numba."""
    X = np.random.default_rng(0).standard_normal((5_000_000, 32), dtype=np.float32)
    y = (X[:, 0] > 0).astype(int) + (X[:, 1] > 0)
    for model in (AdaptiveKMeans(64, max_iter=12), AdaptiveKMeansClassifier()):
        model.fit(X[:1000], y[:1000])
        tracemalloc.start()
        model.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        figure = f"{peak / X.nbytes:.2f}x the data"
        show(f"{type(model).__name__}: extra memory on 5e6 x 32", figure, "under 0.5x")


def compilation() -> None:
    with TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        cold, warm = (
            float(measure([sys.executable, "-c", FIRST_USE], env=environment).output) for _ in "12"
        )
    show(
        "first fit and prediction", f"{cold:.1f} s, then {warm:.1f} s from the cache", "under 15 s"
    )


if __name__ == "__main__":
    AdaptiveKMeansClassifier().fit(np.eye(4), [0, 0, 1, 1]).predict(np.eye(4))  # compile first
    for table_name, source in TABLES.items():
        speed(table_name, *source)
    memory()
    compilation()
