"""Named checks: reasons to doubt a ranking, each with what to do about it."""

import math
import shlex
from collections.abc import Iterator

import numpy as np
from scipy import stats

from centrolab.data.checks import leaking_columns, repeated_rows
from centrolab.data.task import Task
from centrolab.evaluation.metrics import TIMINGS, direction
from centrolab.evaluation.results import Finding, ModelResult, Ranking, SearchResult
from centrolab.evaluation.significance import ALPHA
from centrolab.evaluation.space import Dimension, is_number

_NAMED_LEAKS = 5
_MANY_REPEATS, _MANY_SHARED = 0.05, 0.01  # shares of the training rows and of the test rows
_EDGE, _NEAR_EDGE = 0.1, 0.25  # shares of a range


def find_problems(ranking: Ranking) -> list[Finding]:
    checks = {
        "leaking column": _leaks(ranking.task),
        "duplicate rows": _duplicates(ranking.task),
        "no better than dummy": _no_better_than_dummy(ranking),
        "optimum at the edge": _edges(ranking.best),
    }
    return [Finding(check, message) for check, messages in checks.items() for message in messages]


def _leaks(task: Task) -> Iterator[str]:
    leaks, target = leaking_columns(task), task.target.name
    sources = {column.name: column.source for column in task.schema.columns}
    for leak in leaks[:_NAMED_LEAKS]:
        evidence = f"alone predicts {target!r} with balanced accuracy {leak.score:.3f}"
        evidence = f"is a copy of the target {target!r}" if leak.is_copy else evidence
        yield (
            f"Column {leak.column!r} {evidence}: a likely leak. Unless it is known before the "
            f"outcome, leave it out with --drop {shlex.quote(sources[leak.column])}."
        )
    if others := [repr(leak.column) for leak in leaks[_NAMED_LEAKS:]]:
        yield f"These columns also predict {target!r} alone: {', '.join(others)}."


def _duplicates(task: Task) -> Iterator[str]:
    repeats = repeated_rows(task)
    if (share := repeats.in_training / repeats.training_rows) >= _MANY_REPEATS:
        yield (
            f"{repeats.in_training:,} of {repeats.training_rows:,} rows ({share:.0%}) are "
            "duplicates of another row. If they are the same cases, that is a likely leak between "
            "training and test rows: remove them, or keep them together with --group."
        )
    if repeats.shared and (share := repeats.shared / repeats.test_rows) >= _MANY_SHARED:
        yield (
            f"{repeats.shared:,} of the test file's {repeats.test_rows:,} rows ({share:.0%}) are "
            "duplicates of training rows: a likely leak. Remove them from one of the files."
        )


def _no_better_than_dummy(ranking: Ranking) -> Iterator[str]:
    best, metric = ranking.best, ranking.metric
    if best is None or best.evaluation is None or metric in TIMINGS:
        return
    ours, dummy = best.evaluation.metrics[metric], ranking.baseline.metrics[metric]
    p_value = (best.evaluation.samples - ranking.baseline.samples).p_value()
    ahead = direction(metric) * (ours - dummy) > 0
    if not ahead or p_value >= ALPHA:
        claim = "cannot be shown to beat" if ahead else "is no better than"
        yield (
            f"{best.label} {claim} dummy, which ignores every column: {metric} {ours:.3f} against "
            f"{dummy:.3f} (p = {p_value:.2g}). The table may need more rows or better columns."
        )


def _edges(best: ModelResult | None) -> Iterator[str]:
    if best is None or (search := best.search) is None or search.best is None:
        return
    for name, dimension in search.space.items():
        value = search.best.params.get(name)
        if dimension.choices is not None or dimension.low == dimension.high or not is_number(value):
            continue
        upper = _place(dimension, search.best.params[name]) > 0.5
        wider = _widened(dimension, upper)
        if wider is not None and _improves_towards_edge(search, name, upper):
            yield (
                f"The best {name} of {best.label}, {value:.4g}, is at the "
                f"{'upper' if upper else 'lower'} edge of its range, and scores improve towards "
                f"it. Widen the search: tune model={best.model} model.{name}='{wider}'"
            )


def _place(dimension: Dimension, value: float) -> float:
    """0 at the low end and 1 at the high end, on the scale that the search uses."""
    low, high = dimension.low, dimension.high
    if dimension.log:
        return math.log(value / low) / math.log(high / low) if value > 0 else -math.inf
    return (value - low) / (high - low)


def _improves_towards_edge(search: SearchResult, name: str, upper: bool) -> bool:
    """The best trial is at the edge, nothing further in equals it, and the trend is no accident."""
    objective = search.objectives[0]
    trials = [t for t in search.trials if t.state != "failed" and is_number(t.params.get(name))]
    places = np.array([_place(search.space[name], trial.params[name]) for trial in trials])
    distance = 1 - places if upper else places
    goodness = direction(objective) * np.array([trial.metrics[objective] for trial in trials])
    at = next(position for position, trial in enumerate(trials) if trial is search.best)
    further_in = distance > _NEAR_EDGE
    rivals = goodness[further_in & [trial.state == "complete" for trial in trials]]
    if len(trials) < 3 or distance[at] > _EDGE or not further_in.any():
        return False
    if np.ptp(goodness) == 0 or (rivals >= goodness[at] - 1e-12).any():
        return False
    # The trend of any searched range could have drawn attention, so each gets a part of ALPHA.
    ranges = sum(dimension.choices is None for dimension in search.space.values())
    return stats.spearmanr(distance, goodness, alternative="less").pvalue < ALPHA / ranges


def _widened(dimension: Dimension, upper: bool) -> str | None:
    """The range in override syntax with one end moved out; None if that end is a natural limit.

    Such limits are 0, a count of 1 or 2 at the low end, and a fraction's 1 at the high end.
    """
    low, high, step = dimension.low, dimension.high, dimension.step
    factor = 4 if dimension.integer else 100
    if upper:
        if high == 0 or (high == 1 and not dimension.integer):
            return None
        further = high * factor if dimension.log else 2 * high - low
        high = min(further, 1) if high < 1 else further
    else:
        floor = 1 if dimension.integer else step or 0
        if low == 0 or 0 < low <= floor + dimension.integer:
            return None
        low = low / factor if dimension.log else 2 * low - high
        if dimension.low > 0 and low <= floor:
            low = floor or dimension.low / 10
    numbers = [low, high, step] if step else [low, high]
    listed = ", ".join(str(round(n)) if dimension.integer else f"{n:.6g}" for n in numbers)
    sweep = f"{'range' if dimension.integer or step else 'interval'}({listed})"
    return f"tag(log, {sweep})" if dimension.log else sweep
