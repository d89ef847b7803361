import lightgbm
import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks
from threadpoolctl import threadpool_limits

from centrolab.methods.diagnostics import Training
from centrolab.methods.ecg import ECGFeatures, RiskLevelClassifier, learners


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 5))
    return X, np.digitize(X[:, 0] + X[:, 1] + random.normal(0, 0.1, 400), [-1, 0, 1]) + 1


@parametrize_with_checks([RiskLevelClassifier(n_estimators=10)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


@pytest.mark.parametrize("objective", learners.OBJECTIVES)
def test_each_objective_learns_the_order(table, objective):
    X, y = table
    model = RiskLevelClassifier(
        objective=objective, kernel_share=0, colsample_bytree=1.0, random_state=0
    )
    probabilities = model.fit(X[:300], y[:300]).predict_proba(X[300:])
    assert probabilities.min() >= 0 and np.allclose(probabilities.sum(axis=1), 1)
    misses = np.abs(model.predict(X[300:]) - y[300:])
    assert misses.mean() < 0.35 and np.mean(misses > 1) < 0.03


def test_the_papers_objective_is_lightgbm_regression_rounded(table):
    X, y = table
    settings = {"max_depth": 5, "n_estimators": 60, "num_leaves": 31, "min_child_samples": 20}
    settings |= {"colsample_bytree": 1.0, "max_bin": 255, "extra_trees": False}
    ours = RiskLevelClassifier(objective="regression", kernel_share=0, **settings).fit(X, y)
    theirs = lightgbm.LGBMRegressor(verbose=-1, **settings).fit(X, y).booster_
    np.testing.assert_array_equal(ours.predict(-X), theirs.predict(-X).round().clip(1, 4))


def test_the_kernel_model_is_kernel_ridge_regression_weighted_by_group(table, monkeypatch):
    monkeypatch.setattr(learners, "RARE_LEVEL_BOOST", 0)
    X, y, groups = scale(table[0]), table[1] - 1, np.arange(400) ** 2 // 20_000
    crowding = pd.Series(y).groupby([groups, y]).transform("size")
    prior = np.bincount(y) / len(y)
    ridge = KernelRidge(
        learners.KERNEL_PENALTY, kernel="laplacian", gamma=learners.KERNEL_DECAY / 5
    )
    ridge.fit(X.clip(-3, 3), np.eye(4)[y] - prior, sample_weight=crowding.mean() / crowding)
    expected = softmax(learners.KERNEL_SHARPNESS * (ridge.predict(-X.clip(-3, 3)) + prior), axis=1)
    ours = learners.KernelVote(4, seed=0).fit(X, y, groups).predict_proba(-X)
    np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_near_miss_credit_picks_the_level_between_two_likely_ones():
    X, y = np.zeros((100, 1)), np.repeat([1, 2, 3], [45, 15, 40])
    model = RiskLevelClassifier(kernel_share=0, near_miss_credit=0.6).fit(X, y)
    np.testing.assert_allclose(model.predict_proba([[0]]), [[0.45, 0.15, 0.4]], atol=1e-6)
    assert model.predict([[0]]) == 2
    assert model.set_params(near_miss_credit=0).predict([[0]]) == 1


def test_few_landmarks_stand_in_for_a_large_table(table, monkeypatch):
    X, y = np.tile(table[0][:20], (150, 1)), np.tile(table[1][:20] - 1, 150)
    monkeypatch.setattr(learners, "MOST_LANDMARKS", 200)
    model = learners.KernelVote(4, seed=0).fit(X, y, np.arange(len(y)))
    # Repeating each row 150 times is the same as a penalty 150 times smaller.
    monkeypatch.setattr(learners, "KERNEL_PENALTY", learners.KERNEL_PENALTY / 150)
    exact = learners.KernelVote(4, seed=0).fit(X[:20], y[:20], np.arange(20))
    assert len(model.landmarks_) == 200
    np.testing.assert_allclose(
        model.predict_proba(-X[:20]), exact.predict_proba(-X[:20]), atol=1e-3
    )


def test_raw_rows_equal_the_pipeline(graded_signals):
    X, y = graded_signals
    piped = make_pipeline(ECGFeatures(250), RiskLevelClassifier(random_state=0)).fit(X[::2], y[::2])
    direct = RiskLevelClassifier(sampling_rate=250, random_state=0).fit(X[::2], y[::2])
    np.testing.assert_allclose(direct.predict_proba(X), piped.predict_proba(X))
    assert direct.score(-X[1::2], y[1::2]) == 1


@pytest.mark.parametrize(("most_dangerous", "level"), [("lowest", 1), ("highest", 6)])
def test_an_unusable_row_is_never_safe_whatever_training_said(
    graded_signals, most_dangerous, level
):
    X, y = graded_signals
    flat = np.zeros((20, X.shape[1]))
    model = RiskLevelClassifier(sampling_rate=250, most_dangerous=most_dangerous)
    model.fit(np.vstack([X, flat]), np.r_[y, [5] * 20])
    rows = [flat[0], np.full(X.shape[1], np.nan), X[20]]
    assert model.predict(rows).tolist() == [level, level, 5]
    assert model.usable(rows).tolist() == [False, False, True]
    with pytest.raises(ValueError, match="No training row is usable"):
        model.fit(flat, [1, 2] * 10)


def test_threads_and_saving_change_nothing(table):
    X, y = table
    models = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            models.append(RiskLevelClassifier(n_estimators=5, random_state=0).fit(X, y))
    saved = skops.io.dumps(models[1])
    loaded = skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved))
    np.testing.assert_allclose(loaded.predict_proba(X), models[0].predict_proba(X), atol=1e-10)


def test_diagnostics_hold_back_whole_groups(table):
    X, y = table
    groups = np.arange(len(X)) // 50
    model = RiskLevelClassifier(random_state=0).fit(X, y, groups=groups)
    rounds, misses = model.diagnostics(Training(X, y, [], list("1234"), np.arange(len(X)) + 1))
    assert (rounds.data.loc[150] < rounds.data.loc[1] / 2).all()
    assert set(np.bincount(groups[misses.data["row"] - 1])) == {0, 50}
    assert misses.data["prediction minus truth"].abs().max() == 1


@pytest.mark.parametrize(
    "setting",
    [{"objective": "rank"}, {"kernel_share": 2}, {"num_leaves": 1}, {"most_dangerous": "first"}],
)
def test_a_bad_setting_is_named(table, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        RiskLevelClassifier(**setting).fit(*table)
