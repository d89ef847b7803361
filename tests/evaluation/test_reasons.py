import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from centrolab.data.options import DataOptions
from centrolab.data.task import make_task
from centrolab.evaluation import reasons as module
from centrolab.evaluation.fitting import Recipe, fit_predictor, prepare_fold
from centrolab.evaluation.model import TableModel
from centrolab.evaluation.reasons import column_weights, reasons
from tests.model_fixtures import make_loans


def fit(table, estimator):
    task, recipe = make_task(DataOptions(target="class"), table), Recipe(estimator)
    fold = prepare_fold(task, recipe.steps, np.arange(len(task.y)))
    return task, TableModel.of(task, fit_predictor(task, recipe, {}, fold), task.target.classes)


def test_weights_of_a_linear_model_are_its_terms_less_their_usual_values():
    table = make_loans().dropna().drop(columns="opened")
    task, model = fit(table, LogisticRegression(C=0.003, max_iter=500))
    encode, linear = model.predictor.preprocessor.transform, model.predictor.estimator
    terms = (encode(task.X) - encode(model.background).mean(axis=0)) * linear.coef_[0]
    terms *= np.where(linear.predict(encode(task.X)), 1, -1)[:, None]
    sources = np.array([name.split(" = ")[0] for name in model.predictor.preprocessor.names])
    weights = column_weights(model, task.X)
    for name in ("income", "age", "job", "branch"):
        np.testing.assert_allclose(weights[name], terms[:, sources == name].sum(axis=1), atol=1e-8)

    for (_, named), (_, row) in zip(
        reasons(model, task.X, 3).iterrows(), weights.iterrows(), strict=True
    ):
        assert list(named.dropna()) == list(row[row > 0].nlargest(3).index)


def test_a_forest_names_the_column_that_decides_and_a_date_counts_once():
    task, model = fit(make_loans(), RandomForestClassifier(30, random_state=0))
    named = reasons(model, task.X, 99)
    assert named.shape[1] == 5
    assert (named["reason_1"] == "income").mean() > 0.7


@pytest.mark.parametrize("cells", [1, 10**9])
def test_a_row_has_the_same_weights_in_any_batch(cells, monkeypatch):
    task, model = fit(make_loans(), LogisticRegression(max_iter=20_000))
    together = column_weights(model, task.X)
    monkeypatch.setattr(module, "_BATCH_CELLS", cells)
    np.testing.assert_allclose(column_weights(model, task.X[5:6]), together[5:6], atol=1e-6)


def test_a_very_wide_table_is_explained_against_its_middle_quantile():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(160, 900)))
    task, model = fit(table.assign(**{"class": table[7] > 0}), LogisticRegression(C=0.003))
    linear, rows = model.predictor.estimator, task.X[:3]
    terms = (rows - np.quantile(task.X, 8.5 / 16, axis=0, method="higher")) * linear.coef_[0]
    terms *= np.where(linear.predict(rows), 1, -1)[:, None]
    np.testing.assert_allclose(column_weights(model, rows), terms, atol=1e-8)
