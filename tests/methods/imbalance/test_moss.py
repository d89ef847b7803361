import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from centrolab.methods.diagnostics import Training
from centrolab.methods.imbalance import HARClassifier, MOSSSelector, augmented_r_value
from centrolab.methods.imbalance.elastic_net import elastic_net_path


def test_path_matches_scikit_learn():
    X, y = load_wine(return_X_y=True)
    X = scale(X)
    path = list(elastic_net_path(X, y, 0.5, tolerance=1e-4))
    for penalty, weights in path[1:14:4]:
        oracle = LogisticRegression(
            C=1 / (penalty * len(y)), l1_ratio=0.5, solver="saga", tol=1e-7, max_iter=10_000
        ).fit(X, y)
        np.testing.assert_allclose(weights, oracle.coef_, atol=2e-3)


@pytest.mark.parametrize("smote", [True, False])
def test_keeps_the_candidate_of_least_overlap_on_real_rows(smote):
    X, y = load_wine(return_X_y=True)
    selector = MOSSSelector(smote, random_state=0).fit(X, y)
    values = [augmented_r_value(X[:, mask], y, standardise=True) for mask in selector.candidates_]
    np.testing.assert_allclose(selector.r_values_, values)
    assert augmented_r_value(selector.transform(X), y, standardise=True) == min(values)


def test_selects_whole_columns_of_a_frame_and_prefers_fewer():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [150, 40, 20])
    X = pd.DataFrame(
        {
            "noise": rng.normal(size=210),
            "kind": pd.Categorical(np.array(list("abc"))[y]),
            "coin": pd.Categorical(rng.choice(["heads", "tails"], 210)),
        }
    )
    selector = MOSSSelector(random_state=0).fit(X, y)
    pd.testing.assert_frame_equal(selector.transform(X), X[["kind"]])
    assert selector.get_feature_names_out().tolist() == ["kind"]
    (exhibit,) = selector.diagnostics(Training(X, y, list(X), list("abc"), np.arange(210)))
    assert "Dropped: noise, coin" in exhibit.note


@pytest.mark.parametrize("seed", range(3))
def test_drops_noise_added_to_new_thyroid(shared_data, seed):
    table = pd.read_csv(shared_data / "keel/new_thyroid.csv")
    y = table.pop("Class")
    X = np.c_[table, np.random.default_rng(seed).normal(size=(len(y), 50))]
    support = MOSSSelector(random_state=seed).fit(X, y).get_support()
    assert support[:5].any()
    assert support[5:].sum() <= 5
    assert HARClassifier("tree", random_state=seed).fit(X, y).support_[5:].sum() <= 5
