"""What a command found, as plain objects for tracking, reports and callers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from centrolab.data.task import Task
from centrolab.evaluation.metrics import Predictions
from centrolab.evaluation.model import TableModel
from centrolab.evaluation.significance import ALPHA, AcrossData, Samples
from centrolab.evaluation.space import Space
from centrolab.evaluation.splits import Plan
from centrolab.methods.diagnostics import Exhibit


def mean_metrics(folds: list[dict[str, float]]) -> dict[str, float]:
    """Each metric's mean over the folds that define it."""
    names = dict.fromkeys(name for fold in folds for name in fold)
    columns = {name: [fold[name] for fold in folds if name in fold] for name in names}
    return {name: sum(values) / len(values) for name, values in columns.items()}


def deviations(folds: pd.DataFrame) -> dict[str, pd.Series]:
    """Each metric's standard and mean absolute deviation over folds."""
    return {"std": folds.std(ddof=0), "mad": (folds - folds.mean()).abs().mean()}


@dataclass
class Trial:
    number: int
    params: dict[str, Any]
    state: Literal["complete", "pruned", "failed"]
    folds: list[dict[str, float]]
    started: float  # seconds since the epoch
    ended: float
    error: str | None = None

    @property
    def metrics(self) -> dict[str, float]:
        return mean_metrics(self.folds)


@dataclass
class SearchResult:
    """The search that chose the final model's settings. Its scores are search scores."""

    objectives: list[str]
    space: Space
    trials: list[Trial]
    best: Trial | None  # None if time ran out before any trial ended
    importances: dict[str, float]
    pareto: list[Trial]  # with two objectives


@dataclass
class Evaluation:
    """Scores from rows that neither the fit nor its search saw."""

    metrics: dict[str, float]
    folds: list[dict[str, float]]
    samples: Samples  # of the ranking metric
    rows: np.ndarray  # of the task; a row recurs once per repeat
    predictions: Predictions
    confusion: np.ndarray
    importance: pd.Series | None  # rise in Brier score per shuffled column, largest first


@dataclass
class ModelResult:
    data: str
    model: str
    label: str  # the model's name, with what sets it apart in a multirun
    error: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    evaluation: Evaluation | None = None
    search: SearchResult | None = None
    fitted: TableModel | None = field(default=None, repr=False)
    exhibits: list[Exhibit] = field(default_factory=list, repr=False)
    model_bytes: int | None = None
    p_value: float | None = None  # against the best, after Holm's correction; None for the best
    run_id: str | None = None
    model_uri: str | None = None
    registered_as: str | None = None

    @property
    def status(self) -> str:
        return "ok" if self.error is None else "failed"

    @property
    def metrics(self) -> dict[str, float]:
        metrics = dict(self.evaluation.metrics) if self.evaluation else {}
        if self.search and self.search.best:
            objective = self.search.objectives[0]
            metrics[f"search_{objective}"] = self.search.best.metrics[objective]
        return metrics | ({} if self.model_bytes is None else {"model_bytes": self.model_bytes})

    @property
    def tied_with_best(self) -> bool:
        return self.p_value is not None and self.p_value >= ALPHA


@dataclass
class Finding:
    check: str
    message: str


@dataclass
class Ranking:
    """Models on one task and the same splits: the best first, the failed ones last."""

    label: str
    task: Task = field(repr=False)
    plan: Plan = field(repr=False)
    metric: str
    results: list[ModelResult]
    baseline: Evaluation = field(repr=False)  # of a model that ignores the features
    notes: list[str] = field(default_factory=list)  # besides the task's own
    findings: list[Finding] = field(default_factory=list)

    @property
    def best(self) -> ModelResult | None:
        return self.results[0] if self.results and self.results[0].error is None else None


@dataclass
class Outcome:
    command: str
    rankings: list[Ranking]
    across: AcrossData | None = None
    # Columns: data, model, metric, published, ours (NaN for a figure that is only quoted).
    published: pd.DataFrame | None = None
    source: str = ""  # of the published figures
    exhibits: list[Exhibit] = field(default_factory=list)  # an experiment's own
    report: Path | None = None

    @property
    def results(self) -> list[ModelResult]:
        return [result for ranking in self.rankings for result in ranking.results]

    @property
    def best(self) -> ModelResult | None:
        """The winner on the first data set."""
        return self.rankings[0].best

    @property
    def leaderboard(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"data": ranking.label, "model": result.label, "status": result.status}
            | result.metrics
            | {"p_value": result.p_value}
            for ranking in self.rankings
            for result in ranking.results
        )

    def __repr__(self) -> str:
        return repr(self.leaderboard)
