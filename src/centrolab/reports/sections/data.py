"""The table itself: classes, gaps, categories, correlations and overlap."""

from dataclasses import replace

import numpy as np
import pandas as pd

from centrolab.data.encoding import FrameEncoder
from centrolab.data.task import Task
from centrolab.methods.diagnostics import Exhibit
from centrolab.methods.imbalance.overlap import overlap_exhibits
from centrolab.methods.imbalance.smote import capped_sample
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
    exhibits += _correlations(task, np.flatnonzero(~is_category))
    if len(gaps := gaps[gaps > 0].sort_values(ascending=False, kind="stable")):
        table = pd.DataFrame({"gaps": gaps, "share of rows": gaps / len(task.y)})
        exhibits.append(Exhibit("Gaps", "table", table))
    if counts.max() >= _IMBALANCED * counts.min():
        exhibits += _overlap(task)
    categories = _category_counts(task, np.flatnonzero(is_category))
    return Section("Data", [summary], exhibits, subsections=[categories])


def _sample_size(task: Task) -> int:
    return int(np.clip(_SAMPLED_CELLS / task.X.shape[1], _MIN_SAMPLE, _MAX_SAMPLE))


def _correlations(task: Task, numeric: np.ndarray) -> list[Exhibit]:
    if not len(numeric):
        return []
    rows = np.random.default_rng(0).permutation(len(task.y))[: _sample_size(task)]
    sampled = f" From {len(rows):,} random rows." if len(rows) < len(task.y) else ""
    names = [task.schema.columns[position].name for position in numeric]
    frame = pd.DataFrame(task.X[np.ix_(rows, numeric)], columns=names, copy=False)
    strength, measure = _with_target(task, frame.to_numpy(), task.y[rows])
    order = np.argsort(-np.abs(strength), kind="stable")

    def chosen(limit: int) -> str:
        return f" The {limit} of {len(names):,} columns most related to the target." * (
            len(names) > limit
        )

    bars = pd.DataFrame({"correlation": strength}, names).iloc[order[:_BARS]]
    note = measure + chosen(_BARS) + sampled
    exhibits = [Exhibit("Correlation with the target", "bars", bars, note, y_label="correlation")]
    if len(names) > 1:
        matrix = frame.iloc[:, np.sort(order[:_CORRELATED_COLUMNS])].corr()
        note = "Pearson's correlation." + chosen(_CORRELATED_COLUMNS) + sampled
        exhibits.append(Exhibit("Correlation between columns", "heatmap", matrix, note))
    return exhibits


def _with_target(task: Task, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, str]:
    """Each column's correlation with the target over its filled cells, and what that means."""
    known, target = ~np.isnan(X), task.target

    def centred(values: np.ndarray) -> np.ndarray:
        values = np.where(known, values, 0.0)
        return known * (values - values.sum(axis=0) / np.maximum(known.sum(axis=0), 1))

    def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
        return part / np.where(whole > 0, whole, np.inf)

    X = centred(X)
    variation = (X**2).sum(axis=0)
    if target.positive is None and not target.ordered:
        sums, sizes = (pd.DataFrame(each).groupby(y).sum().to_numpy() for each in (X, known))
        return np.sqrt(ratio(ratio(sums**2, sizes).sum(axis=0), variation)), (
            "The correlation ratio: 0 if all classes have the same mean, 1 if the class fixes the "
            "value."
        )
    if target.positive is None:
        levels, subject = centred(y[:, None]), "the order of the classes"
    else:
        levels = centred(y[:, None] == target.positive)
        subject = f"the class {target.classes[target.positive]!r}"
    spread = np.sqrt(variation * (levels**2).sum(axis=0))
    return ratio((X * levels).sum(axis=0), spread), f"Pearson's correlation with {subject}."


def _overlap(task: Task) -> list[Exhibit]:
    """On a random sample, which keeps the class shares that neighbourhoods depend on."""
    random = np.random.RandomState(0)
    rows = random.permutation(len(task.y))[: min(_sample_size(task), 10_000)]
    rows = np.union1d(rows, capped_sample(task.y, 10 * len(task.target.classes), random))
    X = FrameEncoder(task.schema.columns).fit_transform(task.X[rows])
    sampled = f" From a sample of {len(rows):,} rows." * (len(rows) < len(task.y))
    exhibits = overlap_exhibits(X, task.y[rows], task.target.classes)
    return [replace(exhibit, note=exhibit.note + sampled) for exhibit in exhibits]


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
