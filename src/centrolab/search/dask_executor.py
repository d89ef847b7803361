"""Jobs on a Dask cluster, whose workers need centrolab but no shared disk and no store."""

import logging
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from typing import Any
from uuid import uuid4

import dask.config
from distributed import Client, KilledWorker, LocalCluster, WorkerPlugin, get_worker

from centrolab.credentials import redact
from centrolab.errors import UserError
from centrolab.evaluation.jobs import Failure, Job, Workbench, run_job
from centrolab.search.worker import WorkerProcess

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
# Dask has its workers hand freed memory back at once, which slows a forest's fit by a quarter.
_KEEP_FREED_MEMORY = {"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None}


class _Holder(WorkerPlugin):
    """Dask gives a plugin once to every worker, those that join later included."""

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        self.processes: dict[int, WorkerProcess] = {}

    def teardown(self, worker: Any) -> None:
        for process in self.processes.values():
            process.close()


def _run(holder_name: str, job: Job, time_limit: float | None, deadline: float | None) -> Any:
    holder: Any = get_worker().plugins[holder_name]
    if time_limit is None and deadline is None:
        return run_job(holder.bench, job)
    # A thread cannot be stopped, so a job with a limit runs in a child of the worker.
    process = holder.processes.setdefault(threading.get_ident(), WorkerProcess(holder.bench))
    return process.run(job, time_limit, deadline)


class DaskExecutor:
    def __init__(self, bench: Workbench, address: str | None, local_workers: int) -> None:
        self._name = f"centrolab-{uuid4().hex}"
        self._pending: set[Any] = set()
        self._counted = (0.0, 0)
        with ExitStack() as stack:
            stack.enter_context(dask.config.set(_KEEP_FREED_MEMORY))
            cluster = address or stack.enter_context(
                LocalCluster(
                    n_workers=local_workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                    worker_dashboard_address="127.0.0.1:0",
                    silence_logs=logging.CRITICAL,
                )
            )
            try:
                self._client = Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise UserError(
                    f"No Dask scheduler answers at {redact(str(address))}; check executor.address."
                ) from error
            stack.callback(self._client.close)
            self._client.register_plugin(_Holder(bench), name=self._name)
            self._stack = stack.pop_all()
        if not self._threads():
            log.info("Waiting for a worker to join the Dask cluster.")

    def _threads(self) -> int:
        checked, count = self._counted
        if time.monotonic() - checked > 2:
            with suppress(OSError):  # a lost scheduler shows in the jobs' results
                count = sum(self._client.nthreads().values())
            self._counted = (time.monotonic(), count)
        return count

    @property
    def workers(self) -> int:
        return max(1, self._threads())

    def capacity(self, remaining_jobs: int) -> int:
        return 2 * self.workers

    def submit(self, job: Job, time_limit: float | None, deadline: float | None) -> Future[Any]:
        answer: Future[Any] = Future()

        def relay(remote: Any) -> None:
            self._pending.discard(remote)
            try:
                answer.set_result(remote.result())
            except KilledWorker:
                answer.set_result(Failure("every Dask worker that tried it died"))
            except BaseException as error:
                answer.set_exception(self._lost(error))

        try:
            remote = self._client.submit(_run, self._name, job, time_limit, deadline, pure=False)
        except Exception as error:
            raise self._lost(error) from error
        self._pending.add(remote)
        remote.add_done_callback(relay)
        return answer

    @staticmethod
    def _lost(error: BaseException) -> UserError:
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"
        return UserError(f"The Dask cluster failed ({redact(cause)}).\nThe same command resumes.")

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.cancel(list(self._pending))
                self._client.unregister_worker_plugin(self._name)
        self._stack.close()
