import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from centrolab.tracking import champions
from centrolab.tracking.champions import Move, history, move_champion
from centrolab.tracking.registry import aliases, register_version
from centrolab.tracking.store import open_store
from centrolab.workflows import promotion
from centrolab.workflows.stored import model_folder
from tests.model_fixtures import make_loans, train


@pytest.fixture(scope="module")
def store(model_store):
    with open_store(str(model_store)) as opened:
        pass
    return opened


@pytest.fixture(scope="module")
def dummy_model(model_store):
    return train(model_store, "dummy", "dummy")


@pytest.fixture
def register(store, request):
    """Make these results the versions of a model that is named after the test."""

    def add(*results):
        for result in results:
            register_version(store, request.node.originalname, result.model_uri, "card")
        return request.node.originalname

    return add


@pytest.fixture
def quick(monkeypatch):
    """Leave out the check in a new process, which takes seconds and has tests of its own."""
    monkeypatch.setattr(promotion, "_faults_in_new_process", lambda _: [])


def test_a_version_says_where_it_came_from(store, loans_model):
    version = store.client.get_model_version_by_alias("loans", "challenger")
    run = store.client.get_run(loans_model.run_id)
    assert version.run_id == loans_model.run_id and "logistic" in version.description
    assert version.tags["data_fingerprint"] == run.data.tags["data_fingerprint"]
    assert float(version.tags["score"]) == loans_model.metrics[version.tags["metric"]]
    assert version.tags["config"] == f"runs:/{loans_model.run_id}/config.yaml"


@pytest.mark.parametrize("name", ["a@b", "a/b", "a b", "", ".hidden", "x (lock)", "a'b"])
def test_a_name_that_could_not_be_loaded_is_refused_before_any_work(command, name):
    assert "cannot be called" in command("train", "missing.csv", "--register", name, status=1).err


def test_better_is_promoted_worse_is_refused_and_rollback_retraces(
    command, store, register, loans_model, dummy_model, quick
):
    name = register(dummy_model, loans_model, dummy_model)
    assert "no champion" in command("rollback", name, status=1).err
    command("promote", name, "--version", "1")
    assert "the same data and folds" in command("promote", name, "--version", "2").out
    assert "already" in command("promote", name, "--version", "2").out
    assert "it is worse: balanced_accuracy 0.5000" in command("promote", name, status=1).err
    make_loans(5).to_csv("new.csv", index=False)
    assert "version 2 (champion)" in command("predict", name, "new.csv").err

    assert "Forced" in command("promote", name, "--force").out
    assert "worse" in store.client.get_model_version(name, "3").tags["forced"]
    for restored in (2, 1):
        command("rollback", name)
        assert aliases(store, name)["champion"] == restored
    assert "no champion before" in command("rollback", name, status=1).err
    assert [(move.action, move.version, move.forced) for move in history(store, name)] == [
        ("promote", 1, False),
        ("promote", 2, False),
        ("promote", 3, True),
        ("rollback", 2, False),
        ("rollback", 1, False),
    ]


def test_other_data_or_folds_need_a_test_file(
    command, model_store, register, dummy_model, loans_model, quick
):
    name = register(dummy_model)
    command("promote", name)
    train(model_store, name, overrides=["seed=1"])
    assert "other folds" in command("promote", name, status=1).err
    train(model_store, name, table=make_loans(seed=2))
    assert "other data" in command("promote", name, status=1).err

    make_loans(seed=3).drop(columns="class").to_csv("bare.csv", index=False)
    assert "'class'" in command("promote", name, "--test", "bare.csv", status=1).err
    make_loans(seed=3).to_csv("test.csv", index=False)
    assert "champion's 0.5000 on test.csv" in command("promote", name, "--test", "test.csv").out
    register(dummy_model)
    assert "worse" in command("promote", name, "--test", "test.csv", status=1).err


def test_a_lower_cost_is_better_and_other_costs_are_no_evidence(command, model_store, quick):
    for model, cost in (("dummy", 5), ("logistic", 5), ("logistic", 2)):
        train(model_store, "costly", model, costs={">50K": {"<=50K": cost}})
    command("promote", "costly", "--version", "1")
    assert "expected_cost" in command("promote", "costly", "--version", "2").out
    assert "other costs" in command("promote", "costly", status=1).err


def test_a_candidate_may_need_fewer_columns_but_no_more(
    command, model_store, register, loans_model, quick
):
    name = register(loans_model)
    train(model_store, name, drop=["job"])
    command("promote", name)
    refusal = command("promote", name, "--version", "1", status=1).err
    assert "champion's input columns" in refusal and "'job'" in refusal


def test_a_candidate_must_load_and_reproduce_its_examples(command, model_store, store):
    train(model_store, "broken")
    with model_folder("broken", None) as folder:
        stored = json.loads((folder / "example_predictions.json").read_text())
        stored["data"][0][1] += 0.01
        (folder / "example_predictions.json").write_text(json.dumps(stored))
        assert "does not reproduce" in command("promote", "broken", status=1).err
        (folder / "code" / "centrolab_loader.py").unlink()
        assert "in a new process" in command("promote", "broken", status=1).err
        (folder / "predictor.skops").write_bytes(b"cut short")
        assert "damaged" in command("promote", "broken", status=1).err
    assert "champion" not in aliases(store, "broken")


def test_rollback_follows_moves_by_hand_and_passes_over_deleted_versions(
    command, store, register, loans_model, quick
):
    name = register(*[loans_model] * 4)
    for number in (1, 2, 3):
        command("promote", name, "--version", number)
    store.client.set_registered_model_alias(name, "champion", "4")
    store.client.delete_model_version(name, "2")
    assert "version 3 is the champion" in command("rollback", name).out
    assert "version 1 is the champion" in command("rollback", name).out


def assert_one_history(store, name, moves):
    recorded = history(store, name)
    assert len(recorded) == moves
    assert [move.previous for move in recorded] == [None, *(m.version for m in recorded[:-1])]
    assert aliases(store, name)["champion"] == recorded[-1].version


def test_promotions_from_two_processes_leave_one_history(store, register, loans_model):
    name = register(loans_model, loans_model)
    words = [sys.executable, "-m", "centrolab", "promote", name, "--tracking-uri", store.uri]
    processes = [subprocess.Popen([*words, "--version", number]) for number in "12"]
    assert [process.wait() for process in processes] == [0, 0]
    assert_one_history(store, name, 2)


@pytest.mark.parametrize("is_remote", [False, True])
def test_many_moves_at_once_leave_one_history(is_remote, model_store, request):
    uri = request.getfixturevalue("mlflow_server") if is_remote else str(model_store)
    model_uri = train(uri, "raced").model_uri

    def contend(number):
        while not move_champion(
            store, "raced", Move("promote", number, aliases(store, "raced").get("champion"))
        ):
            pass

    with open_store(uri) as store, ThreadPoolExecutor(6) as pool:
        numbers = [register_version(store, "raced", model_uri, "") for _ in range(6)]
        list(pool.map(contend, numbers))
        assert_one_history(store, "raced", 6)


def test_the_lock_of_a_killed_process_is_taken_over(
    command, store, register, loans_model, quick, monkeypatch
):
    name = register(loans_model)
    store.client.create_registered_model(f"{name} (lock)")
    monkeypatch.setattr(champions, "ABANDONED_SECONDS", 0.2)
    command("promote", name)
    assert not store.client.search_registered_models("name LIKE '%(lock)'")
