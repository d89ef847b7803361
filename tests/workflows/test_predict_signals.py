from pathlib import Path

import numpy as np
import pytest
from scipy.signal import resample_poly

from centrolab.workflows.stored import model_folder
from tests.model_fixtures import make_signals, read_answers, train

pytestmark = pytest.mark.usefixtures("rhythm_model")


@pytest.fixture(scope="module")
def rhythm_model(model_store):
    options = {"sampling_rate": 250, "alarm": ["fast"]}
    settings = ["preprocess=ecg", "model.n_estimators=20"]
    return train(model_store, "rhythm", "random_forest", make_signals(), settings, **options)


def samples_of(table):
    return table.drop(columns="class").to_numpy()


def test_a_record_is_graded_window_by_window_and_drawn(command):
    pytest.importorskip("wfdb")
    fragments = make_signals(4, seed=1)
    signal = np.r_[samples_of(fragments).ravel(), np.zeros(750)]
    signal.round().astype("<i2").tofile("night.dat")
    Path("night.hea").write_text(f"night 1 250 {len(signal)}\nnight.dat 16 200/mV 16 0 0 0 0 ii\n")
    command("predict", "rhythm", "night.hea", "--output", "out/grades.csv")
    answers = read_answers(Path("out/grades.csv").read_text())
    assert list(answers["prediction"]) == [*fragments["class"], "unusable"]
    assert list(answers["start_s"]) == ["0", "3", "6", "9", "12"]
    assert set(answers["record"]) == {"night"}
    assert Path("out/grades.png").read_bytes().startswith(b"\x89PNG")
    assert "night.png" in command("predict", "rhythm", "night.hea").err
    assert "samples" in command("predict", "rhythm", "night.hea", "--reasons=2", status=1).err


def test_fragments_at_another_rate_are_resampled(command):
    fragments = make_signals(6, seed=2)
    faster = type(fragments)(resample_poly(samples_of(fragments), 2, 1, axis=1)).add_prefix("s")
    faster.to_csv("fast.csv", index=False)
    answers = read_answers(command("predict", "rhythm", "fast.csv", "--sampling-rate=500").out)
    assert list(answers["prediction"]) == list(fragments["class"])
    assert (
        "last 4 s" in command("predict", "rhythm", "fast.csv", "--sampling-rate=375", status=1).err
    )
    assert "--sampling-rate" in command("predict", "rhythm", "fast.csv", status=1).err


def test_an_unusable_signal_has_null_probabilities_for_json(model_store):
    import mlflow.pyfunc

    flat = make_signals(2).drop(columns="class").mul([0, 1], axis=0)
    with model_folder("rhythm", str(model_store)) as folder:
        answers = mlflow.pyfunc.load_model(str(folder)).predict(flat).to_dict("records")
    assert list(answers[0].values()) == ["unusable", None, None]
    assert answers[1]["probability_fast"] + answers[1]["probability_slow"] == pytest.approx(1)
