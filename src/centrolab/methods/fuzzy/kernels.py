"""The arithmetic of fuzzy c-means.

Every inner loop runs along the rows of a tile, so it fills the vector lanes however few the
features and clusters are.
"""

import math
from typing import NamedTuple

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.fuzzy.lanes import LINE, TILE, add_pulled_rows, aligned, squared_distances
from centrolab.methods.threads import map_blocks

_VECTORISED = {"contract", "reassoc", "nsz", "nnan"}
# Squared distances are held in this range, so that their ratios are numbers: a row on a centre
# belongs to it alone, and a row at an overflowing distance to all clusters alike.
_NEAREST, _FARTHEST = 1e-300, 1e300
_ATANH_SERIES = tuple(2 / n for n in range(13, 0, -2))
_EXP_SERIES = tuple(1 / math.factorial(n) for n in range(9, -1, -1))


class Tiles(NamedTuple):
    """Weighted rows laid out for `update_centres`. The last tile is padded with weight 0."""

    values: np.ndarray  # tile, feature, row
    weights: np.ndarray  # tile, row


def make_tiles(X: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> Tiles:
    padding = (0, -len(rows) % TILE)
    n_tiles = -(-len(rows) // TILE)
    # NumPy allocates, since it asks the system for large pages and numba does not.
    values = aligned(np.empty(n_tiles * X.shape[1] * TILE + LINE)).reshape(n_tiles, -1, TILE)
    map_blocks(_gather, n_tiles, 8 * values[0].size, X, np.pad(rows, padding, mode="edge"), values)
    return Tiles(values, np.pad(weights, padding).reshape(-1, TILE))


def update_centres(tiles: Tiles, centres: np.ndarray, m: float) -> tuple[np.ndarray, float]:
    """One iteration: the next centres, and the objective at the given ones."""
    cost = TILE * len(centres) * (centres.shape[1] + 8)
    blocks = map_blocks(_accumulate, len(tiles.values), cost, *tiles, centres, m)
    sums, totals, objective = (sum(parts[1:], parts[0]) for parts in zip(*blocks, strict=True))
    # With m near 1 a far centre can lose every row; it then stays where it is.
    sums, totals = sums.reshape(centres.shape), totals[:, np.newaxis]
    return np.divide(sums, totals, out=centres.copy(), where=totals > 0), objective


def memberships(X: np.ndarray, centres: np.ndarray, m: float) -> np.ndarray:
    out = np.empty((len(X), len(centres)))
    map_blocks(_write_memberships, len(X), len(centres) * (X.shape[1] + 8), X, centres, m, out)
    return out


@compiled
def _gather(start: int, stop: int, X: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    for t in range(start, stop):
        for i in range(TILE):
            row = rows[t * TILE + i]
            for j in range(X.shape[1]):
                values[t, j, i] = X[row, j]


@compiled(fastmath={"contract", "nnan"}, inline="always")
def _power(base: float, exponent: float) -> float:
    """`base ** exponent` for a result of at most 1, to 10 digits; 0 below 2 ** -400.

    The C library's `pow` handles one number at a time, and would take most of an iteration.
    """
    bits = np.float64(base).view(np.int64)
    twos = (bits - 0x3FE6A09E667F3BCD) >> 52  # leaves a mantissa between sqrt(1/2) and sqrt(2)
    mantissa = np.int64(bits - (twos << 52)).view(np.float64)
    z = (mantissa - 1) / (mantissa + 1)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (z * z) + coefficient
    log2 = exponent * (np.int32(twos) + z * series * (1 / math.log(2)))
    whole = np.floor(max(log2, -400.0) + 0.5)
    rest = (log2 - whole) * math.log(2)
    series = 0.0
    for coefficient in _EXP_SERIES:
        series = series * rest + coefficient
    scale = np.int64((np.int64(np.int32(whole)) + 1023) << 52).view(np.float64)
    return series * scale if log2 > -400 else 0.0


@compiled(no_cpython_wrapper=True)
def _scratch(n_rows: int, width: int) -> np.ndarray:
    return aligned(np.zeros(n_rows * width + LINE)).reshape(n_rows, width)


@compiled(fastmath=_VECTORISED, no_cpython_wrapper=True)
def _affinities(
    tiles: np.ndarray,
    t: int,
    centres: np.ndarray,
    m: float,
    closeness: np.ndarray,
    affinity: np.ndarray,
    nearest: np.ndarray,
    total: np.ndarray,
) -> None:
    """Fill the last four arguments for tile `t`; a membership is `affinity / total`.

    `nearest` is a row's least squared distance, `closeness` that over each squared distance, and
    `affinity` is closeness to the power 1 / (m - 1).
    """
    for i in range(TILE):
        nearest[i], total[i] = _FARTHEST, 0.0
    for k in range(len(centres)):
        squared_distances(tiles, t, centres, k, closeness)  # type: ignore[call-arg]
        for i in range(TILE):
            closeness[k, i] = min(closeness[k, i] + _NEAREST, _FARTHEST)
            nearest[i] = min(nearest[i], closeness[k, i])
    exponent = 1 / (m - 1)
    factors = int(min(exponent, 10) + 0.5)
    is_product = abs(exponent - factors) < 1e-12 * factors  # as for m = 2, 1.5, 1.25, 1.2 and 1.1
    for k in range(len(centres)):
        for i in range(TILE):
            closeness[k, i] = affinity[k, i] = nearest[i] / closeness[k, i]
        if is_product:
            for _ in range(factors - 1):
                for i in range(TILE):
                    affinity[k, i] *= closeness[k, i]
        else:
            for i in range(TILE):
                affinity[k, i] = _power(affinity[k, i], exponent)
        for i in range(TILE):
            total[i] += affinity[k, i]


@compiled(fastmath=_VECTORISED)
def _accumulate(
    start: int, stop: int, tiles: np.ndarray, weights: np.ndarray, centres: np.ndarray, m: float
) -> tuple[np.ndarray, np.ndarray, float]:
    n_clusters, n_features = centres.shape
    closeness, affinity = _scratch(n_clusters, TILE), _scratch(n_clusters, TILE)
    sums, totals = _scratch(n_clusters * n_features, LINE), _scratch(n_clusters, TILE)
    per_row = _scratch(4, TILE)
    nearest, total, factor, objective = per_row[0], per_row[1], per_row[2], per_row[3]
    for t in range(start, stop):
        _affinities(tiles, t, centres, m, closeness, affinity, nearest, total)
        # membership ** m = affinity * closeness * total ** -m: one more power per row, not per
        # cluster. The row's share of the objective reduces to nearest * total ** (1 - m).
        if m == 2:
            for i in range(TILE):
                factor[i] = weights[t, i] / (total[i] * total[i])
        else:
            for i in range(TILE):
                factor[i] = weights[t, i] * _power(total[i], -m)
        for i in range(TILE):
            objective[i] += factor[i] * total[i] * nearest[i]
        for k in range(n_clusters):
            for i in range(TILE):
                affinity[k, i] *= closeness[k, i] * factor[i]
                totals[k, i] += affinity[k, i]
            add_pulled_rows(tiles, t, affinity, k, sums)  # type: ignore[call-arg]
    return _row_sums(sums), _row_sums(totals), _row_sums(per_row)[3]


@compiled(fastmath=_VECTORISED)
def _row_sums(matrix: np.ndarray) -> np.ndarray:
    sums = np.zeros(len(matrix))
    for row in range(len(matrix)):
        for value in matrix[row]:
            sums[row] += value
    return sums


@compiled(fastmath=_VECTORISED)
def _write_memberships(
    start: int, stop: int, X: np.ndarray, centres: np.ndarray, m: float, out: np.ndarray
) -> None:
    n_clusters, n_features = centres.shape
    tile, per_row = _scratch(n_features, TILE), _scratch(2, TILE)
    closeness, affinity = _scratch(n_clusters, TILE), _scratch(n_clusters, TILE)
    nearest, total = per_row[0], per_row[1]
    for first in range(start, stop, TILE):
        count = min(TILE, stop - first)
        for i in range(count):
            for j in range(n_features):
                tile[j, i] = X[first + i, j]
        _affinities(tile, 0, centres, m, closeness, affinity, nearest, total)
        for k in range(n_clusters):
            for i in range(count):
                out[first + i, k] = affinity[k, i] / total[i]
