"""The leaderboard and the verdict in words, the same in the terminal and in the report."""

import math

import pandas as pd

from centrolab.evaluation.results import ModelResult, Ranking
from centrolab.evaluation.significance import ALPHA, AcrossData

_SIDE_METRICS = ["accuracy", "f1", "roc_auc", "log_loss"]


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def score_with_interval(result: ModelResult, metric: str) -> str:
    margin = result.evaluation.samples.margin() if result.evaluation else math.nan
    return f"{result.metrics[metric]:.3f}" + ("" if math.isnan(margin) else f" ±{margin:.3f}")


def leaderboard_cells(ranking: Ranking) -> pd.DataFrame:
    """One row of text per model that finished."""
    rows = []
    for result in ranking.results:
        if result.error is not None:
            continue
        metrics = result.metrics
        row = {"model": result.label, ranking.metric: score_with_interval(result, ranking.metric)}
        if len(ranking.results) > 1:
            standing = "tied" if result.tied_with_best else "worse"
            row["vs best"] = "best" if result is ranking.best else standing
        for name in _SIDE_METRICS:
            row.setdefault(name, f"{metrics[name]:.3f}" if name in metrics else "-")
        row["ms/1k rows"] = f"{metrics['predict_ms_per_1000']:,.1f}"
        row["kB"] = f"{metrics.get('model_bytes', 0) / 1000:,.0f}"
        rows.append(row)
    return pd.DataFrame(rows)


def verdict_sentences(ranking: Ranking) -> list[str]:
    best = ranking.best
    if best is None:
        return ["No model finished."]
    rivals = [result for result in ranking.results[1:] if result.error is None]
    score = f"{ranking.metric.replace('_', ' ')} {score_with_interval(best, ranking.metric)}"
    claim = f"{best.label} leads with" if rivals else f"{best.label} has"
    sentences = [
        f"{claim} {score} (95% interval), on rows that it was neither fitted nor tuned on."
    ]
    if tied := [result.label for result in rivals if result.tied_with_best]:
        sentences.append(f"These data cannot tell it apart from {_listed(tied)}.")
    elif rivals:
        sentences.append(f"It is better than every other model (p < {ALPHA}, corrected).")
    return sentences


def across_sentences(across: AcrossData) -> list[str]:
    ranks, sets = across.mean_ranks, len(across.scores)
    sentences = [
        f"{ranks.index[0]} has the best mean rank over {sets} data sets, {ranks.iloc[0]:.2f}."
    ]
    if across.friedman_p is None:
        p_value, test, rivals = across.pairs["p"].iloc[0], "Wilcoxon", []
    else:
        p_value, test = across.friedman_p, "Friedman"
        rivals = list(ranks.index[ranks - ranks.iloc[0] < across.critical_difference][1:])
    if p_value >= ALPHA:
        return [*sentences, f"That may be chance ({test} p = {p_value:.2g})."]
    sentences.append(f"The models differ ({test} p = {p_value:.2g}).")
    if rivals:
        difference = f"{across.critical_difference:.2f} ranks"
        sentences.append(f"Within the critical difference of {difference}: {_listed(rivals)}.")
    return sentences
