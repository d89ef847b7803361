import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

from centrolab.workflows import inputs
from centrolab.workflows.stored import load_model, model_folder
from tests.model_fixtures import assert_same_answers, make_loans, read_answers, train

pytestmark = pytest.mark.usefixtures("loans_model")


@pytest.fixture
def new(workdir):
    table = make_loans(50, seed=1)
    table.to_csv("new.csv", index=False)
    return table


def test_answers_come_in_order_with_scores_on_standard_error(command, new, loans_model):
    printed = command("predict", "loans", "new.csv")
    answers = read_answers(printed.out)
    assert list(answers) == ["prediction", "probability_<=50K", "probability_>50K"]
    assert_same_answers(answers, loans_model.fitted.predict(new))
    assert "Using loans version 1 (the newest" in printed.err
    assert f"accuracy {accuracy_score(new['class'], answers['prediction']):.4f}" in printed.err


def test_every_way_to_name_the_model(command, new, loans_model, model_store):
    expected = command("predict", "loans", "new.csv").out
    with model_folder("loans", None) as folder:
        names = ["loans@challenger", "loans/1", "models:/loans/1", "models:/loans/latest"]
        names += ["models:/loans@challenger", loans_model.model_uri, folder, folder.as_uri()]
        names += [f"runs:/{loans_model.run_id}/{name}" for name in ("model", "logistic")]
    for name in names:
        assert command("predict", name, "new.csv").out == expected
    assert command("predict", "loans", "new.csv", f"tracking.uri={model_store}").out == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["laons"], "Nearest: 'loans'"),
        (["loans@champion"], "centrolab promote loans"),
        (["loans/7"], "no version 7"),
        ([f"models:/m-{'0' * 32}"], "has no models:/m-"),
        (["runs:/abc/model"], "has no runs:/abc"),
        (["./nowhere"], "no MLmodel"),
        (["loans", "--tracking-uri", "elsewhere"], "no store at"),
        (["loans", "--keep", "idd"], "'id'"),
        (["loans", "--reasons", "0"], "at least 1"),
        (["loans", "--output", "new.csv"], "would replace the input"),
        (["loans", "--sampling-rate", "100"], "model of signals"),
        (["loans", "tracking.url=x"], "'tracking.uri'"),
    ],
)
def test_a_mistake_is_one_clear_error(command, new, words, message):
    printed = command("predict", words[0], "new.csv", *words[1:], status=1)
    assert message in printed.err and not printed.out


def test_formats_and_spellings_of_one_table_agree(command, new):
    expected = command("predict", "loans", "new.csv").out
    new.to_parquet("new.parquet")
    new.to_excel("new.xlsx", index=False)
    new.to_csv("new.csv.gz", index=False)
    other = new.iloc[:, ::-1].rename(columns=str.upper).assign(note="x")
    other.to_csv("german.csv", sep=";", decimal=",", index=False)
    for file in ("new.parquet", "new.xlsx", "new.csv.gz", "german.csv"):
        assert command("predict", "loans", file).out == expected


def test_kept_columns_stay_as_written_across_chunks(command, new, loans_model, monkeypatch):
    monkeypatch.setattr(inputs, "_CHUNK_CELLS", 35)
    written = new.assign(income=new["income"].map("{:.3f}".format), prediction="=1+1")
    written.to_csv("new.csv", index=False)
    keep = [word for name in ("id", "income", "prediction") for word in ("--keep", name)]
    command("predict", "loans", "new.csv", *keep, "--reasons", "2", "-o", "out/answers.csv")
    answers = read_answers(Path("out/answers.csv").read_text())
    assert_same_answers(answers, loans_model.fitted.predict(new))
    assert answers[["id", "income"]].equals(written[["id", "income"]])
    assert set(answers["prediction_input"]) == {"'=1+1"}
    assert answers["reason_1"].mode()[0] == "income"


