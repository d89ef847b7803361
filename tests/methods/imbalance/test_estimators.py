"""What the estimators for imbalanced classes have in common."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from centrolab.methods.credit import CreditRiskClassifier
from centrolab.methods.diagnostics import Training
from centrolab.methods.imbalance import HARClassifier, MBPGGEClassifier, MOSSSelector

CLASSIFIERS = [
    HARClassifier(n_members=4, random_state=0),
    MBPGGEClassifier(8, max_iter=50, random_state=0),
    CreditRiskClassifier(15, random_state=0),
    CreditRiskClassifier(15, oversample="smote", select_features=True, random_state=0),
]
each_classifier = pytest.mark.parametrize("model", CLASSIFIERS, ids=lambda m: type(m).__name__)


@parametrize_with_checks([*CLASSIFIERS, MOSSSelector(), MOSSSelector(smote=False)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def table(sizes=(60, 30, 5, 2, 1)):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = pd.DataFrame(
        {
            "a:b": y + rng.normal(0, 0.1, len(y)),
            "kind": pd.Categorical(np.array(list("vwxyz"))[y]),
            "größe": pd.Categorical(rng.choice(["s", "m", "l"], len(y))),
            "constant": 1.0,
        }
    )
    return X, y


@each_classifier
@pytest.mark.parametrize("columns", [["a:b", "kind", "größe", "constant"], ["kind", "größe"]])
def test_tiny_classes_and_categories(model, columns):
    X, y = table()
    model = clone(model).fit(X[columns], y)
    probabilities = model.predict_proba(X[columns])
    assert probabilities.shape == (98, 5)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert model.score(X[columns][:90], y[:90]) == 1

    training = Training(X[columns], y, columns, list("ABCDE"), np.arange(1, 99))
    assert all(len(exhibit.data) for exhibit in model.diagnostics(training))


@each_classifier
@pytest.mark.parametrize("sizes", [(1, 1), (2, 1), (30, 1), (20, 20)])
def test_a_table_with_nothing_to_learn_gives_probabilities(model, sizes):
    y = np.repeat([0, 1], sizes)
    X = np.ones((len(y), 2))
    np.testing.assert_allclose(clone(model).fit(X, y).predict_proba(X).sum(axis=1), 1)


@each_classifier
def test_saved_model_predicts_the_same_even_for_unseen_categories(model):
    X, y = table()
    model = clone(model).fit(X, y)
    saved = skops.io.dumps(model)
    loaded = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    new = X.assign(größe=["xl", None] * 49)
    np.testing.assert_array_equal(loaded.predict_proba(new), model.predict_proba(new))


@each_classifier
def test_thread_count_is_irrelevant_and_the_input_is_unchanged(model):
    X, y = table()
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(clone(model).fit(X, y).predict_proba(X))
    np.testing.assert_allclose(*results, atol=1e-9)
    pd.testing.assert_frame_equal(X, table()[0])


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (HARClassifier("svn"), "not 'svn'"),
        (HARClassifier(n_members=0), "n_members == 0"),
        (HARClassifier(moss="no"), "moss must be"),
        (MBPGGEClassifier(balance=2), "balance == 2"),
        (MOSSSelector(l1_ratio=0), "l1_ratio == 0"),
        (CreditRiskClassifier(oversample="adasyn"), "not 'adasyn'"),
        (CreditRiskClassifier(costs=[[0, 1], [5, 0]]), "5 x 5"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(*table())
