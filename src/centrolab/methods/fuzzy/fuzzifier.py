"""Keeping the centres of fuzzy c-means apart.

With many columns all distances look alike, and the usual fuzzifier m = 2 draws every centre to the
mean of the table. Linearising the update there shows that the mean attracts the centres exactly
when m > 1 / (1 - 2λ), where λ < 1/2 is the largest eigenvalue of the second moment of the rows'
unit directions from the mean.
"""

import numpy as np

_FUZZIFIERS = (2.0, 1.5, 1.25, 1.2, 1.1, 1.05, 1.02, 1.01, 1.001)
_POWER_ITERATIONS = 30
# Two clusters are one if the cosine between their memberships, taken over the rows, exceeds this.
_SAME_CLUSTER = 0.95


def safe_fuzzifiers(X: np.ndarray, weights: np.ndarray) -> list[float]:
    """Fuzzifiers to try, softest first, all at most halfway from 1 to the collapse."""
    eigenvalue = _leading_eigenvalue(X, weights / weights.sum())
    safe = [m for m in _FUZZIFIERS if (2 * m - 1) * (1 - 2 * eigenvalue) <= 1]
    return safe or [_FUZZIFIERS[-1]]


def has_merged_clusters(memberships: np.ndarray, weights: np.ndarray) -> bool:
    products = (memberships.T * weights) @ memberships
    norms = np.sqrt(np.diag(products))
    return bool(np.triu(products > _SAME_CLUSTER * np.outer(norms, norms), k=1).any())


def _leading_eigenvalue(X: np.ndarray, shares: np.ndarray) -> float:
    """By power iteration: linear in the columns, and any error is on the safe, low side."""
    offsets = X - shares @ X
    lengths = np.einsum("ij,ij->i", offsets, offsets)
    factors = np.divide(shares, lengths, out=np.zeros_like(shares), where=lengths > 0)
    vector = np.random.default_rng(0).normal(size=X.shape[1])
    for _ in range(_POWER_ITERATIONS):
        vector = (factors * (offsets @ vector)) @ offsets
        eigenvalue = float(np.linalg.norm(vector))
        if eigenvalue == 0:
            break
        vector /= eigenvalue
    return eigenvalue
