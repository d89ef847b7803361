"""The whole way from a table to an export, on stores that are not a folder."""

from pathlib import Path

import pytest

from centrolab.tracking.store import open_store
from tests.model_fixtures import make_loans
from tests.server_fixtures import POSTGRES_PASSWORD


@pytest.fixture(params=["server", "database"])
def remote(request, monkeypatch, command):
    if request.param == "server":
        address = request.getfixturevalue("mlflow_server")
        uri = address.replace("://", f"://someone:{POSTGRES_PASSWORD}@")
    else:
        uri = request.getfixturevalue("postgres_url")()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    return uri


def test_the_whole_flow_works_remotely_and_keeps_the_password_to_itself(remote, command, workdir):
    make_loans().to_csv("loans.csv", index=False)
    train = ["train", "loans.csv", "--target=class", "--register=far", "--jobs=1", "cv.folds=2"]
    printed = [
        command(*train, "model=dummy", f"tracking.uri='{remote}'"),
        command("promote", "far"),
        command(*train, "model=logistic"),
        command("promote", "far", "--test", "loans.csv"),
        command("predict", "far", "loans.csv", "--output", "remote.csv"),
        command("export", "far", "out/far"),
        command("predict", "out/far", "loans.csv", "--output", "exported.csv"),
        command("rollback", "far"),
        command("predict", "far", "loans.csv"),
        command("predict", f"models:/m-{'0' * 32}", "loans.csv", status=1),
    ]
    assert "far version 2 (champion)" in printed[4].err
    assert "far version 1 (champion)" in printed[8].err
    assert Path("remote.csv").read_text() == Path("exported.csv").read_text()

    with open_store(remote) as store:
        version = store.client.get_model_version("far", "1")
        stored = [version, store.client.get_registered_model("far")]
        stored += [store.client.get_run(version.run_id)]
        store.client.download_artifacts(version.run_id, "config.yaml", str(workdir))
    if store.is_server:
        assert version.source.startswith("mlflow-artifacts:")
        printed.append(command("ui"))
        assert printed[-1].out.startswith("http://127.0.0.1:") and "/runs?" in printed[-1].out
    files = [file.read_bytes() for file in workdir.rglob("*") if file.is_file()]
    assert POSTGRES_PASSWORD not in repr([printed, stored, files])
