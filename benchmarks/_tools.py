"""What the benchmarks of the workbench share: scratch folders, timed commands and their output."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import psutil

CENTROLAB = [sys.executable, "-m", "centrolab"]


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty working directory, and so a new store."""
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    if "CENTROLAB_DATA" in os.environ:
        os.environ["CENTROLAB_DATA"] = str(Path(os.environ["CENTROLAB_DATA"]).resolve())
    with TemporaryDirectory() as folder, chdir(folder):
        yield Path(folder)


@dataclass
class Measured:
    seconds: float
    peak_bytes: int  # resident memory of the process and its children, if asked for
    output: str

    @property
    def results(self) -> list[dict[str, Any]]:
        return json.loads(self.output)["results"]


def measure(command: list[str], *, memory: bool = False, **options: Any) -> Measured:
    with TemporaryFile("w+") as output, TemporaryFile("w+") as messages:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=messages, **options)
        while memory and process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1)
        status, seconds = process.wait(), time.perf_counter() - started
        output.seek(0)
        messages.seek(0)
        if status:
            sys.stderr.write(messages.read())
            raise subprocess.CalledProcessError(status, command)
        return Measured(seconds, peak, output.read())


def finished_trials() -> list[dict[str, Any]]:
    """The trials in the default store's Optuna journals, in the order in which they ended."""
    texts = [path.read_text() for path in Path("mlruns/studies").glob("*.log")]
    entries = [json.loads(line) for text in texts for line in text.split("\n")[:-1]]
    return [e["user_attrs"]["trial"] for e in entries if "trial" in e.get("user_attrs", {})]


def run_parts(*parts: Callable[[], None]) -> None:
    """Those that the command line names, or else all."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        by_name[name]()


def show(what: str, figure: str, target: str) -> None:
    print(f"{what:58} {figure:44} target: {target}", flush=True)
