"""Where jobs run: in this process while that is quickest, else in worker processes."""

import queue
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from joblib import cpu_count

from centrolab.config.schema import ExecutorOptions
from centrolab.errors import missing_extra
from centrolab.evaluation.jobs import Job, Workbench, run_job
from centrolab.search.worker import WorkerProcess

# Starting workers takes about a second and a half, which this much remaining work repays.
_SECONDS_WORTH_WORKERS = 4.0
_CELLS_WORTH_WORKERS = 200_000
_MAX_DEFAULT_WORKERS = 16


class Executor(Protocol):
    @property
    def workers(self) -> int: ...

    def capacity(self, remaining_jobs: int) -> int:
        """How many jobs may be under way now."""

    def submit(self, job: Job, time_limit: float | None, deadline: float | None) -> Future[Any]: ...

    def close(self) -> None: ...


def default_workers() -> int:
    return min(cpu_count(), _MAX_DEFAULT_WORKERS)


class LocalExecutor:
    """`killable` asks for worker processes in any case, as only those can be given a time limit."""

    def __init__(self, bench: Workbench, jobs: int | None, killable: bool) -> None:
        self._bench = bench
        self._size = jobs or default_workers()
        self._inline_seconds: list[float] = []
        self._threads: ThreadPoolExecutor | None = None
        self._processes = [WorkerProcess(bench) for _ in range(self._size)]
        self._idle: queue.LifoQueue[WorkerProcess] = queue.LifoQueue()
        for process in self._processes:
            self._idle.put(process)
        large = any(entry.task.X.size > _CELLS_WORTH_WORKERS for entry in bench.entries)
        if killable or (self._size > 1 and (jobs or large)):
            self._threads = ThreadPoolExecutor(self._size)

    @property
    def workers(self) -> int:
        return self._size if self._threads else 1

    def capacity(self, remaining_jobs: int) -> int:
        # The first job also pays for imports, so it says little about the rest.
        timed = self._inline_seconds[1:]
        if self._threads is None and self._size > 1 and timed:
            ahead = remaining_jobs * sum(timed) / len(timed)
            if ahead > _SECONDS_WORTH_WORKERS and remaining_jobs > 2:
                self._threads = ThreadPoolExecutor(self._size)
        return 2 * self._size if self._threads else 1

    def submit(self, job: Job, time_limit: float | None, deadline: float | None) -> Future[Any]:
        if self._threads is not None:
            return self._threads.submit(self._run_in_process, job, time_limit, deadline)
        started = time.perf_counter()
        future: Future[Any] = Future()
        future.set_result(run_job(self._bench, job))
        self._inline_seconds = [*self._inline_seconds[-20:], time.perf_counter() - started]
        return future

    def _run_in_process(self, job: Job, time_limit: float | None, deadline: float | None) -> Any:
        process = self._idle.get()
        try:
            return process.run(job, time_limit, deadline)
        finally:
            self._idle.put(process)

    def close(self) -> None:
        if self._threads is not None:
            self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.close()


def open_executor(options: ExecutorOptions, bench: Workbench, killable: bool) -> Executor:
    if options.kind == "local":
        return LocalExecutor(bench, options.jobs, killable)
    try:
        from centrolab.search.dask_executor import DaskExecutor
    except ModuleNotFoundError as error:
        raise missing_extra("dask", "executor=dask") from error
    return DaskExecutor(bench, options.address, options.jobs or default_workers())
