"""The result in plain words, with every reason to doubt it."""

import pandas as pd

from centrolab.evaluation.metrics import TIMINGS, direction
from centrolab.evaluation.results import Outcome, Ranking
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.formatting import MISSING
from centrolab.reports.sections import Section
from centrolab.reports.wording import across_sentences, score_with_interval, verdict_sentences

_UNFOLDED_NOTES = 8


def verdict_section(ranking: Ranking) -> Section:
    task, metric, facts = ranking.task, ranking.metric, {}
    better = "higher" if direction(metric) > 0 else "lower"
    paragraphs = [
        " ".join(verdict_sentences(ranking)),
        f"The target is {task.target.name!r}. Scores come from {ranking.plan.description}; the "
        f"metric is {metric}, and {better} is better.",
    ]
    if (best := ranking.best) is not None:
        facts["Best model" if len(ranking.results) > 1 else "Model"] = best.label
        facts[f"Score ({metric})"] = score_with_interval(best, metric)
        if metric not in TIMINGS:
            facts["Ignoring all columns"] = f"{ranking.baseline.metrics[metric]:.3f}"
        if best.registered_as:
            paragraphs.append(f"{best.label} is registered as {best.registered_as}.")
    facts |= {
        "Rows × columns": f"{len(task.y):,} × {task.X.shape[1]:,}",
        "Classes": f"{len(task.target.classes):,}",
    }
    if not ranking.findings and best is not None:
        paragraphs.append("The checks on the table, the baseline and the search found nothing.")
    notes = [*ranking.notes, *task.notes]
    more = Section("More choices made", notes=notes[_UNFOLDED_NOTES:], folded=True)
    return Section(
        "Verdict",
        paragraphs,
        facts=facts,
        warnings=_warnings(ranking),
        notes=notes[:_UNFOLDED_NOTES],
        subsections=[more],
    )


def overall_verdict(outcome: Outcome) -> Section:
    """One line per ranking, for a report that has several."""
    rankings = outcome.rankings
    winners = pd.DataFrame(
        map(_winner, rankings), pd.Index([ranking.label for ranking in rankings], name="data")
    )
    note = "Scores have 95% intervals, and come from rows that no fit and no search saw."
    return Section(
        "Verdict",
        [" ".join(across_sentences(outcome.across))] if outcome.across else [],
        [Exhibit("The best model on each data set", "table", winners, note)],
        warnings=[
            (f"{ranking.label}: {heading}", text)
            for ranking in rankings
            for heading, text in _warnings(ranking)
        ],
    )


def _winner(ranking: Ranking) -> dict[str, str]:
    best = ranking.best
    tied = [result.label for result in ranking.results if result.tied_with_best]
    return {
        "best model": best.label if best else MISSING,
        "metric": ranking.metric,
        "score": score_with_interval(best, ranking.metric) if best else MISSING,
        "cannot be told apart from": ", ".join(tied) or MISSING,
    }


def _warnings(ranking: Ranking) -> list[tuple[str, str]]:
    found = [(f"{each.check.capitalize()}.", each.message) for each in ranking.findings]
    failed = [(f"{each.label} failed.", each.error) for each in ranking.results if each.error]
    return [*found, *failed]
