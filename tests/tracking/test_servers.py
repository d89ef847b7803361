import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mlflow.pyfunc
import numpy as np
import pandas as pd
import psutil
import pytest
import requests
from mlflow.exceptions import MlflowException
from mlflow.models import infer_signature

import centrolab
from centrolab.workflows.stored import model_folder
from tests.model_fixtures import assert_same_answers, make_loans, read_answers
from tests.server_fixtures import free_port, running_server

CENTROLAB = [sys.executable, "-m", "centrolab"]
ROWS = make_loans(8, seed=1).assign(income=np.arange(8.0) * 9, branch=["007", "012"] * 4)
# What a client sends, and the rows that it means.
VARIANTS = {
    "plain": (ROWS, ROWS),
    "integers for floats": (ROWS.astype({"income": int}), ROWS),
    "numbers as text": (ROWS.astype({"income": str}), ROWS),
    "gap among integers": (
        ROWS.assign(age=pd.array([None, *ROWS["age"][1:]], "Int64")),
        ROWS.assign(age=[np.nan, *ROWS["age"][1:]]),
    ),
    "category dtype": (ROWS.astype({"job": "category", "age": "category"}), ROWS),
    "reordered and extra": (ROWS.iloc[:, ::-1].assign(note="x"), ROWS),
    "one row, empty text": (ROWS[:1].assign(job=""), ROWS[:1].assign(job=np.nan)),
    "one row, null text": (ROWS[:1].assign(job=None), ROWS[:1].assign(job=np.nan)),
    "unseen category": (ROWS.assign(job="pilot"), ROWS.assign(job="diver")),
}


def assert_stops_cleanly(process, stop):
    family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    listening = [c for each in family for c in each.net_connections() if c.status == "LISTEN"]
    assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]
    process.send_signal(stop)
    assert process.wait(30) == 0
    assert not psutil.wait_procs(family, 5)[1]


@pytest.fixture(scope="module")
def post(loans_model, model_store, tmp_path_factory):
    port, log = free_port(), tmp_path_factory.mktemp("serve") / "log"
    words = [*CENTROLAB, "serve", "loans", f"--port={port}", f"tracking.uri={model_store}"]

    def send(body, kind="application/json"):
        url = f"http://127.0.0.1:{port}/invocations"
        return requests.post(url, body.encode(), headers={"Content-Type": kind})

    with running_server(words, port, log) as process:
        yield send
        assert_stops_cleanly(process, signal.SIGTERM)
    assert "Traceback" not in log.read_text()


@pytest.fixture(scope="module")
def pyfunc(loans_model, model_store):
    with model_folder("loans", str(model_store)) as folder:
        return mlflow.pyfunc.load_model(str(folder))


def bodies(rows):
    records = rows.to_json(orient="records", date_format="iso")
    split = rows.to_json(orient="split", date_format="iso", index=False)
    yield f'{{"dataframe_split": {split}}}', "application/json"
    for key in ("dataframe_records", "inputs", "instances"):
        yield f'{{"{key}": {records}}}', "application/json"
    yield rows.to_csv(index=False), "text/csv"


@pytest.mark.parametrize(("sent", "meant"), VARIANTS.values(), ids=VARIANTS)
def test_every_door_gives_the_same_answers(sent, meant, post, pyfunc, command, loans_model):
    expected = loans_model.fitted.predict(meant)
    assert_same_answers(pyfunc.predict(sent), expected)
    for body in bodies(sent):
        reply = post(*body)
        assert reply.status_code == 200, reply.text
        assert_same_answers(pd.DataFrame(reply.json()["predictions"]), expected)
    sent.to_csv("rows.csv", index=False)
    assert_same_answers(read_answers(command("predict", "loans", "rows.csv").out), expected)


@pytest.mark.parametrize(
    ("rows", "column"),
    [
        (ROWS.drop(columns="age"), "age"),
        (ROWS.assign(income="plenty"), "income"),
        (ROWS.assign(opened="in May"), "opened"),
    ],
)
def test_a_bad_request_gets_a_400_that_names_the_column(rows, column, post, pyfunc):
    for body in bodies(rows):
        reply = post(*body)
        assert reply.status_code == 400
        assert f"olumn '{column}'" in reply.json()["message"]
    with pytest.raises(MlflowException, match=f"olumn '{column}'"):
        pyfunc.predict(rows)


@pytest.mark.parametrize("column", ["job", "age", "opened"])
def test_a_list_in_a_cell_is_a_bad_request(column, post):
    reply = post(*next(bodies(ROWS[:1].assign(**{column: [[1, 2]]}))))
    assert reply.status_code == 400 and f"olumn '{column}'" in reply.text


@pytest.mark.parametrize("body", ["", "[]", "{}", '{"inputs": 3}', '{"dataframe_records": []}'])
def test_what_is_no_table_is_a_bad_request(body, post):
    assert post(body).status_code == 400


def test_concurrent_clients_each_get_their_own_answer(post, loans_model):
    rows = make_loans(160, seed=2)
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda at: post(*next(bodies(rows[at : at + 1]))), range(len(rows)))
        answers = pd.DataFrame([reply.json()["predictions"][0] for reply in replies])
    assert_same_answers(answers, loans_model.fitted.predict(rows))


def test_other_models_keep_the_checks_of_their_signature(pyfunc):
    class Echo:
        def predict(self, data):
            return data

    manifest = mlflow.models.Model(signature=infer_signature(pd.DataFrame({"a": [0.5]})))
    manifest.add_flavor("python_function", loader_module="another")
    with pytest.raises(MlflowException, match="Failed to enforce schema"):
        mlflow.pyfunc.PyFuncModel(manifest, Echo()).predict(pd.DataFrame({"a": ["text"]}))


@pytest.mark.parametrize("words", [["ui"], ["serve", "loans"]])
def test_a_busy_port_is_a_clear_error(words, command, loans_model):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} is in use" in command(*words, "--port", port, status=1).err


def test_the_bare_address_of_the_ui_shows_the_model_runs_in_chromium(workdir):
    chromium = shutil.which("chromium") or pytest.skip("needs chromium")
    settings = ["tune.trials=2", "cv.folds=2", "cv.inner_folds=2"]
    outcome = centrolab.compare("iris", model=["knn", "dummy"], overrides=settings, jobs=1)
    port = free_port()
    browser = [chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
    browser += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    browser += ["--no-sandbox"] if psutil.Process().uids().effective == 0 else []
    browser += [f"--user-data-dir={workdir / 'profile'}", "--window-size=2000,900"]
    browser += ["--virtual-time-budget=20000", "--dump-dom", f"http://127.0.0.1:{port}/"]
    with running_server([*CENTROLAB, "ui", f"--port={port}"], port, workdir / "log") as process:
        page = subprocess.run(browser, capture_output=True, text=True, timeout=180).stdout
        assert_stops_cleanly(process, signal.SIGINT)
    text = re.sub("<[^>]*>", " ", page)
    assert "knn on iris" in text and "dummy on iris" in text and "trial 0" not in text
    assert "standing" in text and str(outcome.best.metrics["accuracy"])[:4] in text
    assert f"http://127.0.0.1:{port}/#/experiments/" in (workdir / "log").read_text()
    assert not (workdir / "mlflow.db").exists()
