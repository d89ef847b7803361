"""What a second worker and pruning save."""

from _tools import CENTROLAB, finished_trials, measure, scratch, show


def forest_sweep(*options: str) -> tuple[float, float, dict[str, object]]:
    """Seconds in all, seconds per trial, and the best settings."""
    with scratch():
        command = ["tune", "data=breast_cancer", "model=random_forest", "tune.trials=120", "--json"]
        run = measure([*CENTROLAB, *command, *options])
        ends = sorted(trial["ended"] for trial in finished_trials())
    return run.seconds, (ends[-1] - ends[0]) / (len(ends) - 1), run.results[0]["params"]


def main() -> None:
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

    runs = []
    for prune in ("false", "true"):
        with scratch():
            command = ["tune", "data=dry_bean", "model=lightgbm", "tune.trials=100", "--json"]
            runs.append(
                measure([*CENTROLAB, *command, "tune.metric=accuracy", f"tune.prune={prune}"])
            )
    full, pruned = runs
    figure = (
        f"{pruned.seconds:.0f} s against {full.seconds:.0f} s: {full.seconds / pruned.seconds:.2f}x"
    )
    show("pruning 100 LightGBM trials on dry bean", figure, "2x")
    with_, without = (run.results[0]["metrics"]["accuracy"] for run in (pruned, full))
    show("its held-out accuracy", f"{with_:.4f} against {without:.4f}", "at most 0.003 lower")


if __name__ == "__main__":
    main()
