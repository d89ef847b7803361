"""Comparisons that span data sets: among our models, and with published figures."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from centrolab.evaluation.results import Outcome
from centrolab.evaluation.significance import AcrossData
from centrolab.methods.diagnostics import Exhibit
from centrolab.reports.canvas import BLUE, GREY, INK, ORANGE, WIDTH, Chart, Sheet, text_width
from centrolab.reports.formatting import p_text, shorten
from centrolab.reports.sections import Section

_BARS_PER_CHART = 16


def across_section(outcome: Outcome) -> Section:
    if (across := outcome.across) is None:
        return Section("Over all data sets")
    ranks = across.mean_ranks
    table = across.scores[ranks.index].T.rename_axis("model")
    summary = pd.DataFrame({"mean": table.mean(axis=1), "mean rank": ranks.map("{:.2f}".format)})
    title = f"{outcome.rankings[0].metric} on each data set"
    note = "Only models that finished on every data set."
    if across.friedman_p is not None:
        note += f" Friedman's test that all rank alike: p {_equals(across.friedman_p)}."
    pairs = across.pairs.assign(
        p=across.pairs["p"].map(p_text), p_holm=across.pairs["p_holm"].map(p_text)
    ).rename(columns={"p_holm": "p (Holm)"})
    sets = len(across.scores)
    least = f"With {sets} data sets, no p can be below {min(1, 2 / 2**sets):.2g}." * (sets < 6)
    wilcoxon = Exhibit("Wins and losses of the first model", "table", pairs, least)
    return Section(
        "Over all data sets",
        exhibits=[
            Exhibit(title, "table", pd.concat([table, summary], axis=1), note),
            _critical_difference(across),
        ],
        subsections=[Section("Wilcoxon signed-rank tests", [], [wilcoxon], folded=len(pairs) > 10)],
    )


def _equals(p_value: float) -> str:
    return f"= {p_text(p_value)}".replace("= <", "< ")


def tied_groups(ranks: np.ndarray, critical_difference: float) -> list[tuple[int, int]]:
    """First and last position of each longest run of rising ranks that do not differ."""
    ends = np.searchsorted(ranks, ranks + critical_difference) - 1
    return [
        (first, int(last))
        for first, last in enumerate(ends)
        if last > first and (first == 0 or last > ends[first - 1])
    ]


def _critical_difference(across: AcrossData) -> Chart:
    """Demšar's diagram. Lengths down from the axis are in lines of text."""
    ranks, count = across.mean_ranks.to_numpy(), len(across.mean_ranks)
    names = [f"{shorten(name, 24)} ({rank:.2f})" for name, rank in across.mean_ranks.items()]
    groups, half = tied_groups(ranks, across.critical_difference), math.ceil(count / 2)
    first_name = 1.3 + 0.5 * len(groups)
    depth, margin = first_name + half, text_width(names) + 0.25

    def draw(sheet: Sheet) -> None:
        axes = sheet.axes(margin, margin, 0.05, 0.5, xlim=(1, count), ylim=(depth, 0))
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        axes.set(yticks=[], xticks=range(1, count + 1, math.ceil(count / 12)))
        axes.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False, length=3)
        sheet.text(sheet.width / 2, sheet.height - 0.15, "mean rank (1 is best)", ha="center")
        for position, (name, rank) in enumerate(zip(names, ranks, strict=True)):
            on_left = position < half
            y = first_name + (position if on_left else count - 1 - position)
            end = 1 if on_left else count
            shade = GREY if position else BLUE
            axes.plot([rank, rank, end], [0, y, y], color=shade, lw=1.1, clip_on=False)
            side = "right" if on_left else "left"
            axes.text(
                end,
                y,
                f"\N{NBSP}{name}\N{NBSP}",
                ha=side,
                va="center",
                color=INK if position else BLUE,
            )
        for position, (first, last) in enumerate(groups):
            y = 0.6 + 0.5 * position
            axes.plot(ranks[[first, last]], [y, y], ORANGE, lw=3, marker="|", ms=3, clip_on=False)

    note = (
        "An orange bar joins models that these data sets cannot tell apart: their mean ranks lie "
        f"within Nemenyi's critical difference, {across.critical_difference:.2f}."
    )
    size = max(WIDTH, 2 * margin + 2.6), 0.55 + 0.28 * depth
    return Chart("Critical-difference diagram", draw, note, *size)


def published_section(outcome: Outcome) -> Section:
    if outcome.published is None or outcome.published.empty:
        return Section("Published figures")
    table = outcome.published.astype({"published": float, "ours": float})
    figures = table.assign(difference=table["ours"] - table["published"])
    numbers = ["published", "ours", "difference"]
    figures[numbers] = figures[numbers].map("{:z.4f}".format, na_action="ignore")
    note = "A figure with nothing beside it is only quoted." if table["ours"].hasnans else ""
    exhibits = [Exhibit("Published and measured", "table", figures, note), *_published_bars(table)]
    paragraphs = [f"Source: {outcome.source}"] if outcome.source else []
    return Section("Published figures", paragraphs, exhibits)


def _published_bars(table: pd.DataFrame) -> Iterator[Exhibit]:
    """The fewest charts whose bars stay legible."""
    splits = (["metric"], ["data"], ["data", "metric"], ["model", "metric"])
    charts = min(
        (table.groupby(keys, sort=False) for keys in splits),
        key=lambda charts: (max(charts.size().max(), _BARS_PER_CHART), charts.ngroups),
    )
    for key, rows in charts:
        varying = [name for name in ("data", "model", "metric") if rows[name].nunique() > 1]
        bars = rows.set_index(varying or ["model"])[["published", "ours"]]
        yield Exhibit(f"Published and measured: {', '.join(key)}", "bars", bars, y_label="score")
