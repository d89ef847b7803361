import os
from pathlib import Path

import pytest

from tests.model_fixtures import command, loans_model, model_store  # noqa: F401
from tests.server_fixtures import mlflow_server, postgres_url  # noqa: F401


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real data sets; tests that ask for it skip where it is absent."""
    folder = os.environ.get("CENTROLAB_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real data sets: set CENTROLAB_DATA to their folder")
    return Path(folder).resolve()


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    """An empty working directory, so that the default store is a new one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return tmp_path


@pytest.fixture
def client(workdir):
    """MLflow's own client on the default store."""
    from centrolab.tracking.store import open_store

    with open_store() as store:
        return store.client
