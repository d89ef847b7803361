"""The SVM with which HAR tells boundary rows from inner ones, and which can also be a member."""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from sklearn.utils import check_random_state, gen_batches

from centrolab.methods.imbalance.smote import capped_sample

SVM_ROWS = 2_500  # an SVM's fit is at least quadratic in rows, so a large table is sampled
BATCH = 256
SUPPORT_MARGIN = 1.01  # 1, and the solver's tolerance
SHARPNESS = 2.0  # a row on the margin gets about 98%


class MarginSVM(BaseEstimator):
    """A one-against-one RBF machine on encoded points and class codes."""

    def __init__(self, C: float = 1.0, class_weight: Any = None, random_state: Any = None) -> None:
        self.C = C
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, points: np.ndarray, y: np.ndarray) -> Self:
        sample = capped_sample(y, SVM_ROWS, check_random_state(self.random_state))
        gamma = 1 / max(points[sample].var(axis=0, dtype=np.float64).sum(), 1e-12)
        self.svc_ = SVC(C=self.C, gamma=gamma, class_weight=self.class_weight, random_state=0)
        self.svc_.fit(points[sample], y[sample])
        return self

    def margins(self, points: np.ndarray) -> np.ndarray:
        """For each row and class, the smallest decision value against another class.

        In its own class, a row is a support vector up to 1, and on the wrong side below 0.
        """
        return np.vstack([self._margins(points[part]) for part in gen_batches(len(points), BATCH)])

    def _margins(self, points: np.ndarray) -> np.ndarray:
        # The values of `SVC.decision_function`, many times as fast through BLAS.
        svc, n_classes = self.svc_, len(self.svc_.classes_)
        kernel = rbf_kernel(points.astype(np.float64), svc.support_vectors_, gamma=svc.gamma)
        ends = svc.n_support_.cumsum()
        owned = [slice(start, end) for start, end in zip(ends - svc.n_support_, ends, strict=True)]
        sums = np.stack([svc.dual_coef_[:, own] @ kernel[:, own].T for own in owned])
        first, second = np.triu_indices(n_classes, k=1)
        for_first = sums[first, second - 1] + sums[second, first] + svc.intercept_[:, None]
        if n_classes == 2:  # scikit-learn turns this one case round
            for_first = -for_first
        against = np.full((n_classes, n_classes, len(points)), np.inf)
        against[first, second], against[second, first] = for_first, -for_first
        return against.min(axis=1).T

    def predict_proba(self, points: np.ndarray) -> np.ndarray:
        return softmax(SHARPNESS * self.margins(points), axis=1)
