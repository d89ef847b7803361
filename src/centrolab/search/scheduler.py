"""Feed an executor from all contestants until they are done, interrupted or out of time."""

import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any

from centrolab.progress import progress_bar
from centrolab.search.contestant import Contestant
from centrolab.search.executors import Executor
from centrolab.search.sweep import Work

# Logging a model and drawing its figures, which the deadline has to leave room for.
_RECORDING_SECONDS = 0.6


@contextmanager
def interruptible() -> Iterator[threading.Event]:
    """Let SIGTERM end a run as Ctrl-C does. The event outlives estimators that swallow Ctrl-C."""
    interrupted = threading.Event()

    def interrupt(*_: Any) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    previous = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def run_contest(
    contestants: list[Contestant],
    executor: Executor,
    interrupted: threading.Event,
    deadline: float | None,
) -> None:
    running: dict[Future[Any], Work] = {}
    with progress_bar("Fitting", sum(each.remaining for each in contestants), "job") as bar:
        while True:
            remaining = sum(each.remaining for each in contestants)
            bar.update(max(0, bar.total - remaining - bar.n))
            cutoff = None if deadline is None else _cutoff(contestants, executor.workers, deadline)
            # A job waits behind each running one, so that no worker idles while results are logged.
            while len(running) < executor.capacity(remaining):
                work = _next_work(contestants, executor.workers, evenly=deadline is not None)
                if work is None:
                    break
                due = cutoff if work.optional else None
                running[executor.submit(work.job, work.time_limit, due)] = work
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if interrupted.is_set():
                    raise KeyboardInterrupt
                running.pop(future).done(future.result())


def _cutoff(contestants: list[Contestant], workers: int, deadline: float) -> float:
    """When searching must end for the closing fits to meet the deadline; past it, stop asking."""
    busy = [each for each in contestants if each.remaining]
    closing = sum(each.closing_seconds() + _RECORDING_SECONDS for each in busy) / workers
    if time.time() > deadline - closing:
        for sweep in (sweep for each in busy for sweep in each.sweeps):
            sweep.stop()
    return deadline - closing


def _next_work(contestants: list[Contestant], workers: int, evenly: bool) -> Work | None:
    """In order, so that results arrive early; under a deadline, in equal shares of time."""
    for contestant in sorted(contestants, key=lambda each: each.seconds) if evenly else contestants:
        if work := contestant.next_work(workers, evenly):
            return work
    return None
