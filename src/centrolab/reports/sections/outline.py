"""Which sections a report has, and in what order."""

from centrolab.evaluation.results import Outcome, Ranking
from centrolab.reports.formatting import shorten
from centrolab.reports.sections import Section
from centrolab.reports.sections.across import across_section, published_section
from centrolab.reports.sections.data import data_section
from centrolab.reports.sections.decisions import decisions_section
from centrolab.reports.sections.leaderboard import leaderboard_section
from centrolab.reports.sections.models import models_section
from centrolab.reports.sections.predictions import predictions_section
from centrolab.reports.sections.search import search_section
from centrolab.reports.sections.verdict import overall_verdict, verdict_section


def report_title(outcome: Outcome) -> str:
    names = list(dict.fromkeys(ranking.task.name for ranking in outcome.rankings))
    subject = ", ".join(shorten(n, 60) for n in names) if len(names) < 5 else f"{len(names)} tables"
    return f"centrolab {outcome.command}: {subject}"


def outline(outcome: Outcome) -> list[Section]:
    described: dict[str, str] = {}  # by fingerprint, the ranking under which a table is shown
    parts = [_ranking_sections(ranking, described) for ranking in outcome.rankings]
    paper = [published_section(outcome), Section("Experiment", exhibits=outcome.exhibits)]
    if len(parts) == 1:
        return [*parts[0][:2], *paper, *parts[0][2:]]
    return [
        overall_verdict(outcome),
        across_section(outcome),
        *paper,
        *(
            Section(ranking.label, subsections=sections)
            for ranking, sections in zip(outcome.rankings, parts, strict=True)
        ),
    ]


def _ranking_sections(ranking: Ranking, described: dict[str, str]) -> list[Section]:
    if earlier := described.get(ranking.task.fingerprint):
        data = Section("Data", [f"The same table as under {earlier}."])
    else:
        data = data_section(ranking.task)
        described[ranking.task.fingerprint] = ranking.label
    return [
        verdict_section(ranking),
        leaderboard_section(ranking),
        data,
        predictions_section(ranking),
        decisions_section(ranking),
        search_section(ranking),
        models_section(ranking),
    ]
