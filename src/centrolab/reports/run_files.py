"""The files that go with one model's MLflow run."""

import json
from typing import Any

from centrolab.data.task import Task
from centrolab.evaluation.results import ModelResult, SearchResult, Trial
from centrolab.reports.figures import figure_png
from centrolab.reports.sections.predictions import class_score_exhibit, confusion_exhibit
from centrolab.reports.sections.search import SEARCH_SCORE_NOTE, search_plots


def run_files(task: Task, result: ModelResult) -> dict[str, bytes | str]:
    """Contents by file name. A failed model gets its error, and what it did before failing."""
    files: dict[str, bytes | str] = {"error.txt": result.error} if result.error else {}
    if (evaluation := result.evaluation) is not None:
        files["confusion_matrix.png"] = figure_png(confusion_exhibit(task, evaluation))
        files["confusion_matrix.json"] = _json(
            classes=task.target.classes,
            counts_by_true_and_predicted=evaluation.confusion.tolist(),
            per_class=class_score_exhibit(task, evaluation).data.to_dict("index"),
        )
    if result.search is not None and result.search.best is not None:
        files |= _search_files(result.search, result.search.best, result.label)
    return files


def _search_files(search: SearchResult, best: Trial, model: str) -> dict[str, bytes | str]:
    def described(trial: Trial) -> dict[str, Any]:
        scores = {name: trial.metrics[name] for name in search.objectives}
        return {"trial": trial.number, "params": trial.params, "search_scores": scores}

    plots = search_plots(search, model)
    files: dict[str, bytes | str] = {f"{name}.png": plot.png() for name, plot in plots.items()}
    files["best_settings.json"] = _json(**described(best), note=SEARCH_SCORE_NOTE)
    if search.importances:
        files["parameter_importances.json"] = _json(**search.importances)
    if search.pareto:
        files["pareto.json"] = _json(front=list(map(described, search.pareto)))
    return files


def _json(**content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False, default=str) + "\n"
