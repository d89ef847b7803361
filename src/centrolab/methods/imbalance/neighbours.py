"""Exact nearest neighbours, with ties broken alike on any number of threads.

Tables of categories or small integers are full of equal distances. Library searches settle them
by row order, which favours the first class of a sorted table, or by how the work was split.
"""

import numpy as np

from centrolab.methods.compiling import compiled

BLOCK = 256  # reference rows compared at a time; their coordinates stay in the first-level cache


def nearest(points: np.ndarray, rows: np.ndarray, k: int) -> np.ndarray:
    """For each of `rows`, the `k` nearest other rows (or all, if fewer), nearest first."""
    k = min(k, len(points) - 1)
    points = np.ascontiguousarray(points, dtype=np.float32)
    visiting_order = np.random.default_rng(0).permutation(len(points))
    found = np.zeros((len(rows), k), dtype=np.intp)
    if k:
        _search(points, np.ascontiguousarray(rows, dtype=np.intp), visiting_order, found)
    return found


@compiled
def _search(points: np.ndarray, rows: np.ndarray, order: np.ndarray, found: np.ndarray) -> None:
    n_points, width = points.shape
    best = np.full(found.shape, np.inf, dtype=np.float32)
    block = np.zeros((width, BLOCK), dtype=np.float32)
    distances = np.empty(BLOCK, dtype=np.float32)
    for start in range(0, n_points, BLOCK):
        size = min(BLOCK, n_points - start)
        for j in range(size):
            for column in range(width):
                block[column, j] = points[order[start + j], column]
        for i, row in enumerate(rows):
            _squared_distances(points[row], block, distances)
            worst = best[i, -1]
            n_closer = 0
            for j in range(BLOCK):
                n_closer += distances[j] < worst
            if n_closer == 0:
                continue
            for j in range(size):
                if distances[j] < worst and order[start + j] != row:
                    place = len(best[i]) - 1
                    while place and best[i, place - 1] > distances[j]:
                        best[i, place], found[i, place] = best[i, place - 1], found[i, place - 1]
                        place -= 1
                    best[i, place], found[i, place] = distances[j], order[start + j]
                    worst = best[i, -1]


@compiled(inline="always")
def _squared_distances(point: np.ndarray, block: np.ndarray, out: np.ndarray) -> None:
    for j in range(BLOCK):
        out[j] = 0
    whole = len(point) - len(point) % 4
    for c in range(0, whole, 4):  # four columns a pass spares loads and stores of `out`
        p0, p1, p2, p3 = point[c], point[c + 1], point[c + 2], point[c + 3]
        for j in range(BLOCK):
            d0, d1 = block[c, j] - p0, block[c + 1, j] - p1
            d2, d3 = block[c + 2, j] - p2, block[c + 3, j] - p3
            out[j] += (d0 * d0 + d1 * d1) + (d2 * d2 + d3 * d3)
    for c in range(whole, len(point)):
        p0 = point[c]
        for j in range(BLOCK):
            d0 = block[c, j] - p0
            out[j] += d0 * d0
