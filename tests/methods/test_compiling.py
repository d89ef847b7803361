import os
import subprocess
import sys

KERNELS = """
import logging
from centrolab.methods.compiling import compiled

logging.basicConfig(level=logging.INFO)

def double(x):
    return 2 * x

double.__module__ = "centrolab.methods.compiling"
double = compiled(double)
assert (double(2), double(0.5)) == (4, 1.0)
"""


def run_kernels(folder, **environment):
    script = folder / "kernels.py"
    script.write_text(KERNELS)
    environment = {**os.environ, "NUMBA_CACHE_DIR": "", **environment}
    run = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stderr


def test_compilation_is_announced_once_and_then_cached(tmp_path):
    assert run_kernels(tmp_path).count("Compiling") == 1
    assert run_kernels(tmp_path) == ""


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    # A file in the place of each cache folder stops even a privileged user from writing.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    messages = run_kernels(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert "NUMBA_CACHE_DIR" in messages
