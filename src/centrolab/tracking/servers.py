"""Run one of MLflow's web apps inside this process, on 127.0.0.1."""

import errno
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import uvicorn

from centrolab.errors import UserError

HOST = "127.0.0.1"


def claim_port(port: int) -> socket.socket:
    """Port 0 takes any free one."""
    if not 0 <= port <= 65535:
        raise UserError(f"--port must be between 0 and 65535, not {port}.")
    # With the protocol named, asyncio sets TCP_NODELAY; without it, each reply waits 40 ms.
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if os.name == "posix":  # Windows would let two servers share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    with _port_faults(listener, port):
        listener.bind((HOST, port))
    return listener


@contextmanager
def _port_faults(listener: socket.socket, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        listener.close()
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"is closed ({error.strerror})"
        raise UserError(f"Port {port} {cause}. Choose another with --port.") from None


def run_server(app: Any, listener: socket.socket, ready: Callable[[str], None]) -> None:
    """Serve until interrupted, then finish the open requests. `ready` is given the address."""
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=5)
    port = listener.getsockname()[1]
    with _port_faults(listener, port):  # another server may have started meanwhile
        listener.listen(config.backlog)
    with suppress(KeyboardInterrupt):
        ready(f"http://{HOST}:{port}")
        uvicorn.Server(config).run([listener])
