"""A process that runs jobs, and that can be killed when one overruns without harming the others.

`concurrent.futures` pools break as a whole when one process dies, and `multiprocessing` needs the
caller's script to guard its main module. Here the child is a plain `python -m`, fed through a pipe.
"""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from logging.handlers import QueueHandler
from types import SimpleNamespace
from typing import IO, Any

import cloudpickle

from centrolab.evaluation.jobs import Failure, Job, Workbench, run_job

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)
_LOST = (EOFError, OSError, ValueError, pickle.UnpicklingError)


def _send(message: Any, pipe: IO[bytes]) -> None:
    cloudpickle.dump(message, pipe)
    pipe.flush()


class WorkerProcess:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def run(self, job: Job, time_limit: float | None, deadline: float | None) -> Any:
        """The job's result. If its process dies it gets one more, as the fault may be another's."""
        for _ in range(2):
            overran = threading.Event()
            left = float("inf")
            try:
                process = self._process or self._start()
                if deadline is not None and (left := deadline - time.time()) <= 0:
                    return Failure("out of time", out_of_time=True)
                return self._timed(process, job, min(left, time_limit or left), overran)
            except _LOST:
                status = self._stop()
            if overran.is_set():
                if time_limit is None or left < time_limit:
                    return Failure("out of time", out_of_time=True)
                return Failure(f"it took more than tune.trial_timeout, {time_limit:g} s")
        return Failure(f"its worker process died with status {status}, perhaps out of memory")

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        if self._closed:
            raise EOFError
        self._process = process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is for the driver, which ends its workers
        )
        self._exchange(process, (self._bench, logging.getLogger("centrolab").getEffectiveLevel()))
        return process

    def _timed(
        self, process: subprocess.Popen[bytes], job: Job, seconds: float, overran: threading.Event
    ) -> Any:
        if seconds == float("inf"):
            return self._exchange(process, job)

        def kill() -> None:
            overran.set()
            process.kill()

        timer = threading.Timer(seconds, kill)
        timer.start()
        try:
            return self._exchange(process, job)
        finally:
            timer.cancel()

    @staticmethod
    def _exchange(process: Any, message: Any) -> Any:
        _send(message, process.stdin)
        while isinstance(reply := pickle.load(process.stdout), logging.LogRecord):
            logging.getLogger(reply.name).handle(reply)
        return reply

    def _stop(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        return process.wait()


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what an estimator prints must not land among the replies
    bench, level = pickle.load(sys.stdin.buffer)
    # The driver shows the messages, so that it can drop those that every worker sends.
    to_driver: Any = SimpleNamespace(put_nowait=lambda record: _send(record, replies))
    logging.getLogger("centrolab").addHandler(QueueHandler(to_driver))
    logging.getLogger("centrolab").setLevel(level)
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()

    def listen() -> None:
        with suppress(*_LOST):
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        os._exit(0)  # the driver is gone, perhaps by SIGKILL: do not finish the running job

    threading.Thread(target=listen, daemon=True).start()
    _send("ready", replies)
    while True:
        _send(run_job(bench, jobs.get()), replies)


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        _serve()
    os._exit(0)
