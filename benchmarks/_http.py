"""A scoring server on loopback, and timed calls."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil


@contextmanager
def serving(command: list[str]) -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen([*command, f"--port={port}"], env=os.environ | path, **quiet)
    try:
        while True:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            if process.poll() is not None:
                raise RuntimeError(f"{command} did not start")
            time.sleep(0.2)
        yield port
    finally:
        family = [*process.children(recursive=True), process]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.terminate()
        psutil.wait_procs(family, 10)


def post(connection: http.client.HTTPConnection, body: bytes) -> object:
    """The answer for one row, or None after an error."""
    connection.request("POST", "/invocations", body, {"Content-Type": "application/json"})
    reply = connection.getresponse()
    text = reply.read()
    return json.loads(text)["predictions"][0] if reply.status == 200 else None


def medians(calls: list[Callable[[], object]], turns: int, warm_up: int) -> np.ndarray:
    seconds = np.empty((turns + warm_up, len(calls)))
    for turn, at in np.ndindex(seconds.shape):
        started = time.perf_counter()
        answer = calls[at]()
        seconds[turn, at] = time.perf_counter() - started
        assert answer is not None
    return np.median(seconds[warm_up:], axis=0)
