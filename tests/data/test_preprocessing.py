import numpy as np
import pandas as pd
from imblearn.over_sampling import RandomOverSampler
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from centrolab.data.options import DataOptions
from centrolab.data.preprocessing import Preprocessor, Steps
from centrolab.data.task import make_task


def mixed_task(rows=200, categories=4):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "a": np.where(random.random(rows) < 0.1, np.nan, random.normal(5, 3, rows)),
            "b": random.exponential(size=rows),
            "c": [f"c{code:03}" for code in random.integers(categories, size=rows)],
            "y": random.choice(["p", "q"], rows, p=[0.8, 0.2]),
        }
    )
    frame.loc[rows - 1, "c"] = "only in the last row"
    return frame, make_task(DataOptions(target="y", categorical=["c"]), frame)


def test_encoding_equals_scikit_learns_fitted_on_the_same_rows():
    frame, task = mixed_task()
    ours = Preprocessor()
    ours.fit_prepare(
        Steps(scaler=StandardScaler()), task.schema.columns, task.X[:150], task.y[:150]
    )
    oracle = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["a", "b"]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["c"]),
    ).fit(frame[:150])
    encoded = ours.transform(task.X[150:])
    assert ours.names[:4] == ["a", "b", "a (missing)", "c = c000"]
    np.testing.assert_allclose(np.delete(encoded, 2, axis=1), oracle.transform(frame[150:]))
    np.testing.assert_array_equal(encoded[:, 2], frame["a"][150:].isna())


def test_target_encoding_does_not_show_a_row_its_own_label():
    _, task = mixed_task(rows=2000, categories=900)
    preprocessor = Preprocessor()
    prepared = preprocessor.fit_prepare(Steps(), task.schema.columns, task.X, task.y)
    rate = preprocessor.names.index("c (class rate)")
    assert abs(np.corrcoef(prepared.X[:, rate], task.y)[0, 1]) < 0.1
    assert prepared.X.shape[1] == 4 + Steps().max_categories


def test_resampling_changes_training_rows_only_and_groups_copies_with_their_original():
    _, task = mixed_task()
    preprocessor = Preprocessor()
    steps = Steps(resample=RandomOverSampler(random_state=0), native=True)
    prepared = preprocessor.fit_prepare(steps, task.schema.columns, task.X, task.y)
    untouched = preprocessor.transform(task.X)
    assert len(untouched) == len(task.X)
    assert len(set(np.bincount(prepared.y))) == 1
    assert list(prepared.X["c"]) == list(untouched["c"].iloc[prepared.groups])
