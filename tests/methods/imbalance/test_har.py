import numpy as np
import pytest
from sklearn.metrics import recall_score
from sklearn.neighbors import KNeighborsClassifier

from centrolab.methods.diagnostics import Training
from centrolab.methods.imbalance import HARClassifier, MBPGGEClassifier
from centrolab.methods.imbalance.contribution import ContributionSampler
from centrolab.methods.imbalance.learners import NAMES
from centrolab.methods.imbalance.smote import Smote
from centrolab.methods.imbalance.svm import SUPPORT_MARGIN, MarginSVM


def blobs(sizes=(400, 40, 20), gap=2.0, seed=0):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(y), 2)) + gap * y[:, None], y


def with_intruder():
    """Row 0, of the majority, sits in the middle of a minority class."""
    X, y = blobs(gap=6)
    X[0] = X[y == 1].mean(axis=0)
    return X, y


@pytest.mark.parametrize("sizes", [(200, 30), (100, 30, 40, 5)])
def test_margins_match_scikit_learn(sizes):
    X, y = blobs(sizes)
    svm = MarginSVM(class_weight="balanced").fit(X, y)
    margins = svm.margins(X)
    values = svm.svc_.set_params(decision_function_shape="ovo").decision_function(X)
    expected = -values if len(sizes) == 2 else values[:, : len(sizes) - 1].min(axis=1)
    np.testing.assert_allclose(margins[:, 0], expected, atol=1e-9)
    support = np.flatnonzero(margins[np.arange(len(y)), y] <= SUPPORT_MARGIN)
    assert set(svm.svc_.support_) <= set(support)
    assert len(support) < 1.25 * len(svm.svc_.support_)


def test_majority_support_vectors_always_stay_and_only_minority_ones_are_seeds():
    X, y = blobs()
    is_support = np.arange(len(y)) % 4 == 0
    table = Smote(X, np.zeros(2, dtype=bool), y)
    sampler = ContributionSampler(
        table, np.where(is_support, 0.5, 2), 999, np.random.RandomState(0)
    )
    first, second = (set(sampler.real_rows(undersample=True)) for _ in range(2))
    assert first != second
    assert set(np.flatnonzero(is_support | (y > 0))) <= first & second
    seeds = sampler.seeds()
    assert is_support[seeds].all()
    assert np.bincount(y[seeds]).tolist() == [0, 153 - 40, 153 - 20]

    member = KNeighborsClassifier(1).fit(table.points, np.where(np.arange(460) == 400, 0, y))
    sampler.boost(member)
    assert sampler.weights[400] == pytest.approx(np.e * sampler.weights[404])


@pytest.mark.parametrize(
    ("stage", "count", "on", "off"),
    [
        ("remove_noise", "removed as noise", [1, 0, 0], [0, 0, 0]),
        ("undersample", "real rows per member", [153, 40, 20], [399, 40, 20]),
        ("smoteboost", "synthetic rows per member", [0, 113, 133], [0, 0, 0]),
    ],
)
def test_each_stage_can_be_switched_off(stage, count, on, off):
    for value, expected in [(True, on), (False, off)]:
        model = HARClassifier("tree", n_members=2, moss=False, random_state=0, **{stage: value})
        assert model.fit(*with_intruder()).stage_counts_[count].tolist() == expected


def test_a_column_that_moss_drops_is_rescued_if_trees_need_it():
    X, y = blobs((400, 40), gap=8)
    X = np.c_[X[:, 0], np.random.default_rng(1).normal(size=(440, 3))]
    X[:3, 1], y[:3] = 50, 2  # three rows never fill a neighbourhood, so overlap cannot see them
    X[3:9, 1] = [-900, -800, -700, -600, -500, -400]
    model = HARClassifier("tree", n_members=1, random_state=0)
    assert model.fit(X, y).support_[:2].all()
    model.set_params(rescue_columns=False).fit(X, y)
    assert model.support_.tolist() == [True, False, False, False]


@pytest.mark.parametrize("learner", [*NAMES, KNeighborsClassifier()], ids=str)
def test_every_learner_finds_the_small_classes(learner):
    model = HARClassifier(learner, n_members=4, random_state=0).fit(*blobs())
    X, y = blobs((300, 300, 300), seed=1)
    assert recall_score(y, model.predict(X), average=None).min() > 0.6


def test_minority_bias_trades_majority_predictions_away():
    X, y = blobs(gap=1)
    counts = [
        np.sum(HARClassifier("logistic", minority_bias=b, random_state=0).fit(X, y).predict(X) == 0)
        for b in (-0.5, 0, 0.5)
    ]
    assert counts[0] > counts[1] > counts[2]


def test_max_class_rows_bounds_each_member():
    counts = HARClassifier("tree", max_class_rows=30).fit(*blobs(gap=0.5)).stage_counts_
    assert (counts["real rows per member"] + counts["synthetic rows per member"]).max() == 30


def test_editing_removes_only_outvoted_majority_rows():
    X, y = with_intruder()
    X[-1] = 0  # a minority row amid the majority stays
    assert MBPGGEClassifier(random_state=0).fit(X, y).removed_rows_.tolist() == [0]
    assert MBPGGEClassifier(edit=False).fit(X, y).removed_rows_.size == 0


def test_balanced_costs_raise_minority_recall():
    X, y = blobs((300, 300), gap=1, seed=1)
    plain, balanced = (
        MBPGGEClassifier(4, balance=balance, random_state=0).fit(*blobs((400, 30), gap=1))
        for balance in (0, 1)
    )
    assert recall_score(y, balanced.predict(X)) > recall_score(y, plain.predict(X)) + 0.2


@pytest.mark.parametrize("model", [HARClassifier("tree"), MBPGGEClassifier()])
def test_diagnostics_show_overlap_falling(model):
    X, y = blobs((300, 120), gap=1.5)
    model.set_params(random_state=0).fit(X, y)
    values = model.diagnostics(Training(X, y, ["u", "v"], ["a", "b"], np.arange(420)))[0].data
    assert values.loc["augmented", "after"] < values.loc["augmented", "before"]
