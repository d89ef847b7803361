import warnings

import numpy as np
import pytest
from imblearn.metrics import sensitivity_specificity_support
from scipy.stats import ks_2samp
from sklearn import metrics as oracle

from centrolab.data.target import Target
from centrolab.errors import UserError
from centrolab.evaluation.metrics import Predictions, check_metric, score


@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_scikit_learns(classes, seed):
    random = np.random.default_rng(seed)
    y = np.r_[np.arange(classes), random.integers(classes, size=60)]
    weights = random.integers(1, 5, (len(y), classes)) + np.eye(classes)[y]  # with ties
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    codes = probabilities.argmax(axis=1)
    target = Target("y", list(map(str, range(classes))), positive=1 if classes == 2 else None)
    ours = score(y, Predictions(codes, probabilities), target)

    macro = oracle.precision_recall_fscore_support(y, codes, average="macro", zero_division=0)
    sensitivity, specificity, _ = sensitivity_specificity_support(y, codes)
    ranked = probabilities[:, 1] if classes == 2 else probabilities
    expected = {
        "accuracy": oracle.accuracy_score(y, codes),
        "balanced_accuracy": oracle.balanced_accuracy_score(y, codes),
        **dict(zip(("precision", "recall", "f1"), macro, strict=False)),
        "hard_auc": np.mean([oracle.roc_auc_score(y == c, codes == c) for c in range(classes)]),
        "g_mean": np.sqrt(sensitivity * specificity).mean(),
        "roc_auc": oracle.roc_auc_score(y, ranked, multi_class="ovr"),
        "log_loss": oracle.log_loss(y, probabilities),
        "brier": oracle.brier_score_loss(y, probabilities),
    }
    if classes == 2:
        expected["gini"] = 2 * expected["roc_auc"] - 1
        expected["ks"] = ks_2samp(ranked[y == 1], ranked[y == 0]).statistic
    assert ours == pytest.approx(expected)


def test_a_class_absent_from_the_test_rows_is_averaged_as_in_scikit_learn():
    y, codes = np.array([0, 0, 1, 1]), np.array([0, 2, 1, 1])
    ours = score(y, Predictions(codes, np.eye(4)[codes]), Target("y", list("abcd")))
    with warnings.catch_warnings(action="ignore"):
        assert ours["balanced_accuracy"] == oracle.balanced_accuracy_score(y, codes)
        assert ours["f1"] == pytest.approx(oracle.f1_score(y, codes, average="macro"))


def test_cost_ordinal_and_alarm_scores_on_a_worked_example():
    y, codes = np.array([0, 0, 1, 2, 2]), np.array([0, 2, 0, 2, 1])
    costs = np.array([[0, 1, 10], [2, 0, 1], [1, 3, 0]])
    target = Target("y", list("123"), costs=costs, ordered=True, alarm=[0, 1])
    ours = score(y, Predictions(codes, np.eye(3)[codes]), target)
    expected = {"expected_cost": 3, "mae": 0.8, "within_one": 0.8}
    expected |= {"alarm_accuracy": 0.6, "sensitivity": 2 / 3, "specificity": 0.5}
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(("metric", "hint"), [("acuracy", "'accuracy'"), ("mae", "data.ordered")])
def test_a_metric_that_does_not_apply_says_why(metric, hint):
    with pytest.raises(UserError, match=hint):
        check_metric(metric, Target("y", list("abc")))
