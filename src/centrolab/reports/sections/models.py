"""Each model by itself: its settings, its own findings, and the errors of those that lost."""

from centrolab.data.task import Task
from centrolab.evaluation.results import Evaluation, ModelResult, Ranking
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import Chart
from centrolab.reports.formatting import settings_text
from centrolab.reports.sections import Section, scored
from centrolab.reports.sections.predictions import (
    class_score_exhibit,
    confusion_exhibit,
    importance_exhibits,
)
from centrolab.reports.sections.search import search_plots

_MAX_CLASSES_OF_RIVALS = 50  # a larger confusion matrix is a picture, which each run has already


def models_section(ranking: Ranking) -> Section:
    """All are folded but the best one that has findings of its own."""
    shown = next((result for result, _ in scored(ranking) if result.exhibits), None)
    subsections = []
    for result, evaluation in scored(ranking):
        exhibits: list[Exhibit | Chart] = list(result.exhibits)
        if result is not ranking.best:
            exhibits += _as_for_the_winner(ranking.task, result, evaluation)
        paragraphs = [f"Settings: {settings_text(result.params) or 'the defaults'}."]
        if result.run_id:
            paragraphs.append(f"MLflow run: {result.run_id}. Model: {result.model_uri}")
        subsections.append(Section(result.label, paragraphs, exhibits, folded=result is not shown))
    return Section("Models", subsections=subsections)


def _as_for_the_winner(
    task: Task, result: ModelResult, evaluation: Evaluation
) -> list[Exhibit | Chart]:
    exhibits: list[Exhibit | Chart] = [class_score_exhibit(task, evaluation)]
    if len(task.target.classes) <= _MAX_CLASSES_OF_RIVALS:
        exhibits.insert(0, confusion_exhibit(task, evaluation))
    if result.exhibits:
        exhibits += importance_exhibits(evaluation)
        exhibits += search_plots(result.search, result.label).values() if result.search else []
    return exhibits
