import numpy as np
import pandas as pd

from centrolab.methods.kmeans.sampling import distinct_rows, thin_classes
from centrolab.methods.kmeans.validation import read_only


def test_distinct_rows_match_a_group_by():
    rng = np.random.default_rng(0)
    X, y = (
        rng.integers(-1, 2, (5000, 5)) * rng.choice([-1.0, 1.0], (5000, 5)),
        rng.integers(3, size=5000),
    )
    weights = rng.integers(3, size=5000).astype(float)
    rows, totals, places = distinct_rows(read_only(X), weights, y)
    expected = pd.Series(weights).groupby([*(X + 0.0).T, y]).transform("sum").to_numpy()
    has_weight = weights > 0
    np.testing.assert_array_equal(totals[places[has_weight]], expected[has_weight])
    np.testing.assert_array_equal(X[rows][places[has_weight]], X[has_weight])
    assert np.all(places[~has_weight] == len(X))


def test_thinning_keeps_small_classes_and_every_class_total():
    y = np.random.default_rng(0).permutation(np.repeat([0, 2, 3], [9000, 990, 10]))
    kept, weights = thin_classes(y, np.ones(len(y)), 1000)
    assert len(kept) < 1250
    assert np.sum(y[kept] == 3) == 10
    np.testing.assert_allclose(np.bincount(y[kept], weights), np.bincount(y))
