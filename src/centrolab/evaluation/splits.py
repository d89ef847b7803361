"""Which rows train and which rows test. Every model of a comparison gets the same plan."""

import warnings
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit

from centrolab.data.task import Task, fingerprint
from centrolab.errors import UserError

# Past these sizes one held-out part is precise enough, and folds cost more than they tell.
_MAX_ROWS_NESTED = 5_000
_MAX_ROWS_FOLDS = 100_000
# A fit's time grows with the features and the classes past these, as it does with the rows.
USUAL_WIDTH, _USUAL_CLASSES = 30, 5
# In rows of the usual kind: past these a comparison drops its inner folds, then its outer ones.
_MAX_LOAD_INNER_FOLDS, _MAX_LOAD_NESTED = 10_000, 30_000
_MIN_ROWS_HOLDOUT = 2_000  # a part of fewer says too little, whatever folds cost
# More groups than this balance themselves.
_MAX_GROUPS_STRATIFIED = 5_000
_HOLDOUT_SLICES = 20


@dataclass
class CVOptions:
    scheme: str = "auto"
    folds: int = 5
    repeats: int = 1
    inner_folds: int = 3
    test_fraction: float = 0.2
    search_rows: int = 30_000
    pooled: bool = False


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


@dataclass
class Plan:
    """`outer` gives the reported score, and `searches[i]` tunes within `outer[i].train`.

    Several outer splits are followed by one more search, on all rows, for the final model.
    """

    outer: list[Split]
    final_rows: np.ndarray
    description: str
    searches: list[list[Split]] = field(default_factory=list)
    pooled: bool = False

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.pooled, *(rows for split in self.outer for rows in split))


def make_folds(task: Task, rows: np.ndarray, folds: int, seed: int) -> list[Split]:
    """At most `folds` splits of `rows` that respect time, groups and class shares."""
    y = task.y[rows]
    if task.times is not None:
        moments, when = np.unique(task.times[rows], return_inverse=True)
        splitter = TimeSeriesSplit(_feasible(folds, len(moments) - 1, "distinct times"))
        parts = [
            (np.isin(when, past), np.isin(when, next_)) for past, next_ in splitter.split(moments)
        ]
        return [_without_shared_groups(task, Split(rows[a], rows[b])) for a, b in parts]
    if task.groups is not None:
        fold_of = _deal_groups(y, task.groups[rows], folds, seed)
        return [Split(rows[fold_of != at], rows[fold_of == at]) for at in np.unique(fold_of)]
    folds = _feasible(folds, int(np.bincount(y).max()), "rows in its largest class")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # the task's notes say so
        parts = list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(rows, y))
    return [Split(rows[train], rows[test]) for train, test in parts]


