"""The table itself: classes, gaps, categories, correlations and overlap."""

from dataclasses import replace

import numpy as np
import pandas as pd

from centrolab.data.encoding import FrameEncoder
from centrolab.data.task import Task
from centrolab.methods.diagnostics import Exhibit
from centrolab.methods.imbalance.overlap import overlap_exhibits
from centrolab.methods.imbalance.smote import sample_each_class
from centrolab.reports.association import correlation_with_target, cramers_v
from centrolab.reports.sections import Section

_SAMPLED_CELLS, _MIN_SAMPLE, _MAX_SAMPLE = 2_000_000, 2_000, 50_000
_CORRELATED_COLUMNS, _BARS = 24, 15
_COUNTED_COLUMNS, _CATEGORIES = 24, 12
_IMBALANCED = 1.5  # the largest class over the smallest


def data_section(task: Task) -> Section:
    counts = np.bincount(task.y, minlength=len(task.target.classes))
    is_category = np.array([column.kind == "category" for column in task.schema.columns])
    gaps = pd.Series(np.isnan(task.X).sum(axis=0), pd.Index(task.schema.names, name="column"))
    summary = (
        f"Rows: {len(task.y):,}. Numeric columns: {(~is_category).sum():,}. Categorical columns: "
        f"{is_category.sum():,}. Gaps: {gaps.sum():,} cells. The largest class has "
        f"{counts.max() / counts.min():,.1f} times the rows of the smallest."
    )
    if task.groups is not None:
        summary += f" Groups: {len(np.unique(task.groups)):,}."
    balance = pd.DataFrame({"rows": counts}, task.target.classes)
    exhibits = [Exhibit("Class balance", "bars", balance, "", task.target.name, "rows")]
    # A signal's samples are not compared one by one, so their correlations and overlap say nothing.
    is_table = task.sampling_rate is None
    if task.sampling_rate is not None:
        exhibits.append(_example_signals(task, task.sampling_rate))
    else:
        exhibits += _associations(task, np.flatnonzero(is_category))
        exhibits += _correlations(task, np.flatnonzero(~is_category))
    if len(gaps := gaps[gaps > 0].sort_values(ascending=False, kind="stable")):
        table = pd.DataFrame({"gaps": gaps, "share of rows": gaps / len(task.y)})
        exhibits.append(Exhibit("Gaps", "table", table))
    if is_table and counts.max() >= _IMBALANCED * counts.min():
        exhibits += _overlap(task)
    categories = _category_counts(task, np.flatnonzero(is_category))
    return Section("Data", [summary], exhibits, subsections=[categories])


def _random_rows(task: Task) -> np.ndarray:
    size = int(np.clip(_SAMPLED_CELLS / task.X.shape[1], _MIN_SAMPLE, _MAX_SAMPLE))
    return np.random.default_rng(0).permutation(len(task.y))[:size]


def _sampled(task: Task, rows: np.ndarray) -> str:
    return (
        f" The table is cut to a sample of {len(rows):,} rows." if len(rows) < len(task.y) else ""
    )


def _most_related(shown: int, total: int) -> str:
    return f" The {shown} of {total:,} columns most related to the target." if total > shown else ""


def _example_signals(task: Task, sampling_rate: float) -> Exhibit:
    codes, firsts = np.unique(task.y, return_index=True)
    names = [f"{task.target.name} = {task.target.classes[code]}" for code in codes]
    seconds = np.arange(task.X.shape[1]) / sampling_rate
    signals = pd.DataFrame(task.X[firsts].T, seconds, names)
    return Exhibit("The first signal of each class", "panels", signals, x_label="seconds")


def _associations(task: Task, categorical: np.ndarray) -> list[Exhibit]:
    if not len(categorical):
        return []
    rows = _random_rows(task)
    names = [task.schema.columns[position].name for position in categorical]
    strength = pd.Series([cramers_v(task.X[rows, at], task.y[rows]) for at in categorical], names)
    note = "0 if the categories say nothing about the class, 1 if they fix it."
    note += _most_related(_BARS, len(names)) + _sampled(task, rows)
    bars = strength.nlargest(_BARS).to_frame("association")
    return [
        Exhibit("Association of categories with the target", "bars", bars, note, "", "Cramér's V")
    ]


def _correlations(task: Task, numeric: np.ndarray) -> list[Exhibit]:
    if not len(numeric):
        return []
    rows = _random_rows(task)
    sampled = _sampled(task, rows)
    names = [task.schema.columns[position].name for position in numeric]
    frame = pd.DataFrame(task.X[np.ix_(rows, numeric)], columns=names, copy=False)
    strength, measure = correlation_with_target(frame.to_numpy(), task.y[rows], task.target)
    order = np.argsort(-np.abs(strength), kind="stable")
    bars = pd.DataFrame({"correlation": strength}, names).iloc[order[:_BARS]]
    note = measure + _most_related(_BARS, len(names)) + sampled
    exhibits = [Exhibit("Correlation with the target", "bars", bars, note, y_label="correlation")]
    if len(names) > 1:
        matrix = frame.iloc[:, np.sort(order[:_CORRELATED_COLUMNS])].corr()
        note = "Pearson's correlation." + _most_related(_CORRELATED_COLUMNS, len(names)) + sampled
        exhibits.append(Exhibit("Correlation between columns", "heatmap", matrix, note))
    return exhibits


def _overlap(task: Task) -> list[Exhibit]:
    """On a random sample, which keeps the class shares that neighbourhoods depend on."""
    of_each_class = sample_each_class(task.y, 10, np.random.RandomState(0))
    rows = np.union1d(_random_rows(task), of_each_class)
    X = FrameEncoder(task.schema.columns).fit_transform(task.X[rows])
    exhibits = overlap_exhibits(X, task.y[rows], task.target.classes)
    return [replace(exhibit, note=exhibit.note + _sampled(task, rows)) for exhibit in exhibits]


def _category_counts(task: Task, categorical: np.ndarray) -> Section:
    classes, exhibits = task.target.classes, []
    for position in categorical[:_COUNTED_COLUMNS]:
        column = task.schema.columns[position]
        names = [*column.categories, "(missing)"]
        codes = np.nan_to_num(task.X[:, position], nan=len(names) - 1).astype(int)
        totals = np.bincount(codes, minlength=len(names))
        kept = np.sort(np.argsort(-totals, kind="stable")[: min(_CATEGORIES, (totals > 0).sum())])
        line = np.full(len(names), len(kept))
        line[kept] = np.arange(len(kept))
        cells = line[codes] * len(classes) + task.y
        counts = np.bincount(cells, minlength=(len(kept) + 1) * len(classes))
        others = f"({np.count_nonzero(totals) - len(kept):,} others)"
        labels = [*(names[at] for at in kept), others]
        table = pd.DataFrame(counts.reshape(-1, len(classes)), labels, classes)
        exhibits.append(Exhibit(column.name, "heatmap", table[table.any(axis=1)]))
    paragraphs = ["Rows per category and class, shaded by the class's share of the category."]
    if len(categorical) > _COUNTED_COLUMNS:
        paragraphs.append(f"These are the first {_COUNTED_COLUMNS} of {len(categorical)} columns.")
    return Section(
        "Category counts by class",
        paragraphs if exhibits else [],
        exhibits,
        folded=len(exhibits) > 4,
    )
