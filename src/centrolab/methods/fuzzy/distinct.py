"""A table as its distinct rows and their weights."""

from typing import NamedTuple

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.threads import map_blocks

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2 ** 64 over the golden ratio


class DistinctRows(NamedTuple):
    first: np.ndarray  # where each distinct row first occurs in the table
    weights: np.ndarray  # the total weight of its copies
    codes: np.ndarray  # its hash

    def sample(self, size: int) -> "DistinctRows":
        """At most `size` rows, reweighted to stand for all, in an order set by their values.

        The sample is the same for a shuffled table, and for weights in place of repeats. This is
        priority sampling: heavy rows are always kept, and weighted sums are unbiased.
        """
        kept, threshold = np.arange(len(self.first)), 0.0
        if len(kept) > size:
            priority = self.weights / ((self.codes + 1.0) / 2.0**64)
            threshold = np.partition(priority, -size - 1)[-size - 1]
            kept = np.flatnonzero(priority > threshold)
        kept = kept[np.argsort(self.codes[kept])]
        return DistinctRows(
            self.first[kept], np.maximum(self.weights[kept], threshold), self.codes[kept]
        )


def distinct_rows(X: np.ndarray, sample_weight: np.ndarray) -> DistinctRows:
    """Merge the equal rows of a C-ordered float64 matrix, and leave out those of weight 0."""
    codes = np.empty(len(X), np.uint64)
    map_blocks(_hash_rows, len(X), 8 * X.shape[1], X, codes)
    first, weights = _merge(X, codes, sample_weight)
    return DistinctRows(first, weights, codes[first])


@compiled
def _hash_rows(start: int, stop: int, X: np.ndarray, codes: np.ndarray) -> None:
    for i in range(start, stop):
        code = np.uint64(0)
        for j in range(X.shape[1]):
            # Adding 0 turns -0 into 0. Each term is mixed alone, so the loop is vectorised.
            bits = np.float64(X[i, j] + 0.0).view(np.uint64) + np.uint64(j + 1) * _ODD
            bits = (bits ^ (bits >> np.uint64(32))) * _ODD
            code += (bits ^ (bits >> np.uint64(29))) * _ODD
        codes[i] = code


@compiled
def _merge(
    X: np.ndarray, codes: np.ndarray, sample_weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One pass with a hash table, where `np.unique` would sort the rows."""
    n_rows = len(X)
    n_slots = 2
    while n_slots < 2 * n_rows:
        n_slots *= 2
    slots = np.zeros(n_slots, np.uint32)  # a distinct row's number, from 1
    first, weights = np.empty(n_rows, np.int64), np.empty(n_rows)
    count = 0
    for i in range(n_rows):
        if sample_weight[i] == 0:
            continue
        code = codes[i]
        slot = np.int64(code >> np.uint64(32)) & (n_slots - 1)
        while slots[slot]:
            known = slots[slot] - 1
            if codes[first[known]] == code and _are_equal(X, first[known], i):
                weights[known] += sample_weight[i]
                break
            slot = (slot + 1) & (n_slots - 1)
        else:
            first[count], weights[count] = i, sample_weight[i]
            count += 1
            slots[slot] = count
    return first[:count], weights[:count]


@compiled(inline="always")
def _are_equal(X: np.ndarray, a: int, b: int) -> bool:
    equal = True
    for j in range(X.shape[1]):
        equal &= X[a, j] == X[b, j]
    return equal
