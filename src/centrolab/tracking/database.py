"""The local SQLite store: safe to create from several processes, quick to write, free to move."""

import glob
import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from filelock import FileLock
from mlflow import MlflowClient
from sqlalchemy import Engine, event

# A tag of the default experiment: where the artifacts were when the store was last opened.
_ROOT_TAG = "centrolab.artifact_root"
_PATH_COLUMNS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "storage_location"),
    ("model_versions", "source"),
]
_prepared: set[str] = set()

# It logs a traceback for every database error, which it then raises and we report in a line.
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)


def sqlite_uri(path: Path) -> str:
    return "sqlite:///" + quote(path.as_posix(), safe="/:")


def prepare_database(path: Path, artifacts: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not path.exists() or not path.stat().st_size:
            _create(path, artifacts)
        _follow_move(path, artifacts)
    _prepared.add(str(path))


def _create(path: Path, artifacts: Path) -> None:
    """Build it elsewhere and rename it, so that a kill leaves no half-migrated database."""
    draft = path.with_name(f".{path.name}.new")
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.new*"):
        leftover.unlink()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        scratch = Path(folder) / "mlflow.db"
        MlflowClient(sqlite_uri(scratch)).set_experiment_tag("0", _ROOT_TAG, artifacts.as_uri())
        with closing(sqlite3.connect(scratch)) as source:
            with source:
                source.execute(
                    "UPDATE experiments SET artifact_location = ?", [f"{artifacts.as_uri()}/0"]
                )
            source.execute("VACUUM INTO ?", [str(draft)])
    with closing(sqlite3.connect(draft)) as database:
        database.execute("PRAGMA journal_mode = WAL")
    draft.replace(path)


def _follow_move(path: Path, artifacts: Path) -> None:
    """MLflow stores absolute paths, which a moved or copied folder has to have rewritten."""
    new = artifacts.as_uri()
    with closing(sqlite3.connect(path, timeout=30)) as database, database:
        found = database.execute("SELECT value FROM experiment_tags WHERE key = ?", [_ROOT_TAG])
        (old,) = found.fetchone() or (new,)
        if old == new:
            return
        for table, column in _PATH_COLUMNS:
            database.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE substr({column}, 1, length(:old)) = :old",
                {"old": f"{old}/", "new": f"{new}/"},
            )
        database.execute("UPDATE experiment_tags SET value = ? WHERE key = ?", [new, _ROOT_TAG])


@event.listens_for(Engine, "connect")
def _sync_at_checkpoints(connection: Any, _: Any) -> None:
    """With a write-ahead log this survives any crash, and saves an fsync per write."""
    if isinstance(connection, sqlite3.Connection):
        file = connection.execute("PRAGMA database_list").fetchone()[2]
        if file in _prepared and connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            connection.execute("PRAGMA synchronous = NORMAL")
