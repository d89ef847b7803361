"""Every model's scores, how sure they are, and what the model costs to run."""

from typing import Any

import numpy as np
import pandas as pd

from centrolab.evaluation.metrics import TIMINGS
from centrolab.evaluation.results import Evaluation, ModelResult, Ranking, deviations
from centrolab.evaluation.significance import ALPHA
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import BLUE, GREY, HEIGHT, INK, Chart, Sheet, text_width
from centrolab.reports.formatting import p_text, shorten
from centrolab.reports.sections import Section, scored
from centrolab.reports.wording import score_with_interval

LABEL_METRICS = ["accuracy", "precision", "recall", "f1"]
_MAIN_METRICS = ["balanced_accuracy", *LABEL_METRICS, "roc_auc", "log_loss"]
_TIED = "#7aa7f7"
_DRAWN_MODELS = 20


def leaderboard_section(ranking: Ranking) -> Section:
    models = scored(ranking)
    if not models:
        return Section("Leaderboard")
    index = pd.Index([result.label for result, _ in models], name="model")
    metrics = pd.DataFrame([evaluation.metrics for _, evaluation in models], index)
    exhibits: list[Exhibit | Chart] = [_scores(ranking, metrics)]
    if len(models) > 1:
        bars = metrics[LABEL_METRICS].head(_DRAWN_MODELS).T
        exhibits += [
            _intervals(ranking),
            Exhibit("Accuracy, precision, recall and F1", "bars", bars, y_label="score"),
        ]
    others = metrics.drop(columns=[*_MAIN_METRICS, *TIMINGS, ranking.metric], errors="ignore")
    costs = pd.DataFrame([_running_costs(*model) for model in models], index)
    details = [
        Exhibit("More metrics", "table", others, "hard_auc is the AUC of the predicted classes."),
        Exhibit("Time and size", "table", costs, "Fit times are over the outer splits."),
    ]
    return Section("Leaderboard", [], [*exhibits, *details], subsections=[_spread(ranking)])


def _scores(ranking: Ranking, metrics: pd.DataFrame) -> Exhibit:
    results = [result for result, _ in scored(ranking)]
    columns = {ranking.metric: [score_with_interval(each, ranking.metric) for each in results]}
    note = "± is a 95% interval. Precision, recall and F1 are means over the classes."
    if len(results) > 1:
        rivals = results[1:]
        columns["vs best"] = ["best", *("tied" if r.tied_with_best else "worse" for r in rivals)]
        columns["p"] = [p_text(result.p_value) for result in results]
        test = "corrected resampled" if len(ranking.plan.outer) > 1 else "paired jackknife"
        note += (
            f" p is the {test} t-test against the best, with Holm's correction; "
            f"tied means p ≥ {ALPHA}."
        )
    beside = [name for name in _MAIN_METRICS if name in metrics and name != ranking.metric]
    table = pd.concat([pd.DataFrame(columns, metrics.index), metrics[beside]], axis=1)
    return Exhibit("Scores on unseen rows", "table", table, note)


def _intervals(ranking: Ranking) -> Chart:
    models = scored(ranking)[:_DRAWN_MODELS]
    names = [shorten(result.label) for result, _ in models]
    scores = np.array([evaluation.metrics[ranking.metric] for _, evaluation in models])
    margins = np.nan_to_num([evaluation.samples.margin() for _, evaluation in models])
    colours = [BLUE, *(_TIED if result.tied_with_best else GREY for result, _ in models[1:])]

    def draw(sheet: Sheet) -> None:
        axes = sheet.axes(left=text_width(names) + 0.2)
        places = range(len(names))
        axes.axvline(scores[0], color=INK, lw=0.6, ls=":")
        axes.hlines(places, scores - margins, scores + margins, colors=colours, lw=2.5)
        axes.scatter(scores, places, c=colours, s=45, zorder=3, edgecolors="white")
        axes.set_yticks(places, names)
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=ranking.metric)
        axes.grid(axis="x")

    note = "Pale blue cannot be told apart from the best; grey is worse."
    height = max(HEIGHT, 0.7 + 0.2 * len(names))
    return Chart("Scores with 95% intervals", draw, note, height=height)


def _running_costs(result: ModelResult, evaluation: Evaluation) -> dict[str, Any]:
    seconds = np.array([fold["fit_seconds"] for fold in evaluation.folds])
    return {
        "fit mean (s)": seconds.mean(),
        "fit min (s)": seconds.min(),
        "fit max (s)": seconds.max(),
        "fit total (s)": seconds.sum(),
        "predict (ms per 1,000)": f"{evaluation.metrics['predict_ms_per_1000']:,.1f}",
        "size (kB)": None if result.model_bytes is None else f"{result.model_bytes / 1000:,.0f}",
    }


def _spread(ranking: Ranking) -> Section:
    if len(ranking.plan.outer) < 2:
        return Section("Spread over folds")
    names = list(dict.fromkeys([ranking.metric, *LABEL_METRICS]))
    folds = [pd.DataFrame(evaluation.folds, columns=names) for _, evaluation in scored(ranking)]
    index = pd.Index([result.label for result, _ in scored(ranking)], name="model")
    tables = {
        "Standard deviation": [deviations(each)["std"] for each in folds],
        "Mean absolute deviation": [deviations(each)["mad"] for each in folds],
    }
    exhibits = [Exhibit(name, "table", pd.DataFrame(rows, index)) for name, rows in tables.items()]
    return Section(f"Spread over the {len(ranking.plan.outer)} folds", [], exhibits, folded=True)
