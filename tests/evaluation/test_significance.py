import numpy as np
import pandas as pd
import pytest
from scipy import stats

from centrolab.data.options import DataOptions
from centrolab.data.task import make_task
from centrolab.evaluation.metrics import Predictions
from centrolab.evaluation.ranking import jackknife
from centrolab.evaluation.significance import Samples, compare_across_data, holm, wilcoxon


def test_without_overlap_the_test_is_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 10))
    difference = Samples(first, 0) - Samples(second, 0)
    oracle = stats.ttest_rel(first, second)
    assert difference.p_value() == pytest.approx(oracle.pvalue)
    assert 2 * difference.margin() == pytest.approx(np.ptp(oracle.confidence_interval()))


def test_the_corrected_t_test_on_a_worked_example():
    # Mean 0.03, variance 0.00025, and t = 0.03 / sqrt((1/5 + 1/4) * 0.00025) = 2 sqrt 2.
    samples = Samples(np.array([0.01, 0.02, 0.03, 0.04, 0.05]), overlap=1 / 4)
    assert samples.p_value() == pytest.approx(2 * stats.t.sf(2 * np.sqrt(2), 4))
    assert Samples(np.zeros(5), 0.25).p_value() == 1


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_seven_wins_of_seven_give_the_published_p_value():
    assert wilcoxon(np.arange(1, 8) / 10, np.zeros(7)) == 0.015625


def test_friedman_and_the_critical_difference_match_scipy_and_demsar():
    scores = pd.DataFrame(np.random.default_rng(0).random((14, 4)), columns=list("abcd"))
    across = compare_across_data(scores, direction=-1)
    assert across.friedman_p == pytest.approx(stats.friedmanchisquare(*scores.T.values).pvalue)
    assert across.critical_difference == pytest.approx(1.25, abs=0.005)  # 4 methods, 14 data sets
    assert across.mean_ranks["a"] == stats.rankdata(scores, axis=1)[:, 0].mean()


def test_the_interval_of_one_test_part_covers_the_true_accuracy():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(400), "y": random.integers(2, size=400)})
    task = make_task(DataOptions(target="y"), frame)
    covered = []
    for _ in range(100):
        codes = np.where(random.random(400) < 0.8, task.y, 1 - task.y)
        samples = jackknife(task, np.arange(400), Predictions(codes, np.eye(2)[codes]), "accuracy")
        covered.append(abs((codes == task.y).mean() - 0.8) <= samples.margin())
    assert 0.88 <= np.mean(covered) < 1
