"""Danger levels of the 1,016 ECG fragments: `model=ecg_risk` untuned, 5 folds, mean of 3 seeds.

Arguments are passed on as overrides, such as `seed=10` or `model.near_miss_credit=0`.
"""

import sys

from _tools import scratch, show

import centrolab

TARGETS = {
    "ecg_fragments": {
        "accuracy": 0.68,
        "within_one": 0.90,
        "alarm_accuracy": 0.93,
        "sensitivity": 0.96,
    },
    "ecg_fragments_random": {"accuracy": 0.88, "within_one": 0.97},
}
METRICS = ["accuracy", "within_one", "mae", "alarm_accuracy", "sensitivity", "specificity"]
# Pooled, because folds of whole recordings differ in size. Each repeat splits with its own seed.
PROTOCOL = ["model=ecg_risk", "cv.repeats=3", "cv.pooled=true"]


def main() -> None:
    for data, targets in TARGETS.items():
        with scratch():
            outcome = centrolab.train(overrides=[f"data={data}", *PROTOCOL, *sys.argv[1:]], jobs=1)
        for metric in METRICS:
            figure = outcome.results[0].metrics[metric]
            show(f"{data}: {metric}", f"{figure:.4f}", str(targets.get(metric, "-")))
    task = outcome.rankings[0].task
    usable = centrolab.ECGFeatures(task.sampling_rate).usable(task.X)
    show("fragments graded", f"{usable.sum()} of {len(usable)}", "all")


if __name__ == "__main__":
    main()
