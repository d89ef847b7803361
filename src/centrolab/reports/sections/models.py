"""Each model by itself: its settings, its own findings, and the errors of those that lost."""

from centrolab.evaluation.results import Ranking
from centrolab.reports.formatting import settings_text
from centrolab.reports.sections import Section, scored
from centrolab.reports.sections.predictions import class_score_exhibit, confusion_exhibit

_MAX_CLASSES_OF_RIVALS = 50  # a larger confusion matrix is a picture, which each run has already


def models_section(ranking: Ranking) -> Section:
    task, subsections = ranking.task, []
    for result, evaluation in scored(ranking):
        exhibits = list(result.exhibits)
        if result is not ranking.best:
            if len(task.target.classes) <= _MAX_CLASSES_OF_RIVALS:
                exhibits.append(confusion_exhibit(task, evaluation))
            exhibits.append(class_score_exhibit(task, evaluation))
        paragraphs = [f"Settings: {settings_text(result.params) or 'the defaults'}."]
        if result.run_id:
            paragraphs.append(f"MLflow run {result.run_id}, model {result.model_uri}.")
        folded = result is not ranking.best and not result.exhibits
        subsections.append(Section(result.label, paragraphs, exhibits, folded=folded))
    return Section("Models", subsections=sorted(subsections, key=lambda section: section.folded))
