"""Named checks: reasons to doubt a ranking, each with what to do about it."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import replace

from scipy import stats

from centrolab.data.checks import leaking_columns, repeated_rows
from centrolab.data.task import Task
from centrolab.evaluation.metrics import TIMINGS, direction
from centrolab.evaluation.results import Finding, ModelResult, Ranking, SearchResult, Trial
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
        listed = ", ".join(map(repr, leak.columns))
        if leak.score is not None:
            evidence = (
                f"Column {listed} alone predicts {target!r} (balanced accuracy {leak.score:.3f})"
            )
        elif len(leak.columns) > 1:
            evidence = f"The columns {listed} together are a copy of the target {target!r}"
        else:
            evidence = f"Column {listed} is a copy of the target {target!r}"
        drops = " ".join(f"--drop {shlex.quote(sources[name])}" for name in leak.columns)
        yield f"{evidence}: a likely leak. Unless that is known before the outcome, add {drops}"
    if others := [repr(name) for leak in leaks[_NAMED_LEAKS:] for name in leak.columns]:
        yield f"These columns also give {target!r} away: {', '.join(others)}."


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
        value = search.best.params.get(name, "not searched")
        if dimension.choices is not None or dimension.low == dimension.high or not is_number(value):
            continue
        upper = _place(dimension, value) > 0.5
        wider = _widened(dimension, value, upper)
        if wider != dimension and _improves_towards_edge(search, search.best, name, upper):
            where = "at" if dimension.low <= value <= dimension.high else "past"
            yield (
                f"The best {name} of {best.label}, {value:.4g}, is {where} the "
                f"{'upper' if upper else 'lower'} edge of its range. Better values may lie further "
                f"out: tune with model={best.model} model.{name}='{_as_override(wider)}'"
            )


def _place(dimension: Dimension, value: float) -> float:
    """0 at the low end and 1 at the high end, on the scale that the search uses."""
    low, high = dimension.low, dimension.high
    if dimension.log:
        return math.log(value / low) / math.log(high / low) if value > 0 else -math.inf
    return (value - low) / (high - low)


def _improves_towards_edge(search: SearchResult, best: Trial, name: str, upper: bool) -> bool:
    """The best trial is at the edge, none further in equals it, and the trend is no accident."""
    objective, dimension = search.objectives[0], search.space[name]

    def distance(trial: Trial) -> float:
        place = _place(dimension, trial.params[name])
        return 1 - place if upper else place

    def goodness(trial: Trial) -> float:
        return round(direction(objective) * trial.metrics[objective], 12)

    trials = [t for t in search.trials if t.state != "failed" and is_number(t.params.get(name))]
    further_in = [trial for trial in trials if distance(trial) > _NEAR_EDGE]
    if distance(best) > _EDGE or not further_in or len(trials) < 3:
        return False
    if any(goodness(t) >= goodness(best) for t in further_in if t.state == "complete"):
        return False
    if distance(best) < 0:  # the model's own value, from outside the range
        return True
    scores = list(map(goodness, trials))
    # A trend in any of the ranges would have drawn attention, so they share the error rate.
    level = ALPHA / sum(each.choices is None for each in search.space.values())
    return len(set(scores)) > 1 and (
        stats.spearmanr(list(map(distance, trials)), scores, alternative="less").pvalue < level
    )


def _widened(dimension: Dimension, value: float, upper: bool) -> Dimension:
    """The range with one end moved out past `value`, but never past a natural limit.

    Such limits are 0, a count of 1 or 2 at the low end, and a fraction's 1 at the high end.
    """
    if value <= 0 < dimension.low:  # stands for "off" or "no limit"
        return dimension
    low, high = min(dimension.low, value), max(dimension.high, value)
    factor = 4 if dimension.integer else 100
    if upper:
        further = high * factor if dimension.log else 2 * high - low
        limit = 0 if high <= 0 else 1 if high <= 1 and not dimension.integer else math.inf
        return replace(dimension, high=min(further, limit))
    if low == 0 or (dimension.integer and 0 < low <= 2):
        return replace(dimension, low=low)
    further = low / factor if dimension.log else 2 * low - high
    if low > 0 and (dimension.integer or dimension.step or not dimension.log):
        further = max(further, 1 if dimension.integer else min(dimension.step or low / 10, low))
    return replace(dimension, low=further)


def _as_override(dimension: Dimension) -> str:
    numbers = [dimension.low, dimension.high, *([dimension.step] if dimension.step else [])]
    listed = ", ".join(str(round(n)) if dimension.integer else f"{n:.6g}" for n in numbers)
    sweep = f"{'range' if dimension.integer or dimension.step else 'interval'}({listed})"
    return f"tag(log, {sweep})" if dimension.log else sweep
