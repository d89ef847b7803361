"""The Gabriel graph: p and q are joined if no row lies inside the ball that has pq as diameter."""

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.imbalance.neighbours import nearest

ON_SPHERE = 1 - 1e-6  # rounding must not move a row from the ball's surface to its inside


def gabriel_neighbours(
    points: np.ndarray, rows: np.ndarray, n_candidates: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `n_candidates` nearest rows of each of `rows`, and which of them it is joined to.

    Whatever separates p from q is nearer to p than q is, so every answer is exact. Only edges to
    rows beyond the candidates are missed.
    """
    candidates = nearest(points, rows, n_candidates)
    return candidates, _joined(np.ascontiguousarray(points, dtype=np.float32), rows, candidates)


@compiled
def _joined(points: np.ndarray, rows: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    joined = np.ones(candidates.shape, dtype=np.bool_)
    from_p = np.empty(candidates.shape[1])
    for i, p in enumerate(rows):
        for j, q in enumerate(candidates[i]):
            from_p[j] = _squared_distance(points, p, q)
            for nearer in range(j):
                detour = from_p[nearer] + _squared_distance(points, q, candidates[i, nearer])
                if detour < ON_SPHERE * from_p[j]:
                    joined[i, j] = False
                    break
    return joined


@compiled(fastmath={"reassoc"})
def _squared_distance(points: np.ndarray, first: int, second: int) -> float:
    total = 0.0
    for column in range(points.shape[1]):
        total += (np.float64(points[first, column]) - points[second, column]) ** 2
    return total
