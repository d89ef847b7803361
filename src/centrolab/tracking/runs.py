"""MLflow runs that a killed process leaves in a state which the next one can mend."""

import math
import re
import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from platform import python_version
from tempfile import TemporaryDirectory
from typing import Any, Self

import psutil
from mlflow.entities import Metric, Param, RunTag
from mlflow.entities import Run as StoredRun

from centrolab.tracking.store import Store

FORMAT_VERSION = 1
_OWNER = "centrolab.owner"
_LIBRARIES = (
    "centrolab", "hydra-core", "imbalanced-learn", "lightgbm", "mlflow", "numba", "numpy",
    "optuna", "pandas", "scikit-learn", "scipy",
)  # fmt: skip


@cache
def library_versions() -> dict[str, str]:
    versions = {"python": python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def _process_name(pid: int) -> str | None:
    """Host, id and start time: an id alone may have passed to another process."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return f"{socket.gethostname()} {pid} {process.create_time() - psutil.boot_time():.2f}"
    return None


def metric_name(text: str) -> str:
    """MLflow rejects a whole batch over one character that it dislikes."""
    return re.sub(r"[^\w.\- ]", "_", text)[:250]


@dataclass
class Run:
    store: Store
    experiment_id: str
    id: str

    @classmethod
    def start(
        cls,
        store: Store,
        experiment_id: str,
        name: str,
        tags: dict[str, Any],
        started: float | None = None,
    ) -> Self:
        tags = {key: str(value) for key, value in (tags | _own_tags()).items()}
        start_time = int((started or time.time()) * 1000)
        stored = store.client.create_run(experiment_id, start_time, tags, name)
        return cls(store, experiment_id, stored.info.run_id)

    def reopen(self) -> None:
        self.log(tags=_own_tags())
        self.store.client.update_run(self.id, "RUNNING")

    def log(
        self,
        *,
        params: dict[str, Any] | None = None,
        metrics: dict[str, float] | None = None,
        series: dict[str, list[tuple[int, float]]] | None = None,
        tags: dict[str, Any] | None = None,
        step: int = 0,
    ) -> None:
        """One batch. `series` holds metrics with a value per step."""
        now = int(time.time() * 1000)
        points = {name: [(step, value)] for name, value in (metrics or {}).items()} | (series or {})
        self.store.client.log_batch(
            self.id,
            [
                Metric(metric_name(name), float(value), now, at)
                for name, values in points.items()
                for at, value in values
                if math.isfinite(value)
            ],
            [Param(metric_name(key), str(value)[:6000]) for key, value in (params or {}).items()],
            [RunTag(metric_name(key), str(value)[:5000]) for key, value in (tags or {}).items()],
        )

    def log_files(self, files: dict[str, bytes | str]) -> None:
        with TemporaryDirectory() as folder:
            for name, content in files.items():
                data = content.encode() if isinstance(content, str) else content
                (Path(folder) / name).write_bytes(data)
            self.store.client.log_artifacts(self.id, folder)

    def end(self, status: str = "FINISHED", ended: float | None = None) -> None:
        self.store.client.set_terminated(self.id, status, int((ended or time.time()) * 1000))


def _own_tags() -> dict[str, Any]:
    return {_OWNER: _process_name(psutil.Process().pid), "centrolab.format": FORMAT_VERSION}


def search_runs(store: Store, experiment_ids: list[str], condition: str) -> Iterator[StoredRun]:
    """All runs that meet the condition, the newest first."""
    token = None
    while True:
        page = store.client.search_runs(experiment_ids, condition, page_token=token)
        yield from page
        if not (token := page.token):
            return


def close_abandoned_runs(store: Store, *, own: bool = False) -> None:
    """Mark as KILLED what a dead process here left running; with `own`, this one's runs too."""
    experiments = [each.experiment_id for each in store.client.search_experiments()]
    for stored in list(search_runs(store, experiments, "attributes.status = 'RUNNING'")):
        owner = stored.data.tags.get(_OWNER, "")
        host, _, pid = owner.rpartition(" ")[0].rpartition(" ")
        if host != socket.gethostname():
            continue
        if _process_name(int(pid)) == owner and not (own and owner == _own_tags()[_OWNER]):
            continue
        run = Run(store, stored.info.experiment_id, stored.info.run_id)
        source = f"source_run_id = '{run.id}'"
        for model in store.client.search_logged_models([run.experiment_id], source):
            if model.status == "PENDING":
                store.client.finalize_logged_model(model.model_id, "FAILED")
        run.end("KILLED")
