"""Sweeps as real processes: killed, run side by side, limited in time, on Dask and PostgreSQL."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import optuna
import psutil
import pytest

import centrolab
from centrolab.errors import UserError
from centrolab.tracking.store import open_store
from tests.server_fixtures import free_port

pytestmark = pytest.mark.usefixtures("workdir")
FOREST = ["data=iris", "model=random_forest", "model.n_estimators=8"]


@contextmanager
def started(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", *arguments], **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.01)


def stored_trials():
    """The finished trials in the default store's journals, in the order of their arrival."""
    lines = [
        line
        for path in Path("mlruns/studies").glob("*.log")
        for line in path.read_text().splitlines(True)
    ]
    entries = [json.loads(line) for line in lines if line.endswith("\n")]
    return [
        entry["user_attrs"]["trial"] for entry in entries if "trial" in entry.get("user_attrs", {})
    ]


def all_runs(client):
    return client.search_runs([each.experiment_id for each in client.search_experiments()])


def assert_whole(client, trials):
    runs = all_runs(client)
    logged = [
        int(run.data.tags["trial"])
        for run in runs
        if "f1" in run.data.metrics and "trial" in run.data.tags
    ]
    assert sorted(logged) == list(range(trials))
    assert [run.info.status for run in runs] == ["FINISHED"] * (trials + 1)


def tune(trials, *overrides, **options):
    return centrolab.tune(overrides=[*FOREST, f"tune.trials={trials}", *overrides], **options).best


def test_no_trial_is_lost_or_doubled_by_sigkill(client):
    moments, seen = random.Random(0), []
    for _ in range(3):
        with started("centrolab", "tune", *FOREST, "tune.trials=40", "--jobs", "1") as process:
            wait_until(lambda: len(stored_trials()) > len(seen) + 1)  # noqa: B023
            time.sleep(moments.uniform(0, 0.1))
            process.kill()
        assert stored_trials()[: len(seen)] == seen
        seen = stored_trials()
    resumed = tune(40)
    assert stored_trials()[: len(seen)] == seen
    assert_whole(client, 40)
    unbroken = tune(40, fresh=True)
    assert [t.params for t in resumed.search.trials] == [t.params for t in unbroken.search.trials]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_closes_the_runs_ends_the_workers_and_prints_the_best(client, number):
    with started(
        "centrolab", "tune", "data=wine", "model=logistic", "tune.trials=9999", "--jobs", "2"
    ) as process:
        wait_until(lambda: len(stored_trials()) > 2)
        workers = psutil.Process(process.pid).children()
        process.send_signal(number)
        _, messages = process.communicate()
    assert process.returncode == 130
    assert "best so far" in messages and "Traceback" not in messages
    assert "RUNNING" not in {run.info.status for run in all_runs(client)}
    assert workers and not any(worker.is_running() for worker in workers)


def test_tidying_spares_a_live_process_and_orphaned_workers_exit(client):
    def statuses():
        return [run.info.status for run in all_runs(client) if run.data.tags["kind"] == "tune"]

    with started(
        "centrolab", "tune", "data=wine", "model=logistic", "tune.trials=9999", "--jobs", "2"
    ) as process:
        wait_until(stored_trials)
        centrolab.train("iris", model="dummy")
        assert statuses() == ["RUNNING"]
        workers = psutil.Process(process.pid).children()
        process.kill()
        process.communicate()  # returns once the workers, which share its pipes, are gone too
    centrolab.train("iris", model="dummy")
    assert workers and statuses() == ["KILLED"]


def test_four_processes_start_on_an_empty_store():
    command = [sys.executable, "-m", "centrolab", "tune", *FOREST, "tune.trials=3", "--json"]
    processes = [
        subprocess.Popen([*command, f"seed={at // 2}"], stdout=subprocess.PIPE) for at in range(4)
    ]
    results = [json.loads(process.communicate()[0])["results"][0] for process in processes]
    assert [result["status"] for result in results] == ["ok"] * 4
    assert len({result["run_id"] for result in results}) == 2
    assert len(stored_trials()) == 6


def test_a_trial_over_its_time_limit_fails_alone():
    space = [
        "model.n_estimators=choice(2,900000,3)",
        "model.max_features=sqrt",
        "model.min_samples_leaf=1",
    ]
    result = tune(5, *space, "model.class_weight=null", "tune.trial_timeout=5", jobs=1)
    errors = {trial.params["n_estimators"]: trial.error for trial in result.search.trials}
    assert errors == {2: None, 3: None, 900000: "it took more than tune.trial_timeout, 5 s"}