def test_an_unseen_category_is_predicted_with_one_warning(command, new, monkeypatch):
    monkeypatch.setattr(inputs, "_CHUNK_CELLS", 35)
    new.assign(job="pilot").to_csv("new.csv", index=False)
    printed = command("predict", "loans", "new.csv")
    assert len(read_answers(printed.out)) == len(new)
    assert printed.err.count("'job' has categories that the model has not seen: 'pilot'") == 1


def test_a_missing_or_unreadable_column_is_named_and_nothing_is_written(command, new, workdir):
    new.drop(columns="age").to_csv("lacking.csv", index=False)
    new.assign(age=[*new["age"][:-1], "old"]).to_csv("wordy.csv", index=False)
    for file in ("lacking.csv", "wordy.csv"):
        assert "'age'" in command("predict", "loans", file, "-o", "out.csv", status=1).err
    assert not list(workdir.glob("*out*"))


def test_a_store_still_predicts_after_a_copy_and_a_move(command, new, workdir):
    first, second = workdir / "a b?%41#" / "mlruns", workdir / "c%20" / "mlruns"
    expected = train(first, "moved").fitted.predict(new)
    shutil.copytree(first, second)
    for store in (first, second):
        printed = command("predict", "moved", "new.csv", "--tracking-uri", store)
        assert_same_answers(read_answers(printed.out), expected)
        command("promote", "moved", "--tracking-uri", store)
        command("export", "moved", store.with_name("exported"), "--tracking-uri", store)
        shutil.rmtree(store)


def test_a_folder_needs_no_store_and_no_mlflow(command, new):
    command("export", "loans", "out/loans")
    script = "import sys; from centrolab.cli.main import main; main(sys.argv[1:]); "
    script += "sys.exit(bool({'mlflow', 'hydra', 'optuna', 'matplotlib'} & set(sys.modules)))"
    words = [sys.executable, "-c", script, "predict", "out/loans", "new.csv", "--tracking-uri=x"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert done.stdout == command("predict", "loans", "new.csv").out


def test_a_registered_name_goes_before_a_folder_of_that_name(command, new):
    command("export", "loans", "loans")
    assert "Using loans version 1" in command("predict", "loans", "new.csv").err
    assert "folder" in command("predict", "loans", "new.csv", "--tracking-uri", "none").err


def test_python_gets_the_same_answers_under_its_own_index(new, loans_model, model_store):
    rows = new[::-2]
    answers = load_model("loans", str(model_store)).predict(rows)
    assert answers.index.equals(rows.index)
    assert_same_answers(answers, loans_model.fitted.predict(rows))


def test_a_model_from_elsewhere_predicts_through_pyfunc(command, workdir):
    import mlflow.sklearn
    from mlflow.models import infer_signature
    from sklearn.linear_model import LogisticRegression

    X = pd.DataFrame({"a": [0.0, 1, 8, 9], "b": [1.0, 1, 0, 0]})
    model = LogisticRegression().fit(X, ["low", "low", "high", "high"])
    mlflow.sklearn.save_model(model, "stock", signature=infer_signature(X), pip_requirements=[])
    Path("new.csv").write_text("id,b,a\n01,1,0\n02,0,9\n")
    printed = command("predict", "./stock", "new.csv", "--keep", "id")
    assert printed.out == "id,prediction\n01,low\n02,high\n"
    assert "centrolab made" in command("predict", "./stock", "new.csv", "--reasons=1", status=1).err


def test_a_cluster_model_predicts_but_has_no_score_to_promote_by(command, new):
    for _ in range(2):
        command("cluster", "new.csv", "--drop", "class", "--register", "profiles")
    answers = read_answers(command("predict", "profiles", "new.csv").out)
    np.testing.assert_allclose(answers.iloc[:, 1:].sum(axis=1), 1, atol=1e-6)
    command("promote", "profiles", "--version", "1")
    assert "no score" in command("promote", "profiles", status=1).err
