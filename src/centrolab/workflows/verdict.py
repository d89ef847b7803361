"""From finished boards to the outcome: rankings, findings and the published figures beside ours."""

import math

import pandas as pd

from centrolab.config.estimators import build
from centrolab.config.schema import Paper
from centrolab.evaluation.checks import find_problems
from centrolab.evaluation.ranking import across_data, featureless_baseline, rank
from centrolab.evaluation.results import Outcome, Ranking
from centrolab.workflows.boards import Board


def judge(command: str, boards: list[Board], paper: Paper) -> Outcome:
    rankings = [_ranking(board) for board in boards]
    published = _beside_published(rankings, paper) if paper.published else None
    outcome = Outcome(command, rankings, across_data(rankings), published, paper.source)
    for section in paper.exhibits:
        outcome.exhibits += build(section | {"_partial_": True}, seed=0)(rankings)
    return outcome


def _ranking(board: Board) -> Ranking:
    results = rank([candidate.result for candidate in board.candidates], board.metric)
    baseline = featureless_baseline(board.task, board.plan, board.metric)
    ranking = Ranking(
        board.label, board.task, board.plan, board.metric, results, baseline, board.notes
    )
    for candidate in board.candidates:
        search, tune = candidate.result.search, candidate.config.tune
        if search and tune.timeout and len(search.trials) < (tune.trials or 0):
            ranking.notes.append(
                f"{candidate.result.label} ran {len(search.trials)} of {tune.trials} trials."
            )
    ranking.findings = find_problems(ranking)
    return ranking


def _beside_published(rankings: list[Ranking], paper: Paper) -> pd.DataFrame:
    rows = []
    for ranking in rankings:
        ours = {result.model: result.metrics for result in ranking.results}
        for model, by_data in paper.published.items():
            for metric, figure in by_data.get(ranking.task.name, {}).items():
                measured = ours.get(model, {}).get(metric, math.nan)
                rows.append((ranking.label, model, metric, figure, measured))
    return pd.DataFrame(rows, columns=["data", "model", "metric", "published", "ours"])