def test_a_timeout_ends_the_search_and_still_gives_a_model():
    outcome = centrolab.tune(
        "wine", model="logistic", overrides=["tune.trials=99999", "tune.timeout=6"]
    )
    assert outcome.best.metrics["accuracy"] > 0.8
    assert "of 99999 trials" in outcome.rankings[0].notes[0]


def test_a_full_disk_gives_a_clear_error_and_the_next_run_logs_what_is_missing(client):
    tune(2)
    # Past this file size every write fails, as it does on a full disk.
    script = (
        "import resource, sys; from centrolab.cli.main import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000,) * 2); sys.exit(main(sys.argv[1:]))"
    )
    command = [sys.executable, "-c", script, "tune", *FOREST, "tune.trials=30", "--jobs", "1"]
    failed = subprocess.run(command, capture_output=True, text=True)
    assert failed.returncode == 1
    assert "error: Cannot" in failed.stderr and "Traceback" not in failed.stderr
    seen = stored_trials()
    tune(30)
    assert stored_trials()[: len(seen)] == seen
    assert_whole(client, 30)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def test_a_local_dask_cluster_gives_the_local_results():
    remote = tune(6, "executor=dask", "tune.trial_timeout=60", jobs=1)
    local = tune(6, fresh=True)
    assert remote.params == local.params
    assert remote.metrics["log_loss"] == local.metrics["log_loss"]


def test_a_cluster_with_a_remote_store_and_postgresql_survives_a_lost_worker(
    mlflow_server, postgres_url, tmp_path_factory
):
    port, storage = free_port(), postgres_url()
    address = f"tcp://127.0.0.1:{port}"
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["distributed.cli.dask_worker", address, "--nthreads", "1", "--no-nanny", *loopback]
    elsewhere = tmp_path_factory.mktemp("worker")
    experiment = f"cluster-{os.getpid()}"
    settings = [
        f"executor.address={address}",
        f"tracking.uri={mlflow_server}",
        f"tune.storage='{storage}'",
    ]
    settings += [f"tracking.experiment={experiment}", "tune.trials=30"]
    with (
        started("distributed.cli.dask_scheduler", "--port", str(port), *loopback, **QUIET),
        started(*worker, cwd=elsewhere, **QUIET) as doomed,
        started(*worker, cwd=elsewhere, **QUIET),
        open_store(mlflow_server) as store,
    ):
        wait_until(lambda: listening(port))
        experiments = [store.experiment_id(experiment)]
        with started("centrolab", "tune", *FOREST, *settings, "--json") as driver:
            wait_until(lambda: len(store.client.search_runs(experiments)) > 5 or driver.poll())
            doomed.kill()
            output, messages = driver.communicate()
        assert driver.returncode == 0, messages
        assert [run.info.status for run in store.client.search_runs(experiments)] == [
            "FINISHED"
        ] * 31
    study = optuna.load_study(study_name=None, storage=storage)
    assert (
        study.best_value == json.loads(output)["results"][0]["metrics"]["search_balanced_accuracy"]
    )
    assert len(study.trials) == 30
    assert not (elsewhere / "mlruns").exists()


def test_a_tracking_server_that_goes_away_loses_no_trial(client, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    port = free_port()
    uri = f"http://me:s3cret@127.0.0.1:{port}"

    @contextmanager
    def server():
        command = ["mlflow", "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
        command += ["--backend-store-uri", client.tracking_uri]
        env = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        with started(*command, env=env, start_new_session=True, **QUIET) as process:
            try:
                wait_until(lambda: listening(port))
                yield
            finally:
                os.killpg(process.pid, signal.SIGKILL)
        wait_until(lambda: not listening(port))

    with ExitStack() as later:
        with server():
            command = ["centrolab", "tune", *FOREST, "tune.trials=30", f"tracking.uri='{uri}'"]
            driver = later.enter_context(started(*command))
            wait_until(lambda: len(stored_trials()) > 2)
        _, messages = driver.communicate()
    assert driver.returncode == 1
    assert "Cannot use the MLflow store" in messages
    assert "s3cret" not in messages and "Traceback" not in messages
    seen = stored_trials()
    with server():
        tune(30, f"tracking.uri='{uri}'")
    assert stored_trials()[: len(seen)] == seen
    assert_whole(client, 30)


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    monkeypatch.setattr("centrolab.search.dask_executor._CONNECT_SECONDS", 0.2)
    with pytest.raises(UserError, match="No Dask scheduler answers"):
        tune(2, f"executor.address=tcp://127.0.0.1:{free_port()}")
