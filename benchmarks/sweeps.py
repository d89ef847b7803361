"""The cost of a trial against the stock Hydra sweeper, late against early, and start-up time."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import numpy as np
from _tools import CENTROLAB, finished_trials, measure, scratch, show

HERE = Path(__file__).resolve().parent
# hydra-optuna-sweeper needs Optuna below 3, so it cannot share centrolab's environment.
STOCK = HERE.parent / ".venv-stock"
STOCK_SPACES = {
    "kmeans": ["tol=tag(log,interval(1e-6,1e-2))", "max_iter=range(50,300)"],
    "logistic": ["C=tag(log,interval(0.001,1000))"],
}
WARM_UP, TRIALS = 20, 150


def stock_python() -> str:
    if not (STOCK / "installed").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, STOCK], check=True)
        same = [f"{name}=={version(name)}" for name in ("mlflow", "scikit-learn", "hydra-core")]
        install = ["pip", "install", "--compile-bytecode", "--python", str(STOCK)]
        subprocess.run([*uv, *install, "hydra-optuna-sweeper", *same], check=True)
        (STOCK / "installed").touch()
    return str(STOCK / "bin" / "python")


def stock_ms(model: str) -> float:
    with scratch():
        sweeper = ["-m", "hydra/sweeper=optuna", "hydra.sweeper.direction=maximize"]
        sweeper += [f"hydra.sweeper.n_trials={TRIALS}", "hydra.sweeper.n_jobs=1"]
        settings = {"MLFLOW_TRACKING_URI": "sqlite:///mlflow.db", "OMP_NUM_THREADS": "1"}
        settings["MLFLOW_DISABLE_TELEMETRY"] = "true"
        script = [stock_python(), str(HERE / "_stock_sweep.py")]
        measure(
            [*script, *sweeper, f"model={model}", *STOCK_SPACES[model]], env=os.environ | settings
        )
        with closing(sqlite3.connect("mlflow.db")) as database:
            ends = sorted(end for (end,) in database.execute("SELECT end_time FROM runs"))
    assert len(ends) == TRIALS
    return float(np.diff(ends)[WARM_UP:].mean())


def our_gaps_ms(model: str, trials: int, *options: str) -> np.ndarray:
    """The time from the end of each trial to the end of the next, logging included."""
    with scratch():
        measure(
            [*CENTROLAB, "tune", "data=wine", f"model={model}", f"tune.trials={trials}", *options]
        )
        with closing(sqlite3.connect("mlruns/mlflow.db")) as database:
            (logged,) = database.execute(
                "SELECT count(*) FROM runs WHERE status = 'FINISHED'"
            ).fetchone()
        assert logged == trials + 1
        return np.diff(sorted(trial["ended"] for trial in finished_trials())) * 1000


def main() -> None:
    for ours, theirs, target in (
        ("adaptive_kmeans_paper", "kmeans", 5),
        ("logistic", "logistic", 3),
    ):
        stock = stock_ms(theirs)
        ms = our_gaps_ms(ours, TRIALS, "--jobs", "1")[WARM_UP:].mean()
        show(
            f"trial of {ours}, one core",
            f"{ms:.1f} ms against {stock:.0f} ms: {stock / ms:.1f}x",
            f"{target}x",
        )

    gaps = our_gaps_ms("adaptive_kmeans_paper", 2050, "--jobs", "1")
    early, late = gaps[50:150].mean(), gaps[1950:].mean()
    show(
        "trial 2,000 against trial 100",
        f"{late:.1f} ms against {early:.1f} ms: {late / early:.2f}x",
        "2x or less",
    )

    gaps = our_gaps_ms("dummy", 600, "model.random_state=range(0,1000000)", "--jobs", "2")
    show(
        "driver's ceiling (trials of dummy)", f"{1000 / gaps[WARM_UP:].mean():.0f} trials/s", "none"
    )

    ours, theirs = (
        min(measure(command).seconds for _ in range(5))
        for command in ([*CENTROLAB, "--help"], [sys.executable, "-c", "import mlflow"])
    )
    show(
        "--help against importing MLflow",
        f"{ours:.3f} s against {theirs:.2f} s: {theirs / ours:.0f}x",
        "4x",
    )


if __name__ == "__main__":
    main()
