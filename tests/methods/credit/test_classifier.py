import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from centrolab.methods.credit import CreditRiskClassifier
from centrolab.methods.credit.bags import draw_bag
from centrolab.methods.credit.calibration import VOTE_FLOOR, calibrate, fit_calibration
from centrolab.methods.credit.trees import mean_shares
from centrolab.methods.imbalance.smote import Smote
from centrolab.methods.mixed import read_labelled


def applicants(rows=600, seed=0, classes=2):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "debt": rng.normal(size=rows),
            "job": pd.Categorical(rng.choice(["none", "clerk", "owner"], rows)),
            "noise": rng.normal(size=rows),
            "colour": pd.Categorical(rng.choice(list("rgby"), rows)),
        }
    )
    risk = 1.5 * X.debt + 2 * (X.job == "none") + rng.logistic(size=rows)
    return X, np.digitize(risk, [2.5, 4][: classes - 1])


@pytest.mark.parametrize(("oversample", "classes"), [("copy", 2), ("smote", 3), ("none", 2)])
def test_importance_and_votes_match_a_plain_loop(oversample, classes):
    X, y = applicants(300, classes=classes)
    model = CreditRiskClassifier(12, oversample=oversample, random_state=0).fit(X, y)
    matrix, is_categorical, _ = read_labelled(X, y)
    table = Smote(matrix, is_categorical, y, compress=True)
    changes, votes = [], []
    for tree, rows, donors in model.grow(table, np.arange(300), np.random.RandomState(0)):
        votes.append(tree.predict_proba(table.points))
        before = tree.score(table.points[rows], y[rows])
        for column in range(4):
            shuffled = matrix[rows]
            shuffled[:, column] = matrix[donors, column]
            changes.append(before - tree.score(table.encoder.transform(shuffled), y[rows]))
    changes = np.reshape(changes, (12, 4))
    np.testing.assert_allclose(model.signed_importances_, changes.mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(model.absolute_importances_, abs(changes).mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(mean_shares(table.points, *model.nodes_), np.mean(votes, 0), 1e-6)


@pytest.mark.parametrize("oversample", ["copy", "smote"])
def test_a_bag_is_balanced_and_holds_no_trace_of_its_out_of_bag_rows(oversample):
    y = np.repeat([0, 1], [45, 15])
    # Each row has a coordinate of its own, in which it shows in every row made from it.
    matrix = np.eye(60) * 0.7 - np.roll(np.eye(60), 1, axis=0) * 0.01
    table = Smote(matrix, np.zeros(60, dtype=bool), y)
    groups = np.arange(60) // 3
    bag = draw_bag(table, groups, oversample, 1000, np.random.RandomState(0))
    assert len(set(np.bincount(bag.y, bag.copies))) == 1
    assert bag.is_out[y == 1].any()
    assert bag.points[:, bag.is_out].max() <= table.encoder.transform(np.zeros((1, 60))).max()
    assert not set(groups[bag.is_out]) & set(groups[~bag.is_out])


@pytest.mark.parametrize("oversample", ["copy", "smote"])
def test_random_labels_give_no_importance_and_the_base_rate(oversample):
    X, y = applicants()
    y = np.random.default_rng(1).permutation(y)
    model = CreditRiskClassifier(80, oversample=oversample, random_state=0).fit(X, y)
    assert np.abs(model.signed_importances_).max() < 0.015
    assert np.abs(model.predict_proba(X)[:, 1] - y.mean()).max() < 0.2


def test_groups_keep_repeated_rows_out_of_the_calibration():
    X, y = applicants(150)
    groups = np.tile(np.arange(150), 4)
    X, y = X.iloc[groups], np.random.default_rng(1).permutation(y)[groups]
    model = CreditRiskClassifier(60, random_state=0)
    assert model.fit(X, y).calibration_[0] > 2
    assert model.fit(X, y, groups=groups).calibration_[0] < 0.5


def test_probabilities_are_calibrated_on_new_rows_and_costs_set_the_decision():
    model = CreditRiskClassifier(100, costs=[[0, 1], [5, 0]], random_state=0).fit(*applicants(1500))
    X, y = applicants(6000, seed=1)
    risk = model.predict_proba(X)[:, 1]
    assert roc_auc_score(y, risk) > 0.8
    for band in np.array_split(np.argsort(risk), 4):
        assert risk[band].mean() == pytest.approx(y[band].mean(), abs=0.05)
    np.testing.assert_array_equal(model.predict(X), risk > 1 / 6)


def test_calibration_of_two_classes_is_platt_scaling():
    rng = np.random.default_rng(0)
    share = rng.uniform(size=5000)
    y, votes = (rng.uniform(size=5000) < share**2).astype(int), np.c_[1 - share, share]
    odds = np.diff(np.log(votes + VOTE_FLOOR))
    expected = LogisticRegression(C=1e6).fit(odds, y).predict_proba(odds)
    np.testing.assert_allclose(calibrate(votes, fit_calibration(votes, y)), expected, atol=2e-3)


def test_one_huge_value_does_not_hide_a_column():
    X, y = applicants()
    X.loc[0, "debt"] = 999_999_999_999
    assert CreditRiskClassifier(30, random_state=0).fit(X, y).signed_importances_[0] > 0.03


def test_selection_drops_useless_columns_from_the_forest():
    X, y = applicants()
    X["constant"] = 1.0
    model = CreditRiskClassifier(60, select_features=True, random_state=0).fit(X, y)
    assert model.support_[[0, 1, 4]].tolist() == [True, True, False]
    assert model.signed_importances_.argmax() == 0
    assert len(set(model.encoder_.sources_)) == model.support_.sum()


def test_german_credit_ranks_checking_status_first_and_noise_near_zero(shared_data):
    X = pd.read_csv(shared_data / "german_credit/credit_g.csv", keep_default_na=False)
    y = X.pop("class")
    X["noise"] = np.random.default_rng(0).normal(size=len(X))
    model = CreditRiskClassifier(300, random_state=0).fit(X, y)
    assert X.columns[model.signed_importances_.argmax()] == "checking_status"
    assert X.columns[model.absolute_importances_.argmax()] == "checking_status"
    assert abs(model.signed_importances_[-1]) < 0.003 < model.absolute_importances_[-1]
