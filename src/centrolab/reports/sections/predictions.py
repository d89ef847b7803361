"""Where the predictions on unseen rows go wrong, and how far the probabilities can be trusted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from centrolab.data.task import Task
from centrolab.evaluation.metrics import class_scores
from centrolab.evaluation.results import Evaluation, Ranking
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import GREY, Chart, Sheet, colour
from centrolab.reports.curves import Thresholds, score_bands
from centrolab.reports.figures import label_axes
from centrolab.reports.sections import Section, scored

_DRAWN_MODELS, _DRAWN_CLASSES, _DRAWN_COLUMNS = 5, 10, 15
Curves = Sequence[tuple[str, tuple[np.ndarray, np.ndarray]]]


def confusion_exhibit(task: Task, evaluation: Evaluation) -> Exhibit:
    classes = task.target.classes
    note = "Shaded by the share of each true class."
    if np.bincount(evaluation.rows).max() > 1:
        note += " A row counts once in each repeat."
    counts = pd.DataFrame(evaluation.confusion, classes, classes)
    return Exhibit("Confusion matrix", "heatmap", counts, note, "predicted", "true")


def class_score_exhibit(task: Task, evaluation: Evaluation) -> Exhibit:
    columns = {"rows": evaluation.confusion.sum(axis=1)} | class_scores(evaluation.confusion)
    table = pd.DataFrame(columns, pd.Index(task.target.classes, name="class"))
    return Exhibit("Scores per class", "table", table, "Each class against the rest.")


def predictions_section(ranking: Ranking) -> Section:
    models, task = scored(ranking), ranking.task
    if not models:
        return Section("Predictions")
    best, evaluation = models[0]
    exhibits: list[Exhibit | Chart] = [
        confusion_exhibit(task, evaluation),
        class_score_exhibit(task, evaluation),
        *_threshold_charts(ranking),
        _calibration(ranking),
        *importance_exhibits(evaluation),
    ]
    return Section(f"Predictions of {best.label}", exhibits=exhibits)


def importance_exhibits(evaluation: Evaluation) -> list[Exhibit]:
    if (importance := evaluation.importance) is None:
        return []
    note = "How much worse the probabilities on unseen rows get when one column is shuffled."
    if len(importance) > _DRAWN_COLUMNS:
        note += f" The top {_DRAWN_COLUMNS} of {len(importance):,} columns."
    bars = importance.head(_DRAWN_COLUMNS).to_frame("importance")
    return [Exhibit("Feature importance", "bars", bars, note, y_label="rise in Brier score")]


def _threshold_charts(ranking: Ranking) -> list[Chart]:
    """With two classes a curve per model, and with more a curve per class of the winner."""
    models, target = scored(ranking), ranking.task.target
    if target.positive is not None:
        wanted = [(r.label, e, target.positive) for r, e in models[:_DRAWN_MODELS]]
        note = f"The positive class is {target.classes[target.positive]!r}."
    else:
        wanted = [(name, models[0][1], code) for code, name in enumerate(target.classes)]
        note = "Each class against the rest."
    swept = []
    for name, evaluation, code in wanted:
        is_class = ranking.task.y[evaluation.rows] == code
        if is_class.any() and not is_class.all():
            probability = evaluation.predictions.probabilities[:, code]
            swept.append((name, Thresholds.of(is_class, probability)))
    if not swept:
        return []
    if len(swept) > _DRAWN_CLASSES:
        swept = sorted(swept, key=lambda pair: pair[1].area())[:_DRAWN_CLASSES]
        note += f" The {_DRAWN_CLASSES} classes with the least area under the ROC curve."
    roc = [(name, each.roc()) for name, each in swept]
    recall = [(name, each.precision_recall()) for name, each in swept]
    return [
        _unit_square("ROC curves", roc, note, "false positive rate", "true positive rate"),
        _unit_square("Precision-recall curves", recall, note, "recall", "precision", False),
    ]


def _calibration(ranking: Ranking) -> Chart:
    target, curves = ranking.task.target, []
    for result, evaluation in scored(ranking)[:_DRAWN_MODELS]:
        y, probabilities = ranking.task.y[evaluation.rows], evaluation.predictions.probabilities
        code = probabilities.argmax(axis=1) if target.positive is None else target.positive
        bands = score_bands(y == code, probabilities[np.arange(len(y)), code])
        curves.append((result.label, (bands["predicted"].to_numpy(), bands["observed"].to_numpy())))
    subject = "the likeliest class" if target.positive is None else "the positive class"
    note = f"Probabilities of {subject}, in bands of equal size. On the diagonal they hold true."
    labels = ("predicted probability", "observed share")
    return _unit_square("Calibration curves", curves, note, *labels, marker="o")


def _unit_square(
    title: str,
    curves: Curves,
    note: str,
    x_label: str,
    y_label: str,
    diagonal: bool = True,
    marker: str = "",
) -> Chart:
    def draw(sheet: Sheet) -> None:
        axes = sheet.axes(right=sheet.legend([name for name, _ in curves]))
        if diagonal:
            axes.plot([0, 1], [0, 1], color=GREY, lw=1, ls="--")
        for position, (_, points) in reversed(list(enumerate(curves))):
            axes.plot(*points, color=colour(position), marker=marker, ms=3.5)
        ticks = [0, 0.25, 0.5, 0.75, 1]
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=ticks, yticks=ticks)
        label_axes(axes, x_label, y_label)
        axes.grid()

    return Chart(title, draw, note)
