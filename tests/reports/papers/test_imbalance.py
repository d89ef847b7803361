from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

from centrolab.config.folder import SHIPPED
from centrolab.methods.diagnostics import Exhibit
from centrolab.methods.imbalance.overlap import BEFORE_AND_AFTER
from centrolab.reports.papers.imbalance import r_values, score_tables, wilcoxon_tests

EXPERIMENT = yaml.safe_load((SHIPPED / "experiment/imbalance_paper.yaml").read_text())
PUBLISHED = EXPERIMENT["paper"]["published"]


@pytest.fixture
def rankings():
    """Rankings whose scores are the published ones."""
    overlap = Exhibit(BEFORE_AND_AFTER, "table", pd.DataFrame({"before": [0.5], "after": [0.3]}))
    return [
        SimpleNamespace(
            label=data,
            task=SimpleNamespace(name=data),
            results=[
                SimpleNamespace(model=name, label=name, metrics=figures[data], exhibits=[overlap])
                for name, figures in PUBLISHED.items()
            ],
        )
        for data in EXPERIMENT["lineup"]["data"]
    ]


def test_published_figures_give_the_papers_p_values(rankings):
    (tests,) = wilcoxon_tests(rankings, "moss_har")
    assert tests.data["p"].tolist() == [0.015625] * 4
    assert tests.data["wins"].tolist() == [7] * 4


def test_tables_end_with_the_means(rankings):
    tables = score_tables(rankings, PUBLISHED)
    means = [table.data.loc["mean", "moss_har (published)"] for table in tables]
    assert means == pytest.approx([0.865, 0.728, 0.841, 0.726], abs=5e-4)


def test_a_failed_model_has_no_mean_and_no_test(rankings):
    rankings[0].results[0].metrics = {}
    assert pd.isna(score_tables(rankings, {})[0].data.loc["mean", "moss_har"])
    assert wilcoxon_tests(rankings, "moss_har") == []


def test_r_values_stand_beside_the_published_ones(rankings):
    (table,) = r_values(rankings, {"moss_har": {"car": 0.335}})
    assert table.data.loc["car"].to_dict() == {
        "before": 0.5,
        "after mbp_gge": 0.3,
        "after moss_har": 0.3,
        "moss_har (published)": 0.335,
    }
