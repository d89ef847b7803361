"""The winner as a decision between two classes: score bands, costs, and who is approved."""

import numpy as np
import pandas as pd

from centrolab.data.schema import categorise
from centrolab.data.task import Task
from centrolab.evaluation.results import Evaluation, Ranking
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.curves import Thresholds, score_bands
from centrolab.reports.sections import Section, scored

_HEADLINES = {
    "gini": "Gini",
    "ks": "KS",
    "brier": "Brier score",
    "expected_cost": "Cost per row",
    "mae": "Mean distance in levels",
    "within_one": "Within one level",
    "alarm_accuracy": "Alarm accuracy",
    "sensitivity": "Alarm sensitivity",
    "specificity": "Alarm specificity",
}
_AUDITED_VALUES, _AUDIT_BANDS = 20, 5


def decisions_section(ranking: Ranking) -> Section:
    models, task = scored(ranking), ranking.task
    target = task.target
    special = target.costs is not None or target.ordered or target.alarm or task.audit is not None
    if not models or (target.positive is None and not special):
        return Section("Decisions")
    best, evaluation = models[0]
    metrics = evaluation.metrics
    facts = {title: f"{metrics[name]:.3f}" for name, title in _HEADLINES.items() if name in metrics}
    paragraphs, exhibits = [], []
    if target.alarm:
        names = ", ".join(repr(target.classes[code]) for code in target.alarm)
        paragraphs.append(f"An alarm is due for the classes {names}.")
    if target.positive is not None:
        facts = {"Positive class": target.classes[target.positive]} | facts
        is_positive = task.y[evaluation.rows] == target.positive
        probability = evaluation.predictions.probabilities[:, target.positive]
        paragraphs.append(
            f"{is_positive.mean():.1%} of the scored rows are positive; the mean predicted "
            f"probability is {probability.mean():.1%}."
        )
        exhibits += _bands(is_positive, probability)
        if target.costs is not None:
            exhibits.append(_cost_curve(is_positive, probability, target.costs, target.positive))
    if target.costs is not None:
        costs = pd.DataFrame(target.costs, target.classes, target.classes)
        exhibits.append(Exhibit("Costs", "heatmap", costs, "", "predicted", "true"))
    if task.audit is not None:
        exhibits.append(_audit(task, task.audit, evaluation))
    return Section(f"Decisions of {best.label}", paragraphs, exhibits, facts)


def _bands(is_positive: np.ndarray, probability: np.ndarray) -> list[Exhibit]:
    bands = score_bands(is_positive, probability)
    bands.index = pd.Index(np.arange(1, len(bands) + 1), name="band")
    note = "Rows in order of predicted probability. In lending, this is the default rate."
    rates = bands[["predicted", "observed"]]
    return [
        Exhibit("Positive rate per score band", "bars", rates, note, "score band", "positive rate"),
        Exhibit("Score bands", "table", bands),
    ]


def _cost_curve(
    is_positive: np.ndarray, probability: np.ndarray, costs: np.ndarray, positive: int
) -> Exhibit:
    swept = Thresholds.of(is_positive, probability, np.linspace(0, 1, 101))
    negative = 1 - positive
    total = (
        swept.hits * costs[positive, positive]
        + (is_positive.sum() - swept.hits) * costs[positive, negative]
        + swept.false_alarms * costs[negative, positive]
        + ((~is_positive).sum() - swept.false_alarms) * costs[negative, negative]
    )
    curve = pd.Series(total / len(is_positive), swept.values)
    note = (
        f"A row is called positive from the threshold up. The lowest point, {curve.min():.3f} at "
        f"{curve.idxmin():.2f}, is picked on the scored rows and so is optimistic."
    )
    return Exhibit(
        "Cost against threshold", "lines", curve.to_frame("cost per row"), note, "threshold"
    )


def _audit(task: Task, cells: pd.Series, evaluation: Evaluation) -> Exhibit:
    y, predicted = task.y[evaluation.rows], evaluation.predictions.codes
    outcomes = pd.DataFrame({"error rate": y != predicted})
    note = ""
    if (positive := task.target.positive) is not None:
        flagged, is_positive = predicted == positive, y == positive
        outcomes = pd.DataFrame(
            {
                "positive rate": is_positive,
                "approval rate": ~flagged,
                "error rate": y != predicted,
                "false positive rate": np.where(is_positive, np.nan, flagged),
                "false negative rate": np.where(is_positive, ~flagged, np.nan),
            }
        )
        note = f"A row is approved when it is predicted as {task.target.classes[1 - positive]!r}."
    if pd.api.types.is_numeric_dtype(cells) and cells.nunique() > _AUDITED_VALUES:
        bands = pd.qcut(cells, _AUDIT_BANDS, duplicates="drop").cat
        codes, names = bands.codes.to_numpy(), list(map(str, bands.categories))
    else:
        codes, names = categorise(cells, str(cells.name), task.schema.fold_case, [])
    groups = outcomes.groupby(codes[evaluation.rows])
    table = groups.mean()
    table.insert(0, "rows", groups.size())
    table.index = pd.Index([names[at] if at >= 0 else "(missing)" for at in table.index])
    what = "Error rates" if positive is None else "Approval and error rates"
    return Exhibit(f"{what} by {cells.name}", "table", table, note)
