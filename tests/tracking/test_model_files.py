import json
import logging
import os
import shutil
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import skops.io
from imblearn.ensemble import EasyEnsembleClassifier
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from centrolab.errors import UserError
from centrolab.tracking.bundle import write_code
from centrolab.tracking.examples import read_example, reproduces_example
from centrolab.tracking.model_files import FITTED, FORMAT, read_model, write_model
from centrolab.tracking.trust import is_trusted
from tests.model_fixtures import assert_same_answers, make_loans

STORED = Path(__file__).with_name("stored_models")


@pytest.mark.parametrize("folder", sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def test_a_model_that_an_earlier_release_stored_still_answers_alike(folder):
    """Never regenerate these: users hold such files. A new format adds a folder."""
    assert reproduces_example(read_model(folder).predict(read_example(folder)), folder)


def test_the_present_format_has_a_stored_model_and_a_newer_one_is_refused(tmp_path):
    folder = shutil.copytree(STORED / f"format_{FORMAT}_logistic", tmp_path / "model")
    described = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(described | {"format": FORMAT + 1}))
    with pytest.raises(UserError, match="upgrade centrolab"):
        read_model(folder)


@pytest.fixture
def holding(loans_model):
    """The loans model with another estimator in it."""

    def refit(estimator):
        model, table = loans_model.fitted, make_loans()
        X = model.predictor.preprocessor.transform(model.matrix(table))
        estimator.fit(X, (table["class"] == ">50K").astype(int))
        return replace(model, predictor=replace(model.predictor, estimator=estimator))

    return refit


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        EasyEnsembleClassifier(2),
        GaussianProcessClassifier(),
        GradientBoostingClassifier(n_estimators=3),
        HistGradientBoostingClassifier(max_iter=3),
        MLPClassifier([3], max_iter=3),
        make_pipeline(SelectKBest(k=3), SGDClassifier()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_estimators_of_the_usual_libraries_need_no_consent(estimator, holding, tmp_path):
    model, rows = holding(estimator), make_loans(20, seed=1)
    requirements = write_code(tmp_path / "code", write_model(model, tmp_path))
    assert_same_answers(read_model(tmp_path).predict(rows), model.predict(rows))
    assert ("imbalanced-learn" in str(requirements)) == isinstance(
        estimator, EasyEnsembleClassifier
    )
    assert len(list((tmp_path / "code").iterdir())) == 2


@pytest.mark.parametrize(
    "name",
    [
        "posix.system",
        "sklearn_lookalike.Model",
        "sklearn.datasets._base.load_files",
        "sklearn.calibration.partial",
        "centrolab.methods.threads.ThreadPoolExecutor",
        "centrolab.methods.compiling.compiled",
        "centrolab.tracking.store.Store",
    ],
)
def test_only_listed_types_are_trusted(name):
    assert not is_trusted(name)


def test_an_unlisted_type_is_neither_stored_nor_opened(holding, tmp_path):
    model = holding(SGDClassifier())
    write_model(model, tmp_path)
    model.predictor.estimator.hook_ = os.getcwd
    skops.io.dump(model.predictor, tmp_path / FITTED)
    with pytest.raises(UserError, match=r"CENTROLAB_TRUST=posix\.getcwd"):
        read_model(tmp_path)
    with pytest.raises(UserError, match=r"CENTROLAB_TRUST=posix\.getcwd"):
        write_model(model, tmp_path)
    for state, message in ((lambda: 0, "top level"), ((_ for _ in ""), "without pickle")):
        model.predictor.estimator.hook_ = state
        with pytest.raises(UserError, match=message):
            write_model(model, tmp_path)


def test_an_own_estimator_is_stored_with_its_code_and_opened_on_request(
    holding, tmp_path, monkeypatch, caplog
):
    source = "from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass\n"
    (tmp_path / "my_models.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    model, rows = holding(import_module("my_models").Mine()), make_loans(20, seed=1)
    with caplog.at_level(logging.INFO, "centrolab"):
        requirements = write_code(tmp_path / "code", write_model(model, tmp_path))
    assert "CENTROLAB_TRUST=my_models.Mine" in caplog.text
    assert (tmp_path / "code" / "my_models.py").read_text() == source
    assert not any("my_models" in line for line in requirements)

    del sys.modules["my_models"]
    with pytest.raises(UserError, match="not trusted"):
        read_model(tmp_path)
    assert "my_models" not in sys.modules
    monkeypatch.setenv("CENTROLAB_TRUST", "my_models.Mine")
    assert_same_answers(read_model(tmp_path).predict(rows), model.predict(rows))


def test_costs_and_gaps_in_the_background_survive(loans_model, tmp_path):
    model = replace(loans_model.fitted)
    model.target = replace(model.target, costs=np.array([[0.0, 1], [5, 0]]))
    write_model(model, tmp_path)
    opened = read_model(tmp_path)
    assert np.isnan(model.background).any() and opened.schema == model.schema
    np.testing.assert_array_equal(opened.background, model.background)
    np.testing.assert_array_equal(opened.target.costs, model.target.costs)
