import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from centrolab.methods import threads
from centrolab.methods.fuzzy import FuzzyCMeans
from centrolab.methods.fuzzy.cmeans import priority_sample


@parametrize_with_checks([FuzzyCMeans()])
def test_estimator_checks(estimator, check):
    check(estimator)


def textbook_memberships(X, centres, m):
    distances = cdist(X, centres)
    return 1 / ((distances[:, :, None] / distances[:, None, :]) ** (2 / (m - 1))).sum(axis=2)


@pytest.mark.filterwarnings("ignore:Some of the")
@pytest.mark.parametrize("m", [1.07, 1.2, 1.5, 1.7, 2, 3.5])
@pytest.mark.parametrize(("rows", "columns", "k"), [(5, 1, 2), (65, 3, 3), (5000, 22, 7)])
def test_follows_the_textbook_iteration(rows, columns, k, m):
    rng = np.random.default_rng(rows)
    X, weights = rng.normal(size=(rows, columns)), rng.random(rows)
    centres = rng.normal(size=(k, columns))
    model = FuzzyCMeans(k, m=m, init=centres, max_iter=5, tol=0).fit(X, sample_weight=weights)
    for _ in range(5):
        pulls = textbook_memberships(X, centres, m) ** m * weights[:, None]
        objective = (pulls * cdist(X, centres, "sqeuclidean")).sum()
        centres = pulls.T @ X / pulls.sum(axis=0)[:, None]
    np.testing.assert_allclose(model.cluster_centers_, centres, atol=1e-9)
    expected = textbook_memberships(X, centres, m)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-8)
    assert model.objective_ == pytest.approx(objective)
    assert model.partition_coefficient_ == pytest.approx(
        np.average((expected**2).sum(axis=1), weights=weights)
    )


@pytest.mark.parametrize("m", [1.001, 1.3, 2, 4])
def test_a_row_on_a_centre_belongs_to_it_alone(m):
    X = np.repeat([[0.0, 0], [3, 0], [0, 5]], 4, axis=0)
    model = FuzzyCMeans(m=m, random_state=0).fit(X)
    np.testing.assert_allclose(model.cluster_centers_, X[::4], atol=1e-12)
    np.testing.assert_allclose(model.predict_proba(model.cluster_centers_), np.eye(3), atol=1e-12)
    np.testing.assert_allclose(model.predict_proba([[1e200, 0]]), 1 / 3)


def test_the_default_keeps_centres_apart_where_the_usual_fuzzifier_merges_them():
    X, digits = load_digits(return_X_y=True)
    with pytest.warns(ConvergenceWarning, match="centres coincide with m=2"):
        FuzzyCMeans(10, m=2, random_state=0).fit(X)
    model = FuzzyCMeans(10, random_state=0).fit(X)
    assert model.m_ < 2
    assert adjusted_rand_score(digits, model.labels_) > 0.55
    assert FuzzyCMeans(random_state=0).fit(load_iris().data).m_ == 2


def test_the_default_gives_distinct_profiles_on_all_brfss_columns(shared_data):
    table = pd.read_csv(
        shared_data / "brfss2015/diabetes_binary_health_indicators_BRFSS2015.csv.gz"
    )
    model = FuzzyCMeans(random_state=0).fit(scale(table.iloc[:, 1:]))
    assert pdist(model.cluster_centers_).min() > 1
    assert model.partition_coefficient_ > 0.5


def test_cluster_numbers_ignore_seed_row_order_offset_and_unit():
    X = make_blobs(6000, centers=[[0, 5], [5, 0], [0, 0], [5, 5]], random_state=0)[0]
    labels = FuzzyCMeans(4, random_state=0).fit_predict(X)
    for seed, table in enumerate([X[::-1], X + 1e9, X * 1e-30, X * 1e30], start=1):
        assert (
            FuzzyCMeans(4, random_state=seed).fit(table).labels_[:: -1 if seed == 1 else 1]
            == labels
        ).mean() > 0.999


def test_the_thread_count_changes_nothing(monkeypatch):
    X = make_blobs(30_000, 20, random_state=0)[0]
    centres = []
    for count in (1, 3):
        monkeypatch.setattr(threads, "allowed_threads", lambda count=count: count)
        centres.append(FuzzyCMeans(random_state=0).fit(X).cluster_centers_)
    np.testing.assert_array_equal(*centres)


def test_a_centre_that_loses_every_row_stays_put():
    model = FuzzyCMeans(2, m=1.001, init=[[0.0], [1e6]]).fit([[0], [1], [2]])
    np.testing.assert_allclose(model.cluster_centers_, [[1], [1e6]])


def test_a_sample_keeps_heavy_rows_and_the_total_weight():
    weights = np.ones(20_000)
    weights[-7] = 5000
    rows, totals = priority_sample(np.arange(20_000), weights, 2000)
    assert len(rows) == 2000
    assert totals[rows == 19_993] == 5000
    assert totals.sum() == pytest.approx(weights.sum(), rel=0.01)


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({"m": 1}, np.eye(4), "above 1, got 1"),
        ({"init": "random"}, np.eye(4), "got 'random'"),
        ({"init": np.eye(2)}, np.eye(4), r"shape \(3, 4\), got \(2, 2\)"),
        ({}, np.ones((9, 2)), "X has 1 among its n_samples=9"),
        ({}, np.eye(4) * 1e200, "rescale X"),
    ],
)
def test_bad_input_is_named(settings, X, message):
    with pytest.raises(ValueError, match=message):
        FuzzyCMeans(**settings).fit(X)


def test_survives_skops():
    X = load_iris().data
    model = FuzzyCMeans(random_state=0).fit(X)
    trusted = ["centrolab.methods.fuzzy.cmeans.FuzzyCMeans"]
    loaded = skops.io.loads(skops.io.dumps(model), trusted=trusted)
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
