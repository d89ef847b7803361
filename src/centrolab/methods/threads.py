"""Run a compiled kernel over blocks of rows, on as many cores as the caller allows.

numba's own `parallel=True` is not used: depending on its threading layer it aborts the process
under concurrent callers or after a fork.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

import numba
import sklearn  # noqa: F401  (loads the OpenMP runtime whose thread limit is read below)
from threadpoolctl import LibController, ThreadpoolController

Result = TypeVar("Result")

# A block should outlast the waking of a thread: this many operations take about 0.1 ms.
_MIN_BLOCK_COST = 1 << 20
_MAX_BLOCKS = 32
# Blocks start at multiples of this, so that vector kernels have a partial tile only at the end.
_ROW_MULTIPLE = 64


def map_blocks(
    kernel: Callable[..., Result], n_rows: int, row_cost: int, *args: Any, min_rows: int = 1
) -> list[Result]:
    """Call `kernel(start, stop, *args)` on each block of rows; return the results in row order.

    `row_cost` is the rough number of arithmetic operations per row, and `min_rows` is for kernels
    with a cost per block. The blocks depend on these and on `n_rows` alone, so a sum over the
    results is the same for any number of threads. Small inputs make one block, which runs in the
    calling thread.
    """
    n_blocks = min(n_rows * row_cost // _MIN_BLOCK_COST, n_rows // min_rows, _MAX_BLOCKS)
    if n_blocks < 2:
        return [kernel(0, n_rows, *args)]

    n_blocks = 1 << int(n_blocks).bit_length() - 1  # a power of two divides evenly among the cores
    block_rows = -(-n_rows // n_blocks)
    block_rows += -block_rows % _ROW_MULTIPLE
    starts = range(0, n_rows, block_rows)
    unclaimed = iter(starts)
    results: dict[int, Result] = {}

    def work() -> None:
        for start in unclaimed:
            results[start] = kernel(start, min(start + block_rows, n_rows), *args)

    helpers = [_pool().submit(work) for _ in range(min(allowed_threads(), len(starts)) - 1)]
    try:
        work()
    finally:
        # A helper that is still queued behind another caller's work is no longer needed.
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[start] for start in starts]


def allowed_threads() -> int:
    """The lowest of the limits set through numba, OMP_NUM_THREADS and threadpoolctl."""
    return min([_numba_limit(), *(runtime.num_threads for runtime in _openmp_runtimes())])


def _numba_limit() -> int:
    try:
        numba.threading_layer()
    except ValueError:  # no call to set_num_threads yet, and asking would start numba's pool
        return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return numba.get_num_threads()


@cache
def _openmp_runtimes() -> list[LibController]:
    return ThreadpoolController().select(user_api="openmp").lib_controllers


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="centrolab")


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but not its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
