"""An outcome as tables for the terminal."""

import shlex

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from centrolab.evaluation.results import Outcome, Ranking
from centrolab.reports.formatting import settings_text
from centrolab.reports.wording import across_sentences, leaderboard_cells, verdict_sentences

# The columns that a narrow terminal does without; the report has them all.
_FIRST_TO_GO = ["log_loss", "f1", "kB", "ms/1k rows"]


def plain_console() -> Console:
    """Users' text stays text, and a pipe gets whole lines."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width, console.soft_wrap = 200, True
    return console


def print_table(console: Console, cells: pd.DataFrame, text_columns: int = 1) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, name in enumerate(cells.columns):
        is_text = position < text_columns
        table.add_column(str(name), justify="left" if is_text else "right", overflow="fold")
    for row in cells.itertuples(index=False):
        table.add_row(*map(str, row))
    console.print(table)


def print_outcome(outcome: Outcome) -> None:
    console = plain_console()
    for ranking in outcome.rankings:
        _print_ranking(console, ranking)
    if outcome.across is not None:
        console.print("\nOver all data sets", style="bold")
        console.print(" ".join(across_sentences(outcome.across)))
    if outcome.published is not None:
        console.print(f"\nPublished figures: {outcome.source}", style="bold")
        cells = outcome.published.map(lambda v: f"{v:.4f}" if isinstance(v, float) else v)
        print_table(console, cells.replace("nan", "-"), text_columns=3)
    console.print(f"\nReport:  {outcome.report}", soft_wrap=True)
    if (best := outcome.best) is not None:
        model = f"models:/{best.registered_as}" if best.registered_as else best.model_uri
        console.print(f"Predict: centrolab predict {shlex.quote(str(model))} FILE", soft_wrap=True)
    console.print("Browse:  centrolab ui")


def _print_ranking(console: Console, ranking: Ranking) -> None:
    console.print(
        f"\n{ranking.label}: {ranking.metric} on {ranking.plan.description}", style="bold"
    )
    if (best := ranking.best) is not None:
        cells = leaderboard_cells(ranking)
        for name in _FIRST_TO_GO:
            width = sum(max(map(len, [title, *cells[title]])) + 2 for title in cells)
            if width > console.width and name != ranking.metric:
                cells = cells.drop(columns=name)
        print_table(console, cells)
        console.print(" ".join(verdict_sentences(ranking)))
        if best.search and (trial := best.search.best):
            settings = settings_text(trial.params)
            console.print(
                f"Best of {len(best.search.trials)} trials: {settings}. Its search score, "
                f"{trial.metrics[ranking.metric]:.4f}, is optimistic."
            )
        if best.registered_as:
            name, version = best.registered_as.split("/")
            console.print(f"Registered {best.label} as {name}, version {version}.")
    for result in ranking.results:
        if result.error is not None:
            console.print(f"Failed: {result.label}: {result.error}", style="red")
    for note in ranking.notes:
        console.print(f"Note: {note}")
    for finding in ranking.findings:
        console.print(f"Check ({finding.check}): {finding.message}", style="yellow")
