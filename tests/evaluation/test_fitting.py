import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from centrolab.data.options import DataOptions
from centrolab.data.preprocessing import Steps
from centrolab.data.task import make_task
from centrolab.evaluation.fitting import DecisionOptions, Recipe, fit_predictor, prepare_fold
from centrolab.evaluation.importance import permutation_importance

TRAIN, TEST = np.arange(600), np.arange(600, 1000)


def binary_task(**options):
    X, y = make_classification(1000, 6, weights=[0.8], flip_y=0.1, random_state=0)
    frame = pd.DataFrame(X).assign(y=np.where(y, "bad", "good"))
    return make_task(DataOptions(target="y", **options), frame)


def fitted(task, recipe):
    return fit_predictor(task, recipe, {}, prepare_fold(task, recipe.steps, TRAIN))


def test_test_rows_have_no_effect_on_the_fit():
    recipe = Recipe(
        LogisticRegression(), Steps(scaler=StandardScaler()), DecisionOptions("sigmoid", "tuned")
    )
    task, spoiled = binary_task(), binary_task()
    spoiled.X[TEST], spoiled.y[TEST] = 1e6, 0
    first, second = (fitted(each, recipe).predict(task.X[TEST]) for each in (task, spoiled))
    np.testing.assert_array_equal(first.probabilities, second.probabilities)
    np.testing.assert_array_equal(first.codes, second.codes)


def test_calibration_equals_scikit_learns_on_the_same_folds():
    task = binary_task()
    ours = fitted(task, Recipe(LogisticRegression(C=0.001), decision=DecisionOptions("sigmoid")))
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    oracle = CalibratedClassifierCV(LogisticRegression(C=0.001), cv=folds, ensemble=False)
    expected = oracle.fit(task.X[TRAIN], task.y[TRAIN]).predict_proba(task.X[TEST])
    np.testing.assert_allclose(ours.predict(task.X[TEST]).probabilities, expected, atol=1e-4)


def test_costs_move_the_threshold_unless_another_label_metric_ranks():
    task = binary_task(costs={"bad": {"good": 5}})
    codes, probabilities = fitted(task, Recipe(GaussianNB(), metric="expected_cost")).predict(
        task.X
    )
    np.testing.assert_array_equal(codes == 0, probabilities[:, 0] > 1 / 6)
    codes, probabilities = fitted(task, Recipe(GaussianNB(), metric="accuracy")).predict(task.X)
    np.testing.assert_array_equal(codes, probabilities.argmax(axis=1))


def test_a_tuned_threshold_favours_the_rare_class_under_balanced_accuracy():
    recipe = Recipe(LogisticRegression(), decision=DecisionOptions(threshold="tuned"))
    assert 0.05 < fitted(binary_task(), recipe).decision.threshold < 0.45


def test_an_svm_gets_probabilities_and_keeps_its_labels():
    task = binary_task()
    codes, probabilities = fitted(task, Recipe(SVC())).predict(task.X[TEST])
    np.testing.assert_array_equal(
        codes, SVC().fit(task.X[TRAIN], task.y[TRAIN]).predict(task.X[TEST])
    )
    assert probabilities[:, 0].mean() == pytest.approx((task.y[TEST] == 0).mean(), abs=0.06)


def test_importance_finds_the_one_column_that_matters():
    X = np.random.default_rng(0).normal(size=(1000, 4))
    task = make_task(
        DataOptions(target="y"), pd.DataFrame(X, columns=list("abcd")).assign(y=X[:, 2] > 0)
    )
    importance = permutation_importance(
        fitted(task, Recipe(GaussianNB())), X[TEST], task.y[TEST], 1e6, 0
    )
    assert importance["c"] > 0.2 > 0.01 > importance.drop("c").abs().max()
