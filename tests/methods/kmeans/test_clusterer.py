from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from centrolab.methods.diagnostics import Training
from centrolab.methods.kmeans import AdaptiveKMeans


def blobs(n_rows=600, n_features=5, centers=4, seed=0):
    return make_blobs(n_rows, n_features, centers=centers, random_state=seed)


def with_strays(seed):
    X, y = blobs(centers=5, n_features=8, seed=seed)
    X[:60] += 10 * X.std(axis=0) * np.random.default_rng(seed).standard_normal((60, 8))
    return X, y


@parametrize_with_checks([AdaptiveKMeans(3)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("n_rows", "n_features", "n_clusters", "centers"),
    [(150, 1, 3, 3), (999, 17, 5, 1), (5000, 40, 70, 30), (40_000, 3, 200, 9), (700, 260, 9, 4)],
)
@pytest.mark.parametrize("is_weighted", [False, True])
def test_alpha_one_is_scikit_learns_lloyd(n_rows, n_features, n_clusters, centers, is_weighted):
    X, _ = blobs(n_rows, n_features, centers)
    weights = np.random.default_rng(0).uniform(0.1, 3, n_rows) if is_weighted else None
    options = {"init": X[:n_clusters], "max_iter": 25, "tol": 0 if is_weighted else 1e-4}
    ours = AdaptiveKMeans(n_clusters, alpha=1, **options).fit(X, sample_weight=weights)
    theirs = KMeans(n_clusters, **options).fit(X, sample_weight=weights)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-9)
    np.testing.assert_allclose(ours.transform(X[:50]), theirs.transform(X[:50]), atol=1e-5)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert ours.score(X) == pytest.approx(theirs.score(X))
    assert ours.n_iter_ == theirs.n_iter_


def test_an_empty_cluster_restarts_as_in_scikit_learn():
    X, _ = blobs()
    start = np.vstack([X[:3], np.full((2, 5), [[900], [-900]])])
    ours, theirs = AdaptiveKMeans(5, alpha=1, init=start).fit(X), KMeans(5, init=start).fit(X)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)


@pytest.mark.parametrize(
    ("dtype", "offset", "scale"),
    [
        (np.float32, 0, 1),
        (np.float32, 1e5, 1),
        (np.float32, 0, 1e25),
        (np.float32, 0, 1e-25),
        (np.float64, 1e12, 1),
        (np.float64, 0, 1e100),
        (np.float64, 0, 1e-100),
    ],
)
@pytest.mark.parametrize("group_gap", [0, 1e4])
def test_labels_are_the_exact_nearest_centres(dtype, offset, scale, group_gap):
    X = np.random.default_rng(0).standard_normal((3000, 33))
    X[::2] += group_gap
    X = (X * scale + offset).astype(dtype)
    model = AdaptiveKMeans(64, max_iter=15, random_state=0).fit(X)
    assert model.cluster_centers_.dtype == dtype
    assert len(set(model.labels_)) > 32
    np.testing.assert_array_equal(model.labels_, cdist(X, model.cluster_centers_).argmin(axis=1))
    np.testing.assert_array_equal(model.labels_, model.predict(X))


def test_moving_the_data_moves_only_the_centres():
    X = np.round(blobs()[0] * 1024) / 1024
    near, far = (AdaptiveKMeans(6, init=X[:6] + d).fit(X + d) for d in (0, 2.0**30))
    np.testing.assert_array_equal(near.labels_, far.labels_)
    np.testing.assert_allclose(near.cluster_centers_, far.cluster_centers_ - 2.0**30, atol=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_stray_rows_capture_no_centre(seed):
    X, y = with_strays(seed)
    model = AdaptiveKMeans(5, random_state=seed).fit(X)
    assert adjusted_rand_score(y[60:], model.labels_[60:]) > 0.99
    assert model.outlier_weights_[:60].max() <= 0.1
    assert np.mean(model.outlier_weights_[60:] == 1) > 0.9


def test_a_small_far_group_gets_its_own_centre():
    X, _ = blobs(centers=3)
    X[:20] = 200 + np.random.default_rng(0).standard_normal((20, 5))
    labels = AdaptiveKMeans(4, random_state=0).fit_predict(X)
    assert set(labels[:20]).isdisjoint(labels[20:])


@pytest.mark.parametrize("change", [{"alpha": 0.7}, {"theta_multiplier": 1.2}, {"adjust_every": 1}])
def test_each_parameter_changes_the_fit(change):
    X = np.random.default_rng(0).standard_t(3, (800, 3))
    usual, changed = (AdaptiveKMeans(8, init=X[:8], **c).fit(X) for c in ({}, change))
    assert np.abs(usual.cluster_centers_ - changed.cluster_centers_).max() > 0.01


def test_the_thread_count_changes_nothing():
    X, _ = blobs(100_000, 12, 7)
    shared = AdaptiveKMeans(20, max_iter=25, random_state=0).fit(X)
    with threadpool_limits(1):
        alone = AdaptiveKMeans(20, max_iter=25, random_state=0).fit(X)
    np.testing.assert_array_equal(shared.cluster_centers_, alone.cluster_centers_)
    assert shared.inertia_ == alone.inertia_


def test_several_threads_can_predict_at_once():
    X, _ = blobs(100_000, 12, 7)
    model = AdaptiveKMeans(20, max_iter=3, random_state=0).fit(X)
    with ThreadPoolExecutor(6) as callers:
        for first, labels in enumerate(callers.map(lambda i: model.predict(X[i:]), range(12))):
            np.testing.assert_array_equal(labels, model.labels_[first:])


@pytest.mark.parametrize("init", ["robust", "k-means++", "random"])
def test_fewer_distinct_rows_than_clusters(init):
    X = np.repeat([[0.0, 1.0], [5.0, 1.0]], 10, axis=0)
    assert AdaptiveKMeans(4, init=init, random_state=0).fit(X).inertia_ == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0}, r"alpha must be in \(0, 1\], got 0"),
        ({"theta_multiplier": "2"}, "theta_multiplier .* got '2'"),
        ({"adjust_every": 2.5}, "adjust_every .* got 2.5"),
        ({"n_clusters": 601}, "n_samples=600"),
        ({"init": "best"}, "'robust', .* got 'best'"),
        ({"init": np.zeros((2, 5))}, r"\(8, 5\), got \(2, 5\)"),
        ({"init": np.full((8, 5), np.nan)}, "init contains NaN"),
    ],
)
def test_bad_parameters_are_quoted(options, message):
    with pytest.raises(ValueError, match=message):
        AdaptiveKMeans(**options).fit(blobs()[0])


def test_diagnostics_list_the_stray_rows():
    X, _ = with_strays(0)
    model = AdaptiveKMeans(5, theta_multiplier=3, random_state=0).fit(X)
    training = Training(X, None, list("abcdefgh"), list("VWXYZ"), np.arange(1, 601))
    centres, outliers = model.diagnostics(training)
    assert list(centres.data.index) == list("VWXYZ")
    assert "60 of 600" in outliers.note
    assert outliers.data.index.max() <= 60


def test_a_sentinel_value_does_not_end_the_fit_early():
    X, y = blobs(3000)
    X[0, 0] = 999_999
    model = AdaptiveKMeans(4, random_state=0).fit(X)
    for label in range(4):
        assert cdist([X[1:][y[1:] == label].mean(axis=0)], model.cluster_centers_).min() < 0.2
