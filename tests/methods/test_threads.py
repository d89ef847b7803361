import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest
from threadpoolctl import threadpool_limits

from centrolab.methods.threads import allowed_threads, map_blocks

COSTLY = 10**6


def span(start, stop):
    return start, stop


def thread_of_block(start, stop):
    time.sleep(0.002)
    return threading.get_ident()


@pytest.mark.parametrize("n_rows", [0, 1, 64, 65, 1000, 12_345])
def test_blocks_cover_the_rows_in_order_for_any_thread_count(n_rows):
    blocks = map_blocks(span, n_rows, COSTLY)
    assert [row for block in blocks for row in range(*block)] == list(range(n_rows))
    with threadpool_limits(1):
        assert map_blocks(span, n_rows, COSTLY) == blocks


def test_a_small_input_runs_in_the_calling_thread():
    assert map_blocks(thread_of_block, 1000, 10) == [threading.get_ident()]


def test_a_large_input_is_shared_between_threads():
    if allowed_threads() < 2:
        pytest.skip("needs two threads")
    assert len(set(map_blocks(thread_of_block, 5000, COSTLY))) > 1


def test_threadpoolctl_limits_the_threads():
    with threadpool_limits(1):
        assert set(map_blocks(thread_of_block, 500, COSTLY)) == {threading.get_ident()}


def test_numba_limits_the_threads():
    before = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        assert allowed_threads() == 1
    finally:
        numba.set_num_threads(before)


@pytest.mark.parametrize("variable", ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"])
def test_the_environment_limits_the_threads(variable):
    code = "from centrolab.methods.threads import allowed_threads; print(allowed_threads())"
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env={**environment, variable: "1"}
    )
    assert int(printed) == 1


def test_an_error_in_any_block_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_blocks(lambda start, stop: 1 / (start - 64), 1000, COSTLY)


def test_concurrent_callers_get_their_own_results():
    sizes = range(1000, 1040)
    with ThreadPoolExecutor(4) as callers:
        ends = callers.map(lambda n_rows: map_blocks(span, n_rows, COSTLY)[-1][1], sizes)
    assert list(ends) == list(sizes)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_run_blocks():
    expected = map_blocks(span, 5000, COSTLY)
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(map_blocks, (span, 5000, COSTLY)).get(30) == expected
