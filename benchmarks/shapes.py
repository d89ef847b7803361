"""Every feature through the command line, Python and HTTP, on tables of four shapes.

Each shape comes small, usual and ten times larger. Usage: shapes.py [SHAPE ...]
"""

import http.client
import json
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pandas as pd
from _http import medians, post, serving
from _tools import CENTROLAB, measure, scratch

import centrolab

# The argument of `make_table` that grows, with its three values.
SHAPES = {
    "tall": ("rows", (1_000, 50_000, 500_000)),
    "wide": ("numbers", (20, 200, 2_000)),
    "classes": ("classes", (3, 10, 100)),
    "categories": ("levels", (10, 100, 1_000)),
}
BATCH = 1_000


def make_table(
    rows: int = 2_000, numbers: int = 12, classes: int = 3, levels: int = 5
) -> pd.DataFrame:
    """Overlapping classes of two blobs each, in ten of the numbers and half of the text columns."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    X = rng.normal(size=(rows, numbers))
    X[:, :10] += rng.normal(size=(classes, 2, 10))[y, rng.integers(2, size=rows)]
    table = pd.DataFrame(X.round(4)).add_prefix("x").mask(rng.random(X.shape) < 0.01 / numbers)
    for column in range(2 if levels == 5 else 10):
        codes = (rng.zipf(1.2, rows) + column % 2 * y) % levels
        table[f"text{column}"] = pd.Series(codes).map("level {}".format)
    return table.assign(label=pd.Series(y).map("class {}".format))


def timings(table: pd.DataFrame) -> dict[str, float]:
    def seconds(*words: str) -> float:
        return measure([*CENTROLAB, *words]).seconds

    table.to_csv("table.csv", index=False)
    batch = table.drop(columns="label").head(BATCH)
    batch.to_csv("batch.csv", index=False)
    task = ["table.csv", "--target", "label"]
    compared = measure([*CENTROLAB, "compare", *task], memory=True)
    figures = {
        "compare s": compared.seconds,
        "compare GB": compared.peak_bytes / 1e9,
        "tune s": seconds("tune", *task),
        "train s": seconds("train", *task, "--register", "model"),
        "cluster s": seconds("cluster", *task),
        "predict s": seconds("predict", "model", "table.csv"),
        "reasons s": seconds("predict", "model", "batch.csv", "--reasons", "3"),
        "promote s": seconds("promote", "model"),
        "export s": seconds("export", "model", "exported"),
    }
    model = centrolab.load_model("model")
    requests = [
        json.dumps({"dataframe_split": json.loads(rows.to_json(orient="split", index=False))})
        for rows in (batch.head(1), batch)
    ]
    with (
        serving([*CENTROLAB, "serve", "model"]) as port,
        closing(http.client.HTTPConnection("127.0.0.1", port)) as connection,
    ):
        calls = {
            "Python 1 ms": partial(model.predict, batch.head(1)),
            "Python 1k ms": partial(model.predict, batch),
            "HTTP 1 ms": partial(post, connection, requests[0].encode()),
            "HTTP 1k ms": partial(post, connection, requests[1].encode()),
        }
        return figures | dict(zip(calls, 1000 * medians(list(calls.values()), 5, 1), strict=True))


def main() -> None:
    for shape in sys.argv[1:] or SHAPES:
        argument, values = SHAPES[shape]
        for value in values:
            with scratch():
                figures = timings(make_table(**{argument: value}))
            listed = ", ".join(f"{name} {figure:.1f}" for name, figure in figures.items())
            print(f"{value:,} {argument}: {listed}", flush=True)


if __name__ == "__main__":
    main()
