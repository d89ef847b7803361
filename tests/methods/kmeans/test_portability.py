import os
import subprocess
import sys

SCRIPT = """
import sys
import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine, make_blobs
from centrolab import AdaptiveKMeans, AdaptiveKMeansClassifier
from centrolab.methods.kmeans.vectors import LANES

assert LANES == 16
X, _ = make_blobs(5000, 37, centers=20, random_state=0)
ours = AdaptiveKMeans(70, alpha=1, init=X[:70]).fit(X)
assert (ours.labels_ == KMeans(70, init=X[:70]).fit(X).labels_).all()
X, y = load_wine(return_X_y=True)
X = X.astype(np.float32)
assert AdaptiveKMeansClassifier(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
assert not {"hydra", "omegaconf", "optuna", "mlflow"} & set(sys.modules)
"""


def test_the_estimators_work_alone_on_a_generic_processor():
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    run = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
