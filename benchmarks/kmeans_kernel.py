"""Speed of `AdaptiveKMeans` against the fastest of scikit-learn (Lloyd, Elkan) and faiss.

Every contender starts from the same centres and may take the same number of iterations. Times
cover the whole fit, and are divided by the iterations taken.

    python benchmarks/kmeans_kernel.py [THREADS ...]
"""

import os
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import faiss
import numpy as np
import pandas as pd
from _tools import show
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris, load_sample_image
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from centrolab import AdaptiveKMeans

ITERATIONS = 20
SHAPES = [  # kind, rows, features, clusters, type
    ("blobs", 2_000_000, 4, 3, "float32"),
    ("blobs", 500_000, 16, 16, "float64"),
    ("blobs", 200_000, 64, 64, "float32"),
    ("blobs", 100_000, 256, 8, "float32"),
    ("blobs", 100_000, 128, 256, "float32"),
    ("noise", 1_000_000, 4, 3, "float64"),
    ("noise", 200_000, 4, 256, "float32"),
    ("noise", 500_000, 16, 16, "float32"),
    ("noise", 200_000, 32, 100, "float64"),
    ("noise", 200_000, 64, 8, "float32"),
    ("noise", 100_000, 256, 3, "float32"),
    ("noise", 100_000, 256, 32, "float32"),
    ("noise", 100_000, 256, 256, "float32"),
    ("survey", 253_680, 21, 8, "float64"),
    ("survey", 253_680, 21, 64, "float32"),
    ("patches", 200_000, 48, 128, "float32"),
]


def make_table(kind: str, n_rows: int, n_features: int, n_clusters: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    if kind == "survey":
        name = "brfss2015/diabetes_binary_health_indicators_BRFSS2015.csv.gz"
        X = pd.read_csv(Path(os.environ["CENTROLAB_DATA"]) / name).to_numpy()[:, 1:]
        return (X - X.mean(axis=0)) / X.std(axis=0)
    if kind == "patches":  # 4 x 4 pixels of a photograph
        windows = np.lib.stride_tricks.sliding_window_view(
            load_sample_image("china.jpg"), (4, 4, 3)
        )
        return windows.reshape(-1, n_features)[:n_rows] / 255
    X = rng.standard_normal((n_rows, n_features), dtype=np.float32)
    if kind == "blobs":
        centres = rng.uniform(-10, 10, (n_clusters, n_features)).astype(np.float32)
        X += centres[rng.integers(n_clusters, size=n_rows)]
    return X


def best_time(
    work: Callable[[], Any], repeats: int = 3, patience: float = 0.6
) -> tuple[float, Any]:
    """The shortest of up to `repeats` runs, stopping once they have taken `patience` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < patience:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def fit_faiss(X: np.ndarray, start: np.ndarray, n_iterations: int) -> None:
    options = {"niter": n_iterations, "max_points_per_centroid": len(X)}
    faiss.Kmeans(X.shape[1], len(start), **options).train(
        X, init_centroids=start.astype(np.float32)
    )


def measure(X: np.ndarray, n_clusters: int) -> tuple[str, float, float, float]:
    """The fastest peer, and the seconds per iteration of it, of alpha=1 and of adapting weights."""
    start = X[np.random.default_rng(1).choice(len(X), n_clusters, replace=False)]
    options = {"init": start, "max_iter": ITERATIONS, "tol": 0}
    seconds, ours = best_time(partial(AdaptiveKMeans(n_clusters, alpha=1, **options).fit, X))
    adapting_seconds, adapting = best_time(partial(AdaptiveKMeans(n_clusters, **options).fit, X))
    peers = {}
    for algorithm in ("lloyd", "elkan"):
        peer_seconds, peer = best_time(
            partial(KMeans(n_clusters, algorithm=algorithm, **options).fit, X)
        )
        # In float32, scikit-learn's own rounding sends it down a slightly different path.
        distances = X - peer.cluster_centers_[peer.labels_]
        np.testing.assert_allclose(ours.inertia_, np.square(distances).sum(dtype=float), rtol=5e-3)
        peers[algorithm] = peer_seconds / peer.n_iter_
    peers["faiss"] = best_time(partial(fit_faiss, X, start, ours.n_iter_))[0] / ours.n_iter_
    fastest = min(peers, key=peers.__getitem__)
    return fastest, peers[fastest], seconds / ours.n_iter_, adapting_seconds / adapting.n_iter_


def large_tables(thread_counts: list[int]) -> None:
    print(f"{'table':38}threads  fastest peer   ms/iteration: peer    ours   ratio  adapting")
    ratios: dict[int, list[tuple[float, float]]] = {threads: [] for threads in thread_counts}
    for kind, n_rows, n_features, n_clusters, dtype in SHAPES:
        X = np.ascontiguousarray(make_table(kind, n_rows, n_features, n_clusters), dtype)
        for threads in thread_counts:
            with threadpool_limits(threads):
                name, peer, ours, adapting = measure(X, n_clusters)
            ratios[threads].append((peer / ours, peer / adapting))
            table = f"{kind} {n_rows} x {n_features}, k={n_clusters}, {dtype}"
            print(
                f"{table:42}{threads:<5}{name:26}{peer * 1e3:7.1f}{ours * 1e3:8.1f}"
                f"{peer / ours:7.1f}x{peer / adapting:9.1f}x",
                flush=True,
            )
    for threads, pairs in ratios.items():
        plain, adaptive = zip(*pairs, strict=True)
        print(
            f"{threads} thread(s): geometric mean {geometric_mean(plain):.1f}x (target 3x), "
            f"lowest {min(plain):.1f}x (target 1.5x); "
            f"weights adapting {geometric_mean(adaptive):.1f}x (target 2x)"
        )


def small_table() -> None:
    X = load_iris().data
    same_start = {"init": X[[0, 60, 120]]}
    for case, options, own in [
        ("the same start, alpha=1", same_start, {"alpha": 1}),
        ("own seeding, alpha=1", {"random_state": 0}, {"alpha": 1}),
        ("own seeding, weights adapting", {"random_state": 0}, {}),
    ]:
        ours = best_time(partial(AdaptiveKMeans(3, **options, **own).fit, X), 500)[0]
        peer = best_time(partial(KMeans(3, n_init=1, **options).fit, X), 500)[0]
        figure = f"{ours * 1e6:.0f} µs against {peer * 1e6:.0f} µs: {peer / ours:.1f}x"
        show(f"iris, {case}", figure, "3x")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    for dtype in ("float32", "float64"):  # compile before any timing
        AdaptiveKMeans(3).fit(load_iris().data.astype(dtype))
    small_table()
    large_tables([int(threads) for threads in sys.argv[1:]] or [1, 2])
