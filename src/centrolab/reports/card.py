"""A short Markdown description of a ranking's winner, for the model registry."""

import re

from centrolab.evaluation.metrics import TIMINGS
from centrolab.evaluation.results import Ranking
from centrolab.reports.formatting import label, settings_text, shorten
from centrolab.reports.wording import verdict_sentences

_LISTED_NAMES, _LISTED_FINDINGS = 12, 5
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def model_card(ranking: Ranking) -> str:
    best, task = ranking.best, ranking.task
    if best is None or best.evaluation is None:
        raise ValueError(f"No model finished on {ranking.label!r}, so there is no card.")
    target = task.target
    facts = {
        "Data": f"{len(ranking.plan.final_rows):,} rows, fingerprint {task.fingerprint}",
        "Classes": _some(target.classes),
        "Positive class": ""
        if target.positive is None
        else shorten(target.classes[target.positive]),
        "Input columns": _some(task.schema.inputs),
        "Settings": shorten(settings_text(best.params), 600),
        "Scored on": ranking.plan.description,
    }
    metrics = {k: v for k, v in best.evaluation.metrics.items() if k not in TIMINGS}
    baseline = ranking.baseline.metrics
    lines = [
        f"# {_text(best.label)} on {_text(task.name)}",
        "",
        _text(
            " ".join([f"It predicts {shorten(target.name, 60)!r}.", *verdict_sentences(ranking)])
        ),
        "",
        *(f"- **{name}:** {_text(value)}" for name, value in facts.items() if value),
        "",
        "| Metric | Score | Ignoring all columns |",
        "|---|---:|---:|",
        *(f"| {name} | {score:.3f} | {baseline[name]:.3f} |" for name, score in metrics.items()),
    ]
    if findings := ranking.findings[:_LISTED_FINDINGS]:
        lines += ["", "## Reasons for caution", ""]
        lines += [f"- **{each.check}:** {_text(shorten(each.message, 300))}" for each in findings]
    return "\n".join(lines) + "\n"


def _some(names: list[str]) -> str:
    listed = ", ".join(map(shorten, names[:_LISTED_NAMES]))
    return listed + f" and {len(names) - _LISTED_NAMES:,} more" * (len(names) > _LISTED_NAMES)


def _text(text: str) -> str:
    """Users' text, with nothing left that Markdown would act on."""
    return _MARKUP.sub(r"\\\g<0>", label(text))
