import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from centrolab.methods.mixed import MAX_INDICATORS, MixedEncoder, read_labelled, validate_mixed


def test_codes_follow_the_fitted_categories_whatever_the_column_type():
    holder = BaseEstimator()
    fitted = pd.DataFrame(
        {"x": [1, 2, 3], "kind": pd.Categorical(["b", "a", "b"], ["z", "b", "a"])}
    )
    assert validate_mixed(holder, fitted, reset=True)[:, 1].tolist() == [1, 0, 1]
    assert holder.is_categorical_.tolist() == [False, True]
    new = pd.DataFrame({"x": [1, 2, 3], "kind": ["a", "new", None]})
    assert validate_mixed(holder, new, reset=False)[:, 1].tolist() == [0, -1, -1]


def test_encoder_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"kind": rng.choice(list("abc"), 50), "x": rng.normal(5, 3, 50)})
    matrix, is_categorical, _ = read_labelled(X, np.arange(50) % 2)
    encoder = MixedEncoder().fit(matrix, is_categorical)
    expected = np.c_[
        OneHotEncoder().fit_transform(X[["kind"]]).toarray(),
        StandardScaler().fit_transform(X[["x"]]),
    ]
    np.testing.assert_allclose(encoder.transform(matrix), expected, atol=1e-6)
    assert encoder.sources_.tolist() == [0, 0, 0, 1]


def test_an_identifier_does_not_make_a_square_matrix():
    points = MixedEncoder().fit_transform(np.arange(500.0)[:, None], np.array([True]))
    assert points.shape == (500, MAX_INDICATORS)


def test_compression_keeps_order_and_is_not_flattened_by_an_extreme():
    column = np.r_[np.linspace(-1, 1, 99), 1e6][:, None]
    points = MixedEncoder(compress=True).fit_transform(column, np.array([False]))[:, 0]
    assert (np.diff(points) > 0).all()
    assert np.ptp(points[:99]) > 1
