"""A made-up table with every kind of column, and models of it in a store."""

import io

import numpy as np
import pandas as pd
import pytest

import centrolab
from centrolab.cli.main import main

QUICK = ["cv.folds=2"]


def make_loans(rows=240, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": [f"{number:05}" for number in range(rows)],
            "income": random.normal(50, 15, rows).round(1),
            "age": random.integers(18, 80, rows),
            "job": random.choice(["clerk", "nurse", "smith, black"], rows),
            "branch": random.choice(["007", "012", "A1"], rows),
            "opened": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        }
    )
    wealth = table["income"] + 10 * (table["job"] == "nurse") + random.normal(0, 4, rows)
    table["class"] = np.where(wealth > 55, ">50K", "<=50K")
    table.loc[::17, "income"] = np.nan
    return table


def make_signals(rows=40, seed=0):
    """Three seconds at 250 Hz of a slow or a fast train of beats."""
    random, time = np.random.default_rng(seed), np.arange(750) / 250
    is_fast = np.arange(rows) % 2 == 1
    cycle = (np.where(is_fast, 0.4, 0.9) + random.uniform(0, 0.05, rows))[:, None]
    phase = time % cycle - cycle / 3
    beats = np.exp(-((phase / 0.015) ** 2)) + 0.3 * np.exp(-(((phase - 0.18) / 0.05) ** 2))
    table = pd.DataFrame(200 * beats + random.normal(0, 1, beats.shape)).add_prefix("s")
    return table.assign(**{"class": np.where(is_fast, "fast", "slow")})


def train(store, name, model="logistic", table=None, overrides=(), **options):
    """Register a model of the table, and return its result."""
    table = make_loans() if table is None else table
    settings = [*QUICK, *overrides, f"tracking.uri='{store}'"]
    outcome = centrolab.train(
        table, "class", model=model, overrides=settings, register=name, jobs=1, **options
    )
    return outcome.results[0]


@pytest.fixture(scope="session")
def model_store(tmp_path_factory):
    """A store that tests share, each under model names of its own."""
    return tmp_path_factory.mktemp("models") / "mlruns"


@pytest.fixture(scope="session")
def loans_model(model_store):
    """The result of a logistic regression, registered as `loans`."""
    return train(model_store, "loans")


@pytest.fixture
def command(model_store, workdir, monkeypatch, capsys):
    """Run a command on the shared store, and return what it printed to each stream."""
    monkeypatch.setenv("MLFLOW_TRACKING_URI", str(model_store))

    def run(*words, status=0):
        capsys.readouterr()
        ended = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert ended == status, printed.err
        return printed

    return run


def read_answers(text):
    """A CSV of predictions, with all but the probabilities as they were written."""
    table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    shares = [name for name in table if name.startswith("probability_")]
    return table.replace(dict.fromkeys(shares, ""), "nan").astype(dict.fromkeys(shares, float))


def assert_same_answers(answers, expected):
    assert list(answers["prediction"]) == list(expected["prediction"])
    shares = list(expected.columns[1:])
    np.testing.assert_allclose(answers[shares].astype(float), expected[shares], rtol=0, atol=1e-9)
