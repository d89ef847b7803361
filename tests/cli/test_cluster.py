import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from centrolab.cli.main import main


@pytest.fixture
def flowers(workdir):
    frame = load_iris(as_frame=True).frame.rename(columns={"sepal length (cm)": "<script>"})
    frame["plot"] = np.resize(["=SUM(A1)", "b"], len(frame))
    frame.loc[3, "<script>"] = np.nan
    frame.to_csv("flowers.csv", index=False)
    return frame


def result_of(capfd, *words):
    assert main(["cluster", *words, "--json"]) == 0
    (result,) = json.loads(capfd.readouterr().out)["results"]
    return result


@pytest.mark.parametrize(
    "words",
    [
        ["--clusters", "3"],
        ["--within", "plot"],
        ["model=adaptive_kmeans", "--within", "plot"],
        ["clusterer=subtypes"],
    ],
)
def test_the_registered_model_predicts_the_written_memberships(flowers, client, capfd, words):
    common = ["flowers.csv", "--label", "target", "--output", "m.csv", "--register", "flowers"]
    result = result_of(capfd, *common, *words)
    assert result["registered_as"] == "flowers/1"
    assert sum(cluster["rows"] for cluster in result["clusters"]) == 150
    run = client.get_run(result["run_id"])
    assert run.info.status == "FINISHED"
    assert run.data.metrics["adjusted_rand"] == result["metrics"]["adjusted_rand"] > 0.3
    assert "<script>" not in Path(result["report"]).read_text(encoding="utf-8")

    flowers.drop(columns="target").to_csv("new.csv", index=False)
    assert main(["predict", "flowers", "new.csv", "--output", "p.csv"]) == 0
    written, predicted = pd.read_csv("m.csv"), pd.read_csv("p.csv")
    assert written["row"].tolist() == list(range(1, 151))
    assert written["cluster"].tolist() == predicted["prediction"].tolist()
    assert not written["cluster"].astype(str).str.startswith("=").any()
    shares = written.filter(like="membership_")
    np.testing.assert_allclose(shares, predicted.filter(like="probability_"), atol=1e-6)


def test_a_built_in_target_is_the_label(workdir, capfd):
    assert main(["cluster", "data=wine"]) == 0
    shown = capfd.readouterr().out
    assert "178 rows in 3 clusters" in shown
    assert "proline: 1,100 (all: 747)" in shown
    assert "adjusted Rand 0.897" in shown


def test_the_table_is_never_overwritten(flowers, capfd):
    assert main(["cluster", "flowers.csv", "--output", "./flowers.csv"]) == 1
    assert "would replace the table" in capfd.readouterr().err


def test_the_paper_runs_on_brfss(shared_data, workdir, capfd):
    smaller = ["clusterer.first_layer=[32,64]", "clusterer.second_layer=64"]
    result = result_of(capfd, "experiment=health_profiles", *smaller, "cluster.max_clusters=3")
    assert result["metrics"]["membership_mse"] < 0.0004
    assert [cluster["traits"][0][:7] for cluster in result["clusters"]] == [
        "BMI: 23",
        "BMI: 30",
        "BMI: 41",
    ]
    page = Path(result["report"]).read_text(encoding="utf-8")
    for text in (
        "1.0985",
        "Validation loss per epoch",
        "Clusters in 3-D",
        "Indices for each count",
    ):
        assert text in page
