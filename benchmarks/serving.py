"""`adaptive_kmeans` in production, beside a stock scikit-learn pipeline with LightGBM.

Both are fitted to German credit (7 numeric and 13 text columns) and run under plain
`mlflow models serve` and `mlflow.pyfunc`, taking turns so that both meet the same machine.
"""

import http.client
import json
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from _http import medians, post, serving
from _tools import CENTROLAB, measure, scratch, show
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import centrolab
from centrolab.data.builtin import load_builtin
from centrolab.workflows.deploy import export

BATCH, REQUESTS, CLIENTS = 10_000, 10_000, 16
MLFLOW_SERVE = [sys.executable, "-m", "mlflow", "models", "serve", "--env-manager=local", "-m"]


def save_stock(X: pd.DataFrame, y: pd.Series, folder: str) -> None:
    import mlflow.sklearn
    from mlflow.models import infer_signature

    columns = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    pipeline = make_pipeline(columns, LGBMClassifier(verbose=-1)).fit(X, y)
    options = {"pip_requirements": [], "serialization_format": "cloudpickle"}
    with warnings.catch_warnings(action="ignore"):  # a hint about integer columns
        mlflow.sklearn.save_model(pipeline, folder, signature=infer_signature(X), **options)


def single_rows(ports: list[int], body: bytes) -> None:
    connections = [http.client.HTTPConnection("127.0.0.1", port) for port in ports]
    stock, ours, own = 1000 * medians([partial(post, c, body) for c in connections], 500, 30)
    for connection in connections:
        connection.close()
    figure = f"{ours:.2f} ms, stock {stock:.2f} ms"
    show("one row, median, mlflow models serve", figure, "no slower")
    show("one row, median, centrolab serve", f"{own:.2f} ms", "no slower")


def batches(X: pd.DataFrame, expected: pd.DataFrame) -> None:
    import mlflow.pyfunc

    picks = np.random.default_rng(0).integers(len(X), size=BATCH)
    rows = X.iloc[picks].reset_index(drop=True)
    models = [mlflow.pyfunc.load_model(folder) for folder in ("stock", "ours")]
    assert list(models[1].predict(rows)["prediction"]) == list(expected["prediction"].iloc[picks])
    stock, ours = BATCH / medians([partial(model.predict, rows) for model in models], 20, 2)
    figure = f"{ours:,.0f}, stock {stock:,.0f}: {ours / stock:.1f}x"
    show(f"rows per second through mlflow.pyfunc at {BATCH:,} rows", figure, "2x")


def under_load(port: int, bodies: list[bytes], expected: pd.DataFrame) -> None:
    wanted = expected.to_numpy()

    def client(first: int) -> np.ndarray:
        faults = np.zeros(2, int)
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            for row in np.arange(first, REQUESTS, CLIENTS) % len(bodies):
                if not isinstance(answer := post(connection, bodies[row]), dict):
                    faults[0] += 1
                    continue
                label, *shares = answer.values()
                gap = np.abs(shares - wanted[row, 1:]).max()
                faults[1] += label != wanted[row, 0] or gap > 1e-9
        return faults

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        errors, wrong = sum(pool.map(client, range(CLIENTS)), np.zeros(2, int))
    rate = REQUESTS / (time.perf_counter() - started)
    figure = f"{errors} errors, {wrong} wrong, {rate:.0f} per second"
    show(f"{REQUESTS:,} requests from {CLIENTS} clients", figure, "no error, none wrong")


def files(X: pd.DataFrame) -> None:
    lines = X.to_csv(index=False, header=False)
    for copies in (1, 1_000, 4_000):
        with Path("rows.csv").open("w") as file:
            file.writelines([",".join(X) + "\n", *[lines] * copies])
        words = [*CENTROLAB, "predict", "credit", "rows.csv", "--output", "answers.csv"]
        done = measure(words, memory=True)
        size = f"{copies * len(X):,} rows ({Path('rows.csv').stat().st_size / 1e6:,.0f} MB)"
        figure = f"{done.seconds:.1f} s, {done.peak_bytes / 1e6:,.0f} MB"
        show(f"centrolab predict, {size}", figure, "memory that does not grow")


def main() -> None:
    with scratch():
        table = load_builtin("credit_g")
        X, y = table.drop(columns="class"), table["class"]
        X.attrs = {}
        outcome = centrolab.train("credit_g", model="adaptive_kmeans", register="credit", jobs=1)
        expected = outcome.best.fitted.predict(X)
        export("credit", Path("ours"), None)
        save_stock(X, y, "stock")
        records = json.loads(X.to_json(orient="records"))
        bodies = [json.dumps({"dataframe_records": [record]}).encode() for record in records]

        batches(X, expected)
        with (
            serving([*MLFLOW_SERVE, "stock"]) as stock,
            serving([*MLFLOW_SERVE, "ours"]) as ours,
            serving([*CENTROLAB, "serve", "credit"]) as own,
        ):
            single_rows([stock, ours, own], bodies[0])
            under_load(own, bodies, expected)
        files(X)


if __name__ == "__main__":
    main()
