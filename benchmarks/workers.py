"""What a second worker and pruning save. Usage: workers.py [workers] [pruning]"""

import numpy as np
from _tools import CENTROLAB, finished_trials, measure, run_parts, scratch, show


def forest_sweep(*options: str) -> tuple[float, float, dict[str, object]]:
    """Seconds in all, seconds per trial, and the best settings."""
    with scratch():
        command = ["tune", "data=breast_cancer", "model=random_forest", "tune.trials=120", "--json"]
        run = measure([*CENTROLAB, *command, *options])
        ends = sorted(trial["ended"] for trial in finished_trials())
    return run.seconds, (ends[-1] - ends[0]) / (len(ends) - 1), run.results[0]["params"]


def workers() -> None:
    total, per_trial, best = forest_sweep("--jobs", "1")
    for executor in ("local", "dask"):
        total_of_two, per_trial_of_two, best_of_two = forest_sweep(
            "--jobs", "2", f"executor={executor}"
        )
        assert best_of_two == best
        figure = (
            f"{per_trial / per_trial_of_two:.2f}x per trial, {total / total_of_two:.2f}x in all"
        )
        show(f"two {executor} workers, trials of {per_trial * 1000:.0f} ms", figure, "1.7x")


def lightgbm_sweep(*options: str) -> tuple[float, float]:
    """Seconds, and held-out accuracy."""
    with scratch():
        command = ["tune", "data=dry_bean", "model=lightgbm", "tune.trials=100", "--json"]
        run = measure([*CENTROLAB, *command, "tune.metric=accuracy", *options])
    return run.seconds, run.results[0]["metrics"]["accuracy"]


def pruning() -> None:
    """Over three seeds, as the time depends on how large a model the search settles on."""

    def report(what: str, full: np.ndarray, pruned: np.ndarray) -> None:
        figure = f"{pruned[0]:.0f} s against {full[0]:.0f} s: {full[0] / pruned[0]:.2f}x"
        show(f"pruning 100 LightGBM trials on dry bean, {what}", figure, "2x")
        show("its accuracy", f"{pruned[1]:.4f} against {full[1]:.4f}", "at most 0.003 lower")

    runs = np.empty((3, 2, 2))
    for seed, pair in enumerate(runs):
        pair[:] = [lightgbm_sweep(f"seed={seed}", f"tune.prune={on}") for on in ("false", "true")]
        report(f"seed {seed}", *pair)
    report("mean", *runs.mean(axis=0))


if __name__ == "__main__":
    run_parts(workers, pruning)
