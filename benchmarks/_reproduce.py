"""Run the papers' experiments, and rewrite the tables of docs/papers.md from their results.

Usage: _reproduce.py [EXPERIMENT ...]. A table stands between two comments that name its experiment.
"""

import logging
import re
import sys
from pathlib import Path

import pandas as pd

import centrolab
from centrolab.config.compose import Request
from centrolab.workflows.cluster import run_cluster

PAGE = Path(__file__).resolve().parents[1] / "docs" / "papers.md"


def compared(experiment: str) -> pd.DataFrame:
    """Each cell is ours, then the published figure in brackets."""
    outcome = centrolab.compare(overrides=[f"experiment={experiment}"], fresh=True)
    print(f"{experiment}: {outcome.report}")
    published = outcome.published.set_index(["data", "model", "metric"])["published"]
    metrics = published.index.unique("metric")
    ours = outcome.leaderboard.set_index(["data", "model"])[metrics].stack()
    cells = pd.concat([ours.map("{:.3f}".format), published.map("({:g})".format)], axis=1)
    cells = cells.fillna("").agg(" ".join, axis=1).str.strip().rename_axis(published.index.names)
    wide = "data" if len(metrics) == 1 else "metric"
    table = cells.unstack(wide, fill_value="", sort=False)
    if wide == "metric":  # the models of one data set together, the quoted ones included
        return table.loc[cells.index.unique("data")].reset_index()
    return table.reset_index().drop(columns="metric")


def clustered(experiment: str) -> pd.DataFrame:
    outcome = run_cluster(Request("cluster", [f"experiment={experiment}"]))
    print(f"{experiment}: {outcome.report}")
    return outcome.published.data.reset_index()


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.itertuples(index=False)]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def main(wanted: list[str]) -> None:
    logging.basicConfig(format="%(message)s")
    marks = re.findall(r"<!-- (compare|cluster) (\w+) -->", PAGE.read_text(encoding="utf-8"))
    for command, experiment in marks:
        if not wanted or experiment in wanted:
            table = markdown((compared if command == "compare" else clustered)(experiment))
            above, mark, rest = PAGE.read_text("utf-8").partition(
                f"<!-- {command} {experiment} -->"
            )
            below = rest[rest.index("<!-- end -->") :]
            PAGE.write_text(f"{above}{mark}\n\n{table}\n{below}", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
