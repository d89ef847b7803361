"""How the search for the final settings went. Every score here is a search score."""

import numpy as np
import pandas as pd

from centrolab.evaluation.metrics import direction
from centrolab.evaluation.results import Ranking, SearchResult, Trial
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import BLUE, GREY, ORANGE, Chart, Sheet
from centrolab.reports.figures import chart_of, label_axes
from centrolab.reports.formatting import setting_text, settings_text
from centrolab.reports.sections import Section, scored

_LISTED_TRIALS = 10
SEARCH_SCORE_NOTE = "Search scores are optimistic: the settings were chosen on the same rows."


def search_section(ranking: Ranking) -> Section:
    searched = [(result, result.search) for result, _ in scored(ranking) if result.search]
    searched = [(result, search) for result, search in searched if search.best]
    if not searched:
        return Section("Search")
    rows = [
        {
            "trials": len(search.trials),
            "pruned": sum(trial.state == "pruned" for trial in search.trials),
            "failed": sum(trial.state == "failed" for trial in search.trials),
            "search score": result.metrics[f"search_{search.objectives[0]}"],
            "unseen rows": result.metrics[search.objectives[0]],
            "best settings": settings_text(search.best.params if search.best else {}),
        }
        for result, search in searched
    ]
    index = pd.Index([result.label for result, _ in searched], name="model")
    exhibits: list[Exhibit | Chart] = [Exhibit("Best settings", "table", pd.DataFrame(rows, index))]
    result, search = searched[0]
    exhibits += search_plots(search, result.label).values()
    if search.pareto:
        exhibits.append(Exhibit("Pareto front", "table", _trial_table(search, search.pareto)))
    else:
        objective = search.objectives[0]
        ranked = sorted(
            _complete(search), key=lambda t: -direction(objective) * t.metrics[objective]
        )
        best = _trial_table(search, ranked[:_LISTED_TRIALS])
        exhibits.append(Exhibit(f"The best trials of {result.label}", "table", best))
    return Section("Search", [SEARCH_SCORE_NOTE], exhibits)


def search_plots(search: SearchResult, model: str) -> dict[str, Chart]:
    """By file name; none if no trial was completed."""
    if search.best is None:
        return {}
    plots = {"search_history": _history(search, model)}
    if search.importances:
        plots["parameter_importances"] = chart_of(_importances(search, model))
    if search.pareto:
        plots["pareto"] = _pareto(search, search.best, model)
    return plots


def _complete(search: SearchResult) -> list[Trial]:
    return [trial for trial in search.trials if trial.state == "complete"]


def _scores(trials: list[Trial], objectives: list[str]) -> np.ndarray:
    """One row per objective."""
    return np.array([[trial.metrics[name] for trial in trials] for name in objectives])


def _trial_table(search: SearchResult, trials: list[Trial]) -> pd.DataFrame:
    rows = [
        {f"search {name}": trial.metrics[name] for name in search.objectives}
        | {name: setting_text(value) for name, value in trial.params.items()}
        for trial in trials
    ]
    return pd.DataFrame(rows, pd.Index([trial.number for trial in trials], name="trial"))


def _history(search: SearchResult, model: str) -> Chart:
    objective, sign = search.objectives[0], direction(search.objectives[0])
    complete = _complete(search)
    pruned = [trial for trial in search.trials if trial.state == "pruned"]

    def draw(sheet: Sheet) -> None:
        series = ["trial", "best so far", *["pruned"] * bool(pruned)]
        axes = sheet.axes(right=sheet.legend(series, [BLUE, ORANGE, GREY]))
        numbers, scores = [trial.number for trial in complete], _scores(complete, [objective])[0]
        best = sign * np.maximum.accumulate(sign * scores)
        axes.step([*numbers, search.trials[-1].number], [*best, best[-1]], ORANGE, where="post")
        if pruned:
            early = _scores(pruned, [objective])[0]
            axes.plot([trial.number for trial in pruned], early, "x", color=GREY, ms=4)
        axes.plot(numbers, scores, "o", color=BLUE, ms=4.5 if len(numbers) < 200 else 2)
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        label_axes(axes, "trial", f"search {objective}")
        axes.grid(axis="y")

    return Chart(f"Search history of {model}", draw)


def _importances(search: SearchResult, model: str) -> Exhibit:
    shares = pd.Series(search.importances).sort_values(ascending=False).to_frame("importance")
    note = f"Optuna's estimate from {len(_complete(search))} trials; the shares add up to 1."
    return Exhibit(f"Parameter importances of {model}", "bars", shares, note, y_label="importance")


def _pareto(search: SearchResult, chosen: Trial, model: str) -> Chart:
    objectives = search.objectives[1::-1]  # the first objective goes on the y axis

    def draw(sheet: Sheet) -> None:
        colours = [GREY, BLUE, ORANGE]
        axes = sheet.axes(right=sheet.legend(["trial", "Pareto front", "chosen"], colours))
        front = _scores(search.pareto, objectives)
        axes.plot(*_scores(_complete(search), objectives), "o", color=GREY, ms=4)
        axes.plot(*front[:, np.argsort(front[0])], "o-", color=BLUE, ms=5)
        axes.plot(*_scores([chosen], objectives), "o", color=ORANGE, ms=8)
        label_axes(axes, *(f"search {name}" for name in objectives))
        axes.grid()

    note = "No other trial beats one on the front in both objectives."
    return Chart(f"Pareto plot of {model}", draw, note)
