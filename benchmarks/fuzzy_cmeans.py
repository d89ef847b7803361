"""FuzzyCMeans against scikit-fuzzy and fuzzy-c-means, on one thread and on two.

Needs both peers. fuzzy-c-means pins an old NumPy but runs on the current one:
`pip install --no-deps scikit-fuzzy fuzzy-c-means tabulate`.
"""

import os
import time
import warnings
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from fcmeans import FCM
from scipy.spatial.distance import cdist, pdist
from skfuzzy import cmeans
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from centrolab.methods.fuzzy import FuzzyCMeans

BRFSS = "brfss2015/diabetes_binary_health_indicators_BRFSS2015.csv.gz"
CLUSTERS, ITERATIONS = 3, 30


def seconds(run: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def start_of(X: np.ndarray, m: float) -> tuple[np.ndarray, np.ndarray]:
    """One start, as centres for us and as the memberships that scikit-fuzzy takes."""
    centres = np.random.default_rng(0).normal(size=(CLUSTERS, X.shape[1]))
    shares = cdist(centres, X) ** (-2 / (m - 1))
    return centres, shares / shares.sum(axis=0)


def per_iteration(name: str, X: np.ndarray, m: float) -> None:
    centres, shares = start_of(X, m)
    ours = FuzzyCMeans(CLUSTERS, m=m, init=centres, max_iter=ITERATIONS, tol=0)
    other = FCM(n_clusters=CLUSTERS, m=m, max_iter=ITERATIONS, error=1e-9, random_state=0)
    results: list = []
    peers = {
        "scikit-fuzzy": seconds(
            lambda: results.extend(cmeans(X.T, CLUSTERS, m, 0, ITERATIONS, init=shares))
        ),
        "fuzzy-c-means": seconds(lambda: other.fit(X)),
    }
    mine = seconds(lambda: ours.fit(X), repeats=3)
    once = seconds(lambda: clone(ours).set_params(max_iter=1).fit(X), repeats=3)
    gap = max(
        np.abs(ours.cluster_centers_ - results[0]).max(),
        np.abs(ours.predict_proba(X) - results[1].T).max(),
    )
    assert ours.n_iter_ == results[5] == ITERATIONS
    assert gap < 1e-6
    listed = ", ".join(f"{peer} {1e3 * each / ITERATIONS:.1f}" for peer, each in peers.items())
    further, peer = (mine - once) / (ITERATIONS - 1), min(peers.values()) / ITERATIONS
    print(
        f"{name}, m={m}: {1e3 * further:.1f} ms per iteration ({listed}): {peer / further:.1f}x "
        f"(target 10x), or {peer * ITERATIONS / mine:.1f}x with the set-up of a "
        f"{ITERATIONS}-iteration fit; agrees to {gap:.0e} (target 1e-6)"
    )


def whole_fit(X: np.ndarray) -> None:
    """Our defaults, with five starts, against one start of each peer at a like precision."""
    ours = FuzzyCMeans(CLUSTERS, random_state=0)
    other = FCM(n_clusters=CLUSTERS, error=0.005, random_state=0)
    results: list = []
    peers = {
        "scikit-fuzzy": seconds(
            lambda: results.extend(cmeans(X.T, CLUSTERS, 2, 0.005, 300, seed=0))
        ),
        "fuzzy-c-means": seconds(lambda: other.fit(X)),
    }
    mine = seconds(lambda: ours.fit(X), repeats=3)
    assert ours.m_ == 2
    assert ours.objective_ <= results[4][-1] * (1 + 1e-6)
    listed = ", ".join(f"{peer} {1e3 * each:.0f}" for peer, each in peers.items())
    print(
        f"whole fit on three columns: {1e3 * mine:.0f} ms ({listed}): "
        f"{min(peers.values()) / mine:.0f}x (target 50x)"
    )


def defaults(X: np.ndarray) -> None:
    models = [FuzzyCMeans(random_state=seed) for seed in range(3)]
    elapsed = seconds(lambda: [model.fit(X) for model in models]) / len(models)
    agreement = min(np.mean(a.labels_ == b.labels_) for a, b in combinations(models, 2))
    print(
        f"defaults on {X.shape[0]:,} x {X.shape[1]}: {elapsed:.2f} s, m={models[0].m_}, nearest "
        f"centres {pdist(models[0].cluster_centers_).min():.2f} apart (target: distinct), "
        f"partition coefficient {models[0].partition_coefficient_:.2f}, "
        f"same cluster number across seeds for {agreement:.1%} of rows"
    )


def main() -> None:
    table = pd.read_csv(Path(os.environ["CENTROLAB_DATA"]) / BRFSS).iloc[:, 1:]
    wide = np.ascontiguousarray(scale(table))
    rng = np.random.default_rng(0)
    blobs = rng.normal(size=wide.shape) + rng.normal(size=(3, 21))[rng.integers(3, size=len(wide))]
    FuzzyCMeans().fit(wide[:100])  # load the compiled code
    per_iteration("BRFSS, 21 columns", wide, 1.25)  # what m="auto" takes here
    per_iteration("continuous, no repeats", blobs, 1.25)
    # The slowest case: 1 / (m - 1) is not a whole number.
    per_iteration("continuous, no repeats", blobs, 1.3)
    whole_fit(scale(table[["Smoker", "BMI", "GenHlth"]]))
    defaults(wide)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        # The peers are fastest at m = 2, although the centres of BRFSS then collapse.
        per_iteration("BRFSS, 21 columns", wide, 2)
        per_iteration("continuous, no repeats", blobs, 2)


if __name__ == "__main__":
    for threads in (1, 2):
        print(f"{threads} thread(s)")
        with threadpool_limits(threads):
            main()
