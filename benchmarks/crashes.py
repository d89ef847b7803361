"""Kill a sweep 50 times, at random moments from its start to its last write, and resume it."""

import random
import subprocess
from contextlib import suppress

from _tools import CENTROLAB, finished_trials, measure, scratch, show

from centrolab.tracking.store import open_store

KILLS = 50


def sweep(trials: int) -> list[str]:
    return [*CENTROLAB, "tune", "data=wine", "model=logistic", f"tune.trials={trials}"]


def main() -> None:
    with scratch():
        longest = measure(sweep(30)).seconds
    moments, kills, budget, seen = random.Random(0), 0, 30, []
    with scratch():
        while kills < KILLS:
            command = [*sweep(budget), "--jobs", str(moments.choice([1, 2]))]
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process:
                with suppress(subprocess.TimeoutExpired):
                    assert process.wait(moments.uniform(0.2, 1) * longest) == 0
                kills += process.poll() is None
                process.kill()
            trials = finished_trials()
            assert trials[: len(seen)] == seen, "a finished trial was lost"
            seen = trials
            budget += 30 * (len(seen) == budget)
        measure(sweep(budget))
        assert sorted(trial["number"] for trial in finished_trials()) == list(range(budget))
        with open_store() as store:
            runs = store.client.search_runs([store.experiment_id("centrolab")], max_results=50_000)
        logged = [int(run.data.tags["trial"]) for run in runs if "trial" in run.data.tags]
        assert sorted(logged) == list(range(budget)), "a trial is missing or doubled in MLflow"
        assert [run.info.status for run in runs] == ["FINISHED"] * (budget + 1)
    show(f"{KILLS} SIGKILLs over {budget} trials", "none lost, doubled or left RUNNING", "the same")


if __name__ == "__main__":
    main()
