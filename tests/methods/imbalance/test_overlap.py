import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from centrolab.methods.imbalance import augmented_r_value, overlap, row_types
from centrolab.methods.imbalance.gabriel import gabriel_neighbours
from centrolab.methods.imbalance.neighbours import nearest
from centrolab.methods.imbalance.overlap import augment, overlap_exhibits


def blobs(sizes=(300, 90, 30), width=5):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(0).normal(size=(len(y), width)) + y[:, None] * 0.7, y


@pytest.mark.parametrize(("rows", "width", "k"), [(3, 1, 7), (256, 4, 5), (700, 11, 7)])
def test_neighbours_match_scikit_learn(rows, width, k):
    points = np.random.default_rng(0).normal(size=(rows, width))
    expected = NearestNeighbors(n_neighbors=min(k, rows - 1)).fit(points).kneighbors()[1]
    np.testing.assert_array_equal(nearest(points, np.arange(rows), k), expected)


def test_ties_do_not_favour_the_first_class_of_a_sorted_table():
    found = nearest(np.zeros((1000, 2)), np.array([0]), 200)
    assert 0 not in found
    assert 0.4 < np.mean(found < 500) < 0.6


def test_worked_example():
    assert augment(np.array([0.1, 0.2, 0.5]), np.array([60, 30, 10])) == pytest.approx(0.37)
    assert augment(np.array([0.5, 0.1, 0.2]), np.array([10, 60, 30])) == pytest.approx(0.37)


def test_classes_of_one_size_can_swap_labels():
    sizes = np.array([80, 10, 10])
    assert augment(np.array([0, 0.2, 0.9]), sizes) == augment(np.array([0, 0.9, 0.2]), sizes)


def test_r_value_and_row_types_match_their_definitions():
    X, y = blobs()
    others = y[NearestNeighbors(n_neighbors=7).fit(X).kneighbors()[1]] != y[:, None]
    shares = [(others[y == label].sum(axis=1) > 3).mean() for label in range(3)]
    assert augmented_r_value(X, y) == pytest.approx(np.dot(shares, [30, 90, 300]) / 420)
    names = np.array(["outlier", "rare", "borderline", "borderline", "safe", "safe"])
    np.testing.assert_array_equal(row_types(X, y), names[(~others[:, :5]).sum(axis=1)])


def test_units_do_not_matter_when_standardised():
    X, y = blobs()
    stretched = X * [1, 1000, 1, 1, 0.01] + 1e9
    assert augmented_r_value(stretched, y, standardise=True) == pytest.approx(
        augmented_r_value(X, y, standardise=True), abs=0.01
    )


def test_theta_must_be_below_k():
    with pytest.raises(ValueError, match="theta == 3"):
        augmented_r_value(*blobs(), k=3)


def test_exhibits_of_a_mixed_table_with_a_lone_row_and_an_absent_class():
    y = np.repeat([0, 1, 3], [40, 20, 1])
    X = pd.DataFrame({"x": y * 1.0, "kind": pd.Categorical(y.astype(str))})
    table = overlap_exhibits(X, y, ["a", "b", "absent", "lone"])[0].data
    assert table["rows"].to_dict() == {"a": 40, "b": 20, "lone": 1}
    assert table["overlap (R-value)"].tolist() == [0, 0, 1]
    assert table["safe"].tolist() == [1, 1, 0]


def test_a_sample_estimates_the_whole(monkeypatch):
    X, y = blobs((4000, 600, 20))
    exact = overlap_exhibits(X, y, list("abc"))[0]
    monkeypatch.setattr(overlap, "SEARCH_BUDGET", X.size * 700)
    sampled = overlap_exhibits(X, y, list("abc"))[0]
    assert "Estimated from 700 rows" in sampled.note
    np.testing.assert_allclose(sampled.data, exact.data, atol=0.06)


@pytest.mark.parametrize("width", [1, 2, 6])
@pytest.mark.parametrize("on_grid", [False, True])
@pytest.mark.parametrize("n_candidates", [10, 79])
def test_gabriel_graph_matches_brute_force(width, on_grid, n_candidates):
    points = np.random.default_rng(width).normal(size=(80, width)).astype(np.float32)
    points = (points * 2).round() if on_grid else points  # duplicates and right angles
    d = cdist(points, points, "sqeuclidean")
    expected = (d[:, :, None] <= d[:, None, :] + d[None, :, :]).all(axis=2)
    candidates, joined = gabriel_neighbours(points, np.arange(80), n_candidates)
    assert candidates.shape == (80, n_candidates)
    np.testing.assert_array_equal(joined, np.take_along_axis(expected, candidates, axis=1))
