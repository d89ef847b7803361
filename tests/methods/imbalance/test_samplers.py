import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.neighbors import NearestNeighbors

from centrolab.methods.imbalance.samplers import SmoteSampler, UnderSampler
from centrolab.methods.imbalance.smote import Smote, capped_sample


def table():
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(5), [120, 70, 5, 2, 1])
    X = pd.DataFrame(
        {
            "x": rng.normal(y),
            "count": rng.integers(9, size=198),
            "flag": rng.choice([-0.5, 3.5], 198),
            "country": pd.Categorical(rng.choice(list("abcd"), 198), list("zdcba")),
            "city": pd.Categorical(rng.choice(list("efgh"), 198)),
        }
    )
    return X, y


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [(SmoteSampler, [120] * 5), (RandomOverSampler, [120] * 5), (UnderSampler, [50, 50, 5, 2, 1])],
)
@pytest.mark.parametrize("columns", [slice(None), slice(3, None)])
def test_types_are_kept_and_no_combination_of_categories_is_invented(kind, sizes, columns):
    X, y = table()
    X = X.iloc[:, columns]
    sampler = kind(random_state=0)
    new_X, new_y = sampler.fit_resample(X, y)
    assert np.bincount(new_y).tolist() == sizes
    pd.testing.assert_series_equal(new_X.dtypes, X.dtypes)
    kept = X.columns.intersection(["flag", "country", "city"])
    np.testing.assert_array_equal(new_X[kept], X[kept].iloc[sampler.sample_indices_])
    np.testing.assert_array_equal(new_y, y[sampler.sample_indices_])


def test_smote_adds_new_numbers_within_the_range_of_each_class():
    X, y = table()
    new_X, new_y = SmoteSampler(random_state=0).fit_resample(X, y)
    pd.testing.assert_frame_equal(new_X[:198], X)
    assert new_X.x[new_y == 3].nunique() == 120
    ranges = [each.x.groupby(by).agg(["min", "max"]) for each, by in [(X, y), (new_X, new_y)]]
    pd.testing.assert_frame_equal(*ranges)


def test_partners_are_the_nearest_rows_of_the_same_class():
    X, y = np.random.default_rng(0).normal(size=(80, 3)), np.arange(80) % 2
    smote = Smote(X, np.zeros(3, dtype=bool), y)
    partners = smote.partners(np.zeros(200, dtype=int), np.random.RandomState(0))
    expected = NearestNeighbors(n_neighbors=5).fit(smote.points[::2]).kneighbors()[1][0] * 2
    assert set(partners) == set(expected)


def test_a_capped_sample_keeps_small_classes_whole():
    y = np.repeat([0, 1, 2, 3], [1000, 3, 500, 17])
    rows = capped_sample(y, 220, np.random.RandomState(0))
    assert np.bincount(y[rows]).tolist() == [100, 3, 100, 17]
