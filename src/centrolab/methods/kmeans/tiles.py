"""Distances from `LANES` rows at a time to many centres, with one row in each vector lane.

With rows across the lanes no lane is wasted when clusters are few, and finding the nearest centre
needs no work across lanes.
"""

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.vectors import (
    LANES,
    SQUARE,
    if_less,
    load,
    maximum,
    minimum,
    prefetch,
    spread,
    store,
    transpose,
)

# These are called only from compiled code, so they need no entry point for Python.
inner = compiled(no_cpython_wrapper=True)


@inner
def new_tile(n_vectors: int) -> np.ndarray:
    """A tile on a cache-line boundary, with spare vectors for kernels that work in groups."""
    size = (n_vectors + SQUARE) * LANES
    memory = np.empty(size + 16, np.float32)
    skip = -np.intp(memory.ctypes.data) % 64 // 4
    return memory[skip : skip + size].reshape(n_vectors + SQUARE, LANES)


@inner
def gather(X: np.ndarray, rows: np.ndarray, at: int, origin: np.ndarray, tile: np.ndarray) -> None:
    """Fill `tile[j]` with column j of `X[rows[at : at + LANES]] - origin`."""
    n_features = X.shape[1]
    is_wide = n_features * X.itemsize > 32  # the processor fetches narrower rows in time by itself
    for lane in range(0, LANES, SQUARE):
        ahead, ahead_column = at + lane + 2 * SQUARE, 0
        for column in range(0, n_features, SQUARE):
            # Spread the fetching of later rows over the work on these, one cache line at a time.
            for _ in range(SQUARE * X.itemsize // 4 if is_wide else 0):
                prefetch(X, rows[np.uintp(min(ahead, len(rows) - 1))], ahead_column)
                ahead_column += 64 // X.itemsize
                if ahead_column >= n_features:
                    ahead, ahead_column = ahead + 1, 0
            transpose(X, rows, at + lane, origin, column, tile, lane)


@inner
def row_range(start: int, stop: int) -> np.ndarray:
    """The rows from `start` to `stop`, with the last repeated to fill a tile."""
    rows = np.empty(stop - start + LANES, np.intp)
    for i in range(len(rows)):
        rows[i] = min(start + i, stop - 1)
    return rows


@inner
def linear_scores(
    tile: np.ndarray,
    slopes: np.ndarray,
    intercepts: np.ndarray,
    clusters: np.ndarray,
    count: int,
    scores: np.ndarray,
    X: np.ndarray,
    next_rows: np.ndarray,
) -> None:
    """`scores[i] = intercepts[k] + slopes[k] @ tile` for the i-th of `clusters[:count]`, k.

    Memory would stand idle meanwhile, so `X[next_rows[:LANES]]` is fetched on the side.
    """
    last, line = count - 1, 64 // X.itemsize
    for i in range(0, count, 4):  # four clusters share each load of the tile
        a, b = clusters[i], clusters[min(i + 1, last)]
        c, d = clusters[min(i + 2, last)], clusters[min(i + 3, last)]
        sum_a, sum_b = spread(intercepts[a]), spread(intercepts[b])
        sum_c, sum_d = spread(intercepts[c]), spread(intercepts[d])
        for j in range(slopes.shape[1]):
            prefetch(X, next_rows[(i // 4 * line + (j & line - 1)) & LANES - 1], j)
            x = load(tile, j)
            sum_a += x * slopes[a, j]
            sum_b += x * slopes[b, j]
            sum_c += x * slopes[c, j]
            sum_d += x * slopes[d, j]
        store(scores, i, sum_a)
        store(scores, i + 1, sum_b)
        store(scores, i + 2, sum_c)
        store(scores, i + 3, sum_d)


@inner
def weighted_distances(
    tile: np.ndarray, factors: np.ndarray, offsets: np.ndarray, squares: np.ndarray
) -> None:
    """`squares[k]` = the sum over j of `(factors[k, j] * tile[j] - offsets[k, j]) ** 2`."""
    for a in range(0, len(factors), 2):
        b = min(a + 1, len(factors) - 1)
        sum_a = sum_b = spread(0)
        for j in range(factors.shape[1]):
            x = load(tile, j)
            term_a = x * factors[a, j] - offsets[a, j]
            term_b = x * factors[b, j] - offsets[b, j]
            sum_a += term_a * term_a
            sum_b += term_b * term_b
        store(squares, a, sum_a)
        store(squares, b, sum_b)


@inner
def two_smallest(scores: np.ndarray, count: int, found: np.ndarray) -> None:
    """Fill `found` with the position of the least of `scores[:count]`, it, and the runner-up."""
    position, best, second = spread(0), spread(np.inf), spread(np.inf)
    for i in range(count):
        score = load(scores, i)
        position = if_less(score, best, i, position)
        second = minimum(maximum(best, score), second)
        best = minimum(score, best)
    store(found, 0, position)
    store(found, 1, best)
    store(found, 2, second)
