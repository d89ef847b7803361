import numba
import numpy as np
import pytest

from centrolab.methods.kmeans.tiles import gather
from centrolab.methods.kmeans.vectors import LANES, SQUARE, exp2, load, store, total


@numba.njit
def powers_and_their_sum(tile):
    store(tile, 0, exp2(load(tile, 0)))
    return total(load(tile, 0))


@numba.njit
def gather_from_python(X, rows, origin, tile):
    gather(X, rows, 0, origin, tile)


def test_exp2_and_total_match_numpy():
    exponents = np.linspace(-59, 0, LANES, dtype=np.float32)
    tile = exponents[None].copy()
    assert powers_and_their_sum(tile) == pytest.approx(np.exp2(exponents).sum())
    np.testing.assert_allclose(tile[0], np.exp2(exponents), rtol=1e-6)


@pytest.mark.parametrize("n_features", [1, 15, 16, 17, 50])
def test_gather_transposes_the_chosen_rows(n_features):
    rng = np.random.default_rng(0)
    X, rows = rng.standard_normal((90, n_features)), rng.integers(90, size=LANES)
    tile = np.empty((n_features + SQUARE, LANES), np.float32)
    gather_from_python(X, rows, X[0], tile)
    np.testing.assert_array_equal(tile[:n_features], (X[rows] - X[0]).T.astype(np.float32))
