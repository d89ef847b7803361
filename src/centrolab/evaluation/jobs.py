"""The units of work. A worker computes them from a `Workbench` and returns plain results."""

import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from centrolab.data.task import Task
from centrolab.evaluation.fitting import Fold, Recipe, fit_predictor, prepare_fold
from centrolab.evaluation.importance import permutation_importance
from centrolab.evaluation.metrics import FROM_PROBABILITIES, Predictions, direction, score
from centrolab.evaluation.model import Predictor, TableModel
from centrolab.evaluation.splits import Plan
from centrolab.methods.diagnostics import Diagnosable, Exhibit, Training

_CACHE_BYTES = 200_000_000
_IMPORTANCE_SECONDS = 1.5


@dataclass
class Entry:
    """One model on one task."""

    task: Task
    plan: Plan
    recipe: Recipe
    folds_key: str  # equal for entries whose prepared folds are the same


class Workbench:
    """All that a worker needs, sent to it once, and the folds that it has prepared so far."""

    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._folds: dict[tuple[str, int, int], tuple[Fold, Any]] = {}

    def __reduce__(self) -> tuple[type, tuple[list[Entry]]]:
        return Workbench, (self.entries,)

    def search_fold(self, entry: Entry, search: int, index: int) -> tuple[Fold, Any]:
        """A prepared fold with its encoded test rows."""
        key = (entry.folds_key, search, index)
        found = self._folds.get(key)
        if found is None:
            split = entry.plan.searches[search][index]
            fold = prepare_fold(entry.task, entry.recipe.steps, split.train)
            found = fold, fold.preprocessor.transform(entry.task.X[split.test])
            with _cache_lock:
                while self._folds and self._cached_bytes() > _CACHE_BYTES:
                    del self._folds[next(iter(self._folds))]
                self._folds[key] = found
        fold, test = found
        # An estimator may write into its input (`copy=False`), which must not reach the next trial.
        training = replace(fold.training, X=fold.training.X.copy())
        return replace(fold, training=training), test.copy()

    def _cached_bytes(self) -> int:
        return 8 * sum(fold.training.X.size + test.size for fold, test in self._folds.values())


_cache_lock = threading.Lock()


@dataclass
class Failure:
    cause: str
    out_of_time: bool = False  # cut off by the deadline of the command, through no fault of its own


@dataclass
class Job:
    entry: int
    params: dict[str, Any]

    def run(self, bench: Workbench) -> Any:
        raise NotImplementedError


def _timed_scores(
    entry: Entry, predictor: Predictor, encoded: Any, rows: np.ndarray, fit_seconds: float
) -> tuple[dict[str, float], Predictions]:
    started = time.perf_counter()
    predictions = predictor.predict_encoded(encoded)
    predict_ms = (time.perf_counter() - started) * 1e6 / len(rows)
    metrics = score(entry.task.y[rows], predictions, entry.task.target)
    return metrics | {"fit_seconds": fit_seconds, "predict_ms_per_1000": predict_ms}, predictions


@dataclass
class TrialJob(Job):
    """Score `params` on folds of one search, and stop once their running mean is under its bar."""

    search: int
    folds: range
    bars: list[float] = field(default_factory=list)

    def run(self, bench: Workbench) -> list[dict[str, float]]:
        entry = bench.entries[self.entry]
        metric = entry.recipe.metric
        scored: list[dict[str, float]] = []
        for index in self.folds:
            fold, encoded = bench.search_fold(entry, self.search, index)
            started = time.perf_counter()
            predictor = fit_predictor(
                entry.task,
                entry.recipe,
                self.params,
                fold,
                labels_suffice=metric not in FROM_PROBABILITIES,
            )
            rows, seconds = (
                entry.plan.searches[self.search][index].test,
                time.perf_counter() - started,
            )
            scored.append(_timed_scores(entry, predictor, encoded, rows, seconds)[0])
            if index < len(self.bars) and running_goodness(scored, metric) < self.bars[index]:
                break
        return scored