def _deal_groups(y: np.ndarray, groups: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Each row's fold: in turn, a group joins the fold that has the least of its classes.

    `StratifiedGroupKFold` does the like, but it sorts the groups after shuffling them, so that
    groups of unequal size get the same folds from every seed and repeats add nothing.
    """
    names, group_of = np.unique(groups, return_inverse=True)
    folds = _feasible(folds, len(names), "groups")
    random = np.random.default_rng(seed)
    fold_of = random.permutation(len(names)) % folds
    if len(names) <= _MAX_GROUPS_STRATIFIED:
        shares = np.zeros((len(names), y.max() + 1))
        np.add.at(shares, (group_of, y), 1 / np.bincount(y)[y])
        held = np.zeros((folds, shares.shape[1]))
        # Large groups tend to go first, which leaves the small ones to even things out.
        for group in np.argsort(-shares.sum(axis=1) * random.uniform(0.3, 1, len(names))):
            fold_of[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
            held[fold_of[group]] += shares[group]
    return fold_of[group_of]


def _feasible(folds: int, available: int, what: str) -> int:
    if available < 2:
        raise UserError(f"A training part has too few {what} to be split again; add rows.")
    return min(folds, available)


def _without_shared_groups(task: Task, split: Split) -> Split:
    if task.groups is None:
        return split
    train = split.train[~np.isin(task.groups[split.train], task.groups[split.test])]
    if not len(train):
        raise UserError("Every training group recurs in the test rows; drop --group or the split.")
    return Split(train, split.test)


def make_holdout(task: Task, rows: np.ndarray, fraction: float, seed: int) -> Split:
    """Hold out about `fraction` of `rows`: the latest ones, if the task has a time column."""
    if task.times is not None:
        times = task.times[rows]
        late = times >= max(np.quantile(times, 1 - fraction), times.min() + 1)
        _feasible(2, len(np.unique(times)), "distinct times")
        return _without_shared_groups(task, Split(rows[~late], rows[late]))
    slices = make_folds(task, rows, _HOLDOUT_SLICES, seed)
    # Evenly spaced slices, because a small class fills only a run of neighbouring ones.
    count = int(np.clip(round(fraction * len(slices)), 1, len(slices) - 1))
    chosen = np.arange(count) * len(slices) // count
    test = np.sort(np.concatenate([slices[at].test for at in chosen]))
    return Split(np.setdiff1d(rows, test, assume_unique=True), test)


def _sample(task: Task, rows: np.ndarray, size: int, seed: int) -> np.ndarray:
    """About `size` rows with the same class shares, in which no class vanishes."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    by_class = [shuffled[task.y[shuffled] == code] for code in range(len(task.target.classes))]
    kept = [each[: max(8, round(len(each) * size / len(rows)))] for each in by_class]
    return np.sort(np.concatenate(kept))


def _row_load(task: Task) -> float:
    """What one row costs to fit, in rows of a usual table. A signal is reduced to features."""
    width = USUAL_WIDTH if task.sampling_rate else task.schema.width()
    return max(1, width / USUAL_WIDTH) * max(1, len(task.target.classes) / _USUAL_CLASSES)


def make_plan(task: Task, cv: CVOptions, seed: int, *, searching: bool, nested: bool) -> Plan:
    """`nested` asks for outer folds around the search, which `tune` does without by default."""
    rows = np.arange(task.test_from or len(task.y))
    kind = "stratified" if task.groups is None else "grouped"
    kind = kind if task.times is None else "time-ordered"
    limit = (_MAX_ROWS_NESTED if nested else 0) if searching else _MAX_ROWS_FOLDS
    row_load = _row_load(task) if cv.scheme == "auto" else 1
    if searching:
        limit = min(limit, max(int(_MAX_LOAD_NESTED / row_load), _MIN_ROWS_HOLDOUT - 1))

    def repeated(part: np.ndarray, folds: int) -> list[Split]:
        repeats = range(cv.repeats if task.times is None else 1)
        return [split for at in repeats for split in make_folds(task, part, folds, seed + at)]

    if task.test_from is not None:
        test = np.arange(task.test_from, len(task.y))
        if not len(test) or not task.test_from:
            raise UserError("The training file and the test file both need labelled rows.")
        outer = [_without_shared_groups(task, Split(rows, test))]
        description = f"the test file ({len(test):,} rows)"
    elif cv.scheme == "folds" or (cv.scheme == "auto" and len(rows) <= limit):
        outer = repeated(rows, cv.folds)
        repeats = f" in {cv.repeats} repeats" if len(outer) > cv.folds else ""
        description = f"{len(outer)} {'nested ' * searching}{kind} folds{repeats}"
    else:
        outer = [make_holdout(task, rows, cv.test_fraction, seed)]
        description = f"{len(outer[0].test):,} held-out rows ({kind})"
        if cv.scheme == "auto" and limit:
            description += ", as the table is large; cv.scheme=folds uses folds"
    plan = Plan(outer, rows, description, pooled=cv.pooled)
    if not searching:
        return plan

    most_rows = min(cv.search_rows, max(int(cv.search_rows / row_load**0.5), _MIN_ROWS_HOLDOUT))
    is_heavy = nested and cv.scheme == "auto" and len(rows) * row_load > _MAX_LOAD_INNER_FOLDS
    for part in [split.train for split in outer] + [rows] * (len(outer) > 1):
        if is_heavy or len(part) > most_rows:
            sample = _sample(task, part, min(most_rows, len(part)), seed)
            plan.searches.append([make_holdout(task, sample, 0.3, seed)])
        elif nested or len(outer) > 1:
            plan.searches.append(make_folds(task, part, cv.inner_folds, seed))
        else:
            plan.searches.append(repeated(part, cv.folds))
    if len(outer[-1].train) > most_rows:
        plan.description += f"; the search uses one split of {most_rows:,} training rows"
    elif is_heavy:
        plan.description += "; the search uses one split of the training rows"
    return plan
