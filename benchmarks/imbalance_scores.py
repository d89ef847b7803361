"""The imbalance paper's experiment: nested scores, mean of the seven tables.

Arguments are overrides, such as `seed=1` or `model=moss_har`.
"""

import sys
import time

from _tools import scratch, show

import centrolab
from centrolab.reports.papers.imbalance import r_values, score_tables, wilcoxon_tests

TARGETS = {"hard_auc": 0.885, "f1": 0.80, "g_mean": 0.865, "precision": 0.80}


def main() -> None:
    started = time.perf_counter()
    with scratch():
        outcome = centrolab.compare(overrides=["experiment=imbalance_paper", *sys.argv[1:]])
    minutes, rankings = (time.perf_counter() - started) / 60, outcome.rankings
    tables = score_tables(rankings, {}) + wilcoxon_tests(rankings, "moss_har")
    for exhibit in tables + r_values(rankings, {}):
        print(f"{exhibit.title}\n{exhibit.data.round(4).to_string()}\n")
    means = outcome.leaderboard.groupby("model")[list(TARGETS)].mean()
    for metric, target in TARGETS.items():
        show(f"moss_har: {metric}", f"{means.loc['moss_har', metric]:.4f}", str(target))
    show("the whole comparison", f"{minutes:.1f} min", "15 min on two cores")


if __name__ == "__main__":
    main()
