import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from centrolab.methods.diagnostics import Training
from centrolab.methods.ecg import SubtypeClusterer


@parametrize_with_checks([SubtypeClusterer(max_clusters=6)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 7])
def test_the_elbow_finds_planted_clusters_in_any_units(count):
    X, truth = make_blobs(400, n_features=12, centers=count, random_state=count)
    model = SubtypeClusterer(random_state=0).fit(X * np.logspace(-4, 4, 12))
    assert model.n_clusters_ == count and adjusted_rand_score(truth, model.labels_) > 0.99


def test_losses_agree_with_scikit_learn():
    X, _ = make_blobs(300, n_features=4, centers=3, random_state=0)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    losses = SubtypeClusterer(n_components=4, random_state=0).fit(X).losses_
    expected = [KMeans(count, n_init=5, random_state=0).fit(X).inertia_ for count in (1, 3)]
    np.testing.assert_allclose(losses[[0, 2]], expected, rtol=0.01)


def test_text_gaps_and_empty_columns_are_taken():
    X, truth = make_blobs(120, n_features=3, centers=2, random_state=1)
    X[::9, 0] = np.nan
    table = pd.DataFrame(X, columns=list("abc"))
    table = table.assign(kind=np.array(["x", "y"])[truth], empty=np.nan, constant=0.1)
    model = SubtypeClusterer(2, random_state=0).fit(table)
    assert adjusted_rand_score(truth, model.labels_) == 1
    saved = skops.io.dumps(model)
    loaded = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    np.testing.assert_array_equal(loaded.predict(table.assign(kind="unseen")), model.labels_)


@pytest.mark.parametrize("distinct", [1, 3])
def test_repeated_rows_give_one_cluster_each(distinct):
    X = np.tile(np.eye(3)[:distinct], (10, 1))
    assert SubtypeClusterer(random_state=0).fit(X).n_clusters_ == distinct


def test_raw_signals_are_divided_by_rhythm_and_drawn(graded_signals):
    X, y = graded_signals
    X = np.vstack([X, np.zeros(X.shape[1])])
    model = SubtypeClusterer(sampling_rate=250, random_state=0).fit(X)
    assert model.labels_[-1] == -1 and adjusted_rand_score(y, model.labels_[:-1]) == 1
    elbow, traces = model.diagnostics(Training(X, None, [], list("abc"), np.arange(len(X)) + 1))
    assert "elbow is at 3" in elbow.note
    assert [name[:9] for name in traces.data] == ["subtype a", "subtype b", "subtype c"]


def test_too_few_rows_are_refused():
    with pytest.raises(ValueError, match="needs 5 usable rows"):
        SubtypeClusterer(5).fit(np.eye(3))
