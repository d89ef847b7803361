"""Find and open the store, and turn its faults into clear errors."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy import make_url
from sqlalchemy.exc import SQLAlchemyError

from centrolab.credentials import redact
from centrolab.errors import UserError, missing_extra
from centrolab.tracking.database import prepare_database, sqlite_uri


@dataclass
class Store:
    uri: str  # may hold credentials: show `redact(uri)`
    folder: Path  # on this machine, for studies, locks and reports
    client: MlflowClient

    @property
    def is_server(self) -> bool:
        return self.uri.startswith(("http", "databricks"))

    def subfolder(self, name: str) -> Path:
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def save_report(self, command: str, page: str) -> Path:
        stamp = datetime.now().strftime("%Y%m%d-%H%M%S-%f")[:-3]
        path = self.subfolder("reports") / f"{stamp}-{command}.html"
        path.write_text(page, encoding="utf-8")
        return path

    def experiment_id(self, name: str) -> str:
        """Create the experiment if need be. A server decides where its artifacts go."""
        if self.client.get_experiment_by_name(name) is None:
            location = self.folder / "artifacts" / re.sub(r"[^\w-]", "_", name)[:80]
            try:
                self.client.create_experiment(name, None if self.is_server else location.as_uri())
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another process was first
                    raise
        experiment: Any = self.client.get_experiment_by_name(name)
        if experiment.lifecycle_stage == "deleted":
            raise UserError(
                f"The experiment {name!r} is deleted. Set tracking.experiment to another name, or "
                f"run: mlflow experiments restore --experiment-id {experiment.experiment_id}"
            )
        return str(experiment.experiment_id)


@contextmanager
def store_faults(uri: str) -> Iterator[None]:
    try:
        yield
    except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
        cause = redact(" ".join(str(error).split("[SQL:")[0].split()))[:300]
        if "Max retries exceeded" in cause or "Connection" in type(error).__name__:
            cause = "it does not answer"
        raise UserError(
            f"Cannot use the MLflow store at {redact(uri)}: {cause}\n"
            "Run the same command once that is fixed; a sweep resumes, and loses no finished trial."
        ) from None


@contextmanager
def open_store(uri: str | None = None, *, create: bool = True) -> Iterator[Store]:
    """`uri`, else `MLFLOW_TRACKING_URI`, else `mlruns/` in the working directory.

    A plain path names a folder like `mlruns/`. `create=False` is for commands that only read.
    """
    uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or "mlruns"
    folder, database = Path("mlruns").resolve(), None
    with store_faults(uri):
        if uri.startswith("sqlite:"):
            database = Path(make_url(uri).database or "").resolve()
        elif uri.startswith("file:"):
            database = Path(url2pathname(urlsplit(uri).path)).resolve() / "mlflow.db"
        elif "://" not in uri and uri != "databricks":
            database = Path(uri).expanduser().resolve() / "mlflow.db"
        if database is not None:
            if not create and not database.exists():
                raise UserError(
                    f"There is no store at {database.parent}; run `centrolab compare` first."
                )
            folder, uri = database.parent, sqlite_uri(database)
            prepare_database(database, folder / "artifacts")
        try:
            client = MlflowClient(uri, uri)
        except ModuleNotFoundError as error:
            raise missing_extra("postgres", f"The store at {redact(uri)}") from error
        yield Store(uri, folder, client)
