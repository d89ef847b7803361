import numpy as np
import pandas as pd
import pytest
from scipy.stats import contingency, f_oneway

from centrolab.data.target import Target
from centrolab.reports.association import correlation_with_target, cramers_v


def columns(classes):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=200)
    gappy = np.where(random.random(200) < 0.3, np.nan, random.normal(y))
    return np.c_[gappy, np.ones(200), np.full(200, np.nan)], y


@pytest.mark.parametrize(
    ("target", "sign"),
    [(Target("y", ["a", "b"], positive=0), -1), (Target("y", ["1", "2", "3"], ordered=True), 1)],
)
def test_two_or_ordered_classes_get_pearsons_correlation(target, sign):
    X, y = columns(len(target.classes))
    expected = sign * pd.Series(X[:, 0]).corr(pd.Series(y))
    assert correlation_with_target(X, y, target)[0] == pytest.approx([expected, 0, 0])


def test_unordered_classes_get_the_correlation_ratio():
    X, y = columns(3)
    known = ~np.isnan(X[:, 0])
    f = f_oneway(*(X[known & (y == code), 0] for code in range(3))).statistic
    expected = np.sqrt(2 * f / (2 * f + known.sum() - 3))
    found = correlation_with_target(X, y, Target("y", list("abc")))[0]
    assert found == pytest.approx([expected, 0, 0])


def test_cramers_v_is_scipys_on_many_rows_and_ignores_a_wealth_of_categories():
    random = np.random.default_rng(0)
    y = random.integers(3, size=20_000)
    related = np.where(random.random(len(y)) < 0.4, y, random.integers(5, size=len(y)))
    expected = contingency.association(contingency.crosstab(related, y).count)
    assert cramers_v(related, y) == pytest.approx(expected, abs=0.001)
    assert cramers_v(random.integers(10_000, size=len(y)), y) < 0.1
    assert cramers_v(np.zeros(len(y)), y) == 0
