"""Real servers on 127.0.0.1, started and stopped by the tests that need them."""

import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

POSTGRES_PASSWORD = "hunter2-in-a-uri"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_server(command, port, log, path="/health", **options):
    """Start `command` in a process group of its own, and wait until it answers."""
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        deadline = time.monotonic() + 180
        while not _answers(port, path):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command} did not start:\n{log.read_text()}")
            time.sleep(0.1)
        yield process
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(port, path):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 5) as connection:
        connection.sendall(f"GET {path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode())
        return b" 200 " in connection.recv(64)
    return False


def _postgres_programs():
    """Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if not any(found):
        pytest.skip("needs PostgreSQL: install the postgresql package")
    return Path(next(filter(None, found))).resolve().parent


@pytest.fixture(scope="session")
def postgres_url():
    """A function that makes an empty database and returns its URL, which holds a password."""
    pytest.importorskip("psycopg2", reason="needs the 'postgres' extra")
    programs, port, numbers = _postgres_programs(), free_port(), itertools.count()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root

    # pytest's own temporary folders are closed to other users.
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            environment = os.environ | {"PGPASSWORD": POSTGRES_PASSWORD, "LC_ALL": "C"}
            options = {"cwd": folder, "user": user, "env": environment, "capture_output": True}
            done = subprocess.run([programs / program, *arguments], text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr

        def new_database():
            name = f"test_{next(numbers)}"
            run("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "centro", name)
            return f"postgresql+psycopg2://centro:{POSTGRES_PASSWORD}@127.0.0.1:{port}/{name}"

        Path(folder, "password").write_text(POSTGRES_PASSWORD)
        if user:
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, user)
        run("initdb", "data", "-U", "centro", "-A", "md5", "--pwfile=password", "-E", "UTF8", "-N")
        settings = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off"
        run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", settings)
        try:
            yield new_database
        finally:
            run("pg_ctl", "stop", "--wait", "-D", "data", "-m", "immediate")


@pytest.fixture(scope="session")
def mlflow_server(postgres_url, tmp_path_factory):
    """The URL of an `mlflow server` with a PostgreSQL backend and proxied artifacts."""
    folder, port = tmp_path_factory.mktemp("mlflow-server"), free_port()
    command = [sys.executable, "-m", "mlflow", "server", "--workers", "1"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--backend-store-uri", postgres_url()]
    command += ["--serve-artifacts", "--artifacts-destination", str(folder / "artifacts")]
    quiet = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with running_server(command, port, folder / "log", cwd=folder, env=os.environ | quiet):
        yield f"http://127.0.0.1:{port}"