def running_goodness(folds: list[dict[str, float]], metric: str) -> float:
    """The mean so far, signed so that more is better."""
    values = [fold[metric] for fold in folds if metric in fold]
    return direction(metric) * sum(values) / len(values) if values else np.nan


@dataclass
class Tested:
    """A model's work on the test rows of one outer split."""

    rows: np.ndarray
    predictions: Predictions
    metrics: dict[str, float]
    importance: pd.Series | None


@dataclass
class OuterJob(Job):
    split: int

    def run(self, bench: Workbench) -> Tested:
        entry = bench.entries[self.entry]
        task = entry.task
        train, test = entry.plan.outer[self.split]
        started = time.perf_counter()
        fold = prepare_fold(task, entry.recipe.steps, train)
        predictor = fit_predictor(task, entry.recipe, self.params, fold)
        seconds = time.perf_counter() - started
        encoded = fold.preprocessor.transform(task.X[test])
        metrics, predictions = _timed_scores(entry, predictor, encoded, test, seconds)
        budget = _IMPORTANCE_SECONDS / len(entry.plan.outer)
        # A small test part is mostly call overhead, so its time per row overstates the cost.
        affordable = budget * 1e6 / metrics["predict_ms_per_1000"] * max(1, 500 / len(test))
        importance = permutation_importance(
            predictor, task.X[test], task.y[test], affordable, entry.recipe.seed
        )
        return Tested(test, predictions, metrics, importance)


@dataclass
class FinalJob(Job):
    """Fit the model that is kept, and ask it for its own diagnostics."""

    diagnose: bool = True

    def run(self, bench: Workbench) -> tuple[TableModel, list[Exhibit]]:
        entry = bench.entries[self.entry]
        task, rows = entry.task, entry.plan.final_rows
        fold = prepare_fold(task, entry.recipe.steps, rows)
        predictor = fit_predictor(task, entry.recipe, self.params, fold)
        model = TableModel.of(task, predictor, task.target.classes)
        return model, _diagnostics(task, fold, predictor) if self.diagnose else []


def _diagnostics(task: Task, fold: Fold, predictor: Predictor) -> list[Exhibit]:
    classes = [task.target.classes[code] for code in fold.learned]
    numbers, training = task.row_numbers[fold.rows], fold.training
    preprocessor, y = fold.preprocessor, np.searchsorted(fold.learned, task.y[fold.rows])
    exhibits = []
    if isinstance(preprocessor.extractor, Diagnosable):
        seen = Training(task.X[fold.rows], y, task.schema.names, classes, numbers)
        exhibits += preprocessor.extractor.diagnostics(seen)
    if isinstance(training.selector, Diagnosable):
        X = preprocessor.extract(task.X[fold.rows])
        seen = Training(X, y, preprocessor.extracted_names, classes, numbers)
        exhibits += training.selector.diagnostics(seen)
    if isinstance(predictor.estimator, Diagnosable):
        numbers = np.where(training.origins >= 0, numbers[training.origins], 0)
        seen = Training(training.X, training.y, fold.preprocessor.names, classes, numbers)
        exhibits += predictor.estimator.diagnostics(seen)
    return exhibits


@lru_cache(maxsize=1)
def _thread_pools(_module_count: int) -> ThreadpoolController:
    """Finding the pools takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


@contextmanager
def quiet_single_thread() -> Iterator[None]:
    """One thread per fit, so that jobs never oversubscribe and `--jobs` changes no result."""
    with _thread_pools(len(sys.modules)).limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a search tries settings that do not converge
        yield


def run_job(bench: Workbench, job: Job) -> Any:
    """The job's result, or a `Failure`: one bad model or setting must not stop the others."""
    try:
        with quiet_single_thread():
            return job.run(bench)
    except Exception as error:
        return Failure(f"{type(error).__name__}: {' '.join(str(error).split())[:500]}")
