import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from centrolab.reports.curves import Thresholds, score_bands


def scored_rows(rows, decimals, share=0.3):
    random = np.random.default_rng(0)
    is_class = random.random(rows) < share
    return is_class, (0.7 * random.random(rows) + 0.3 * is_class).round(decimals)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_curves_agree_with_scikit_learn(decimals):
    is_class, probability = scored_rows(40, decimals)
    swept = Thresholds.of(is_class, probability)
    assert swept.area() == pytest.approx(roc_auc_score(is_class, probability))
    for value, recall, precision in list(zip(swept.values, *swept.precision_recall(), strict=True))[
        1:
    ]:
        assert recall == pytest.approx(recall_score(is_class, probability >= value))
        assert precision == pytest.approx(precision_score(is_class, probability >= value))


def test_many_rows_give_few_points_and_the_same_curve_for_a_rare_class():
    is_class, probability = scored_rows(200_000, 9, share=0.001)
    swept = Thresholds.of(is_class, probability)
    assert len(swept.values) < 310
    assert swept.area() == pytest.approx(roc_auc_score(is_class, probability), abs=0.002)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_bands_hold_every_row_once_and_do_not_overlap(decimals):
    is_class, probability = scored_rows(500, decimals)
    bands = score_bands(is_class, probability)
    assert bands["rows"].sum() == 500
    for _, band in bands.iterrows():
        inside = (band["from"] <= probability) & (probability <= band["to"])
        expected = [inside.sum(), probability[inside].mean(), is_class[inside].mean()]
        assert list(band[["rows", "predicted", "observed"]]) == pytest.approx(expected)


def test_a_few_high_scores_are_not_merged_into_a_mass_of_zeros():
    probability = np.r_[np.zeros(980), np.ones(20)]
    assert list(score_bands(probability > 0, probability)["observed"]) == [0, 1]
