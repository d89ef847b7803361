"""The class-weighted SVM with which HAR tells boundary rows from inner ones."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from centrolab.methods.imbalance.smote import capped_sample

SVM_ROWS = 2_000  # an SVM's fit is at least quadratic in rows
CHUNK = 2_000
SUPPORT_MARGIN = 1.01  # 1, and the solver's tolerance


def svm_margins(
    points: np.ndarray, y: np.ndarray, C: float, rng: np.random.RandomState
) -> np.ndarray:
    """Each row's smallest margin against another class.

    Up to 1, the row is a support vector; below 0, it is on the wrong side. The SVM is fitted on a
    sample of a large table, and judges every row.
    """
    sample = capped_sample(y, SVM_ROWS, rng)
    gamma = 1 / max(points[sample].var(axis=0, dtype=np.float64).sum(), 1e-12)
    svm = SVC(C=C, gamma=gamma, class_weight="balanced").fit(points[sample], y[sample])
    margins = np.empty(len(y))
    for label in svm.classes_:
        coefficients, intercepts = _against_others(svm, label)
        rows = np.flatnonzero(y == label)
        for chunk in np.array_split(rows, -(-len(rows) // CHUNK)):
            # The same values as `decision_function`, ten times as fast through BLAS.
            kernel = rbf_kernel(points[chunk].astype(np.float64), svm.support_vectors_, gamma=gamma)
            margins[chunk] = (kernel @ coefficients + intercepts).min(axis=1)
    return margins


def _against_others(svm: SVC, label: int) -> tuple[np.ndarray, np.ndarray]:
    """The one-against-one machines of a class, one per column, signed in its favour."""
    n_classes = len(svm.classes_)
    owner = np.repeat(svm.classes_, svm.n_support_)
    pairs = np.transpose(np.triu_indices(n_classes, k=1))
    is_own = (pairs == label).any(axis=1)
    coefficients = np.zeros((len(owner), n_classes - 1))
    for column, (first, second) in enumerate(pairs[is_own]):
        coefficients[owner == first, column] = svm.dual_coef_[second - 1, owner == first]
        coefficients[owner == second, column] = svm.dual_coef_[first, owner == second]
    # Positive values favour a pair's first class, except with two classes.
    signs = np.where(pairs[is_own, 0] == label, 1, -1) * (-1 if n_classes == 2 else 1)
    return coefficients * signs, svm.intercept_[is_own] * signs
