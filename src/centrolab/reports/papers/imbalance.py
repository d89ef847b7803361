"""The tables of Hartono, Ongko and Risyani (2021), which span all data sets."""

from typing import Any

import pandas as pd

from centrolab.evaluation.results import Ranking
from centrolab.evaluation.significance import wilcoxon
from centrolab.methods.diagnostics import Exhibit
from centrolab.methods.imbalance.overlap import BEFORE_AND_AFTER

METRICS = {"hard_auc": "AUC", "f1": "F-measure", "g_mean": "G-mean", "precision": "precision"}


def score_tables(rankings: list[Ranking], published: dict[str, Any]) -> list[Exhibit]:
    """One table per metric: data sets by models, then the published figures, with their means."""
    exhibits = []
    for metric, name in METRICS.items():
        table = _scores(rankings, metric)
        for model, by_data in published.items():
            figures = [by_data.get(each.task.name, {}).get(metric) for each in rankings]
            table[f"{model} (published)"] = pd.Series(figures, table.index, dtype=float)
        table.loc["mean"] = table.mean(skipna=False)
        exhibits.append(Exhibit(f"Mean {name} over classes", "table", table, f"Metric: {metric}."))
    return exhibits


def wilcoxon_tests(rankings: list[Ranking], model: str) -> list[Exhibit]:
    """`model` against each other one, for each of the paper's metrics."""
    rows = []
    for metric, name in METRICS.items():
        scores = _scores(rankings, metric).dropna(axis=1).round(12)
        for other in scores.columns.drop(model) if model in scores else []:
            ours, theirs = scores[model], scores[other]
            wins, losses = int((ours > theirs).sum()), int((ours < theirs).sum())
            rows.append((other, name, wins, losses, wilcoxon(ours, theirs)))
    if not rows or len(rankings) < 2:
        return []
    table = pd.DataFrame(rows, columns=["against", "metric", "wins", "losses", "p"])
    note = "Two-sided and uncorrected, as in the paper. Seven wins of seven give p = 0.0156."
    title = f"Wilcoxon signed-rank tests of {model}"
    return [Exhibit(title, "table", table.set_index("against").sort_index(kind="stable"), note)]


def r_values(rankings: list[Ranking], published: dict[str, Any]) -> list[Exhibit]:
    """The augmented R-value of each table, and what each method's final model left of it."""
    rows: dict[str, dict[str, float]] = {}
    for ranking in rankings:
        for result in sorted(ranking.results, key=lambda each: each.label):
            for exhibit in result.exhibits:
                if exhibit.title == BEFORE_AND_AFTER:
                    before, after = exhibit.data.iloc[0]
                    row = rows.setdefault(ranking.label, {"before": before})
                    row[f"after {result.label}"] = after
                    if figure := published.get(result.model, {}).get(ranking.task.name):
                        row[f"{result.label} (published)"] = figure
    note = "Lower is better. The paper gives neither its k and θ nor the rows that it measured."
    table = pd.DataFrame.from_dict(rows, orient="index")
    return [Exhibit("Augmented R-values", "table", table, note)] if rows else []


def _scores(rankings: list[Ranking], metric: str) -> pd.DataFrame:
    return pd.DataFrame(
        [{each.label: each.metrics.get(metric) for each in one.results} for one in rankings],
        index=pd.Index([ranking.label for ranking in rankings], name="data"),
        dtype=float,
    )
