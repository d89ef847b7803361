import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from centrolab.data.target import Target
from centrolab.evaluation import scorecard
from centrolab.evaluation.scorecard import Scorecard

TARGET = Target("y", ["no", "yes"], positive=1, costs=np.array([[0, 1], [5, 0]]))


def answers_for(shares):
    shares = np.asarray(shares)
    return pd.DataFrame(
        {
            "prediction": np.where(shares > 0.5, "yes", "no"),
            "probability_no": 1 - shares,
            "probability_yes": shares,
        }
    )


def filled(rows):
    random, card = np.random.default_rng(0), Scorecard(TARGET, fold_case=True)
    shares = random.random(rows)
    is_yes = random.random(rows) < shares
    for part in np.array_split(np.arange(rows), 7):
        card.add(pd.Series(np.where(is_yes[part], "YES", "no")), answers_for(shares[part]))
    return card, is_yes, shares


def test_chunks_give_the_scores_of_scikit_learn():
    card, is_yes, shares = filled(500)
    assert card.scores()["roc_auc"] == pytest.approx(roc_auc_score(is_yes, shares))
    expected = balanced_accuracy_score(is_yes, shares > 0.5)
    assert card.scores()["balanced_accuracy"] == pytest.approx(expected)


def test_a_sample_stands_for_more_rows_than_fit(monkeypatch):
    monkeypatch.setattr(scorecard, "MAX_CELLS", 50_000)
    card, is_yes, shares = filled(100_000)
    assert card.labelled == 100_000 and 7_000 < card.scored <= 10_000
    assert card.scores()["roc_auc"] == pytest.approx(roc_auc_score(is_yes, shares), abs=0.02)


def test_an_unknown_label_is_a_miss_and_a_missing_one_is_passed_over():
    card = Scorecard(TARGET, fold_case=True)
    labels = pd.Series(["yes", "maybe", None, "?", "no", "no"])
    card.add(labels, answers_for([0.9, 0.9, 0.9, 0.9, 0.1, np.nan]))
    assert (card.labelled, card.unknown, card.unusable) == (3, 1, 1)
    assert card.scores()["accuracy"] == pytest.approx(2 / 3)
    assert card.scores()["expected_cost"] == pytest.approx(5 / 3)
