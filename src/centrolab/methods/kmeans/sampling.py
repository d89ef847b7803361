"""A table's distinct rows in an order set by their content.

Whatever is drawn at random from them does not depend on the order of the table, and a repeated
row acts exactly like a row with a larger weight.
"""

from dataclasses import dataclass

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.threads import map_blocks

_MIXER = np.uint64(0x9E3779B97F4A7C15)


@compiled
def _hash_rows(start: int, stop: int, X: np.ndarray, keys: np.ndarray) -> None:
    for row in range(start, stop):
        key = (keys[row] + _MIXER) * _MIXER
        for j in range(X.shape[1]):
            bits = np.float64(X[row, j] + 0.0).view(np.uint64)  # + 0.0 turns -0.0 into 0.0
            key = (key ^ bits ^ (bits >> np.uint64(32))) * _MIXER
            key ^= key >> np.uint64(29)
        keys[row] = key * _MIXER


@compiled
def _merge_equal(
    order: np.ndarray, keys: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> int:
    """Keep one row per key at the front of `order`; overwrite each key with its place there."""
    count, last = 0, np.uint64(0)
    for row in order:
        if weights[row] > 0:
            if count == 0 or keys[row] != last:
                order[count], totals[count], last = row, 0.0, keys[row]
                count += 1
            totals[count - 1] += weights[row]
        keys[row] = count - 1 if weights[row] > 0 else len(order)
    return count


def distinct_rows(
    X: np.ndarray, weights: np.ndarray, y: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One row number for each distinct row and class of positive weight, and its total weight.

    The order is that of a 64-bit hash, so any leading part is a fair sample. The third array
    gives every row's place in the first two, or `len(X)` if it has no weight.
    """
    keys = np.zeros(len(X), np.uint64) if y is None else y.astype(np.uint64)
    map_blocks(_hash_rows, len(X), 8 * X.shape[1], X, keys)
    order, totals = keys.argsort(), np.empty(len(X))
    count = _merge_equal(order, keys, weights, totals)
    return order[:count], totals[:count], keys.view(np.int64)


@dataclass(frozen=True)
class Sample:
    """Labelled, weighted rows."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray


def thin_classes(y: np.ndarray, weights: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of about `limit` rows, and their new weights.

    Each class keeps its leading rows and its total weight, and small classes are kept whole.
    """
    if len(y) <= limit:
        return np.arange(len(y)), weights
    sizes = np.bincount(y)
    quotas = np.maximum(sizes * limit // len(y), limit // (4 * len(sizes)) + 1)
    kept = np.concatenate([np.flatnonzero(y == c)[:quota].copy() for c, quota in enumerate(quotas)])
    kept.sort()
    y_kept = y[kept]
    shares = np.bincount(y_kept, weights[kept])[y_kept] / np.bincount(y, weights)[y_kept]
    return kept, weights[kept] / shares
