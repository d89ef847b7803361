"""Clusters in the user's own units: their means, and what sets each apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from centrolab.data.schema import Column

_TRAITS = 3
_LEAST_EFFECT = 0.2  # in standard deviations; a smaller difference sets nothing apart


@dataclass
class Measure:
    """A numeric column's mean, or the share of one category."""

    name: str
    column: Column
    means: np.ndarray  # per cluster
    overall: float
    spread: float
    is_share: bool
    coverage: np.ndarray | float = 1.0  # the share of each cluster's rows that have a value

    @property
    def effects(self) -> np.ndarray:
        """How many standard deviations each cluster lies from the mean of all rows."""
        # A gap counts as average, or a few values could speak for a whole cluster.
        return np.nan_to_num(self.coverage * (self.means - self.overall) / self.spread)

    def shown(self, value: float) -> str:
        if np.isnan(value):
            return "-"
        if self.is_share:
            return f"{value:.0%}"
        if self.column.kind == "day":
            return str(np.datetime64(round(value), "D"))
        # Enough decimals to show a tenth of the spread.
        decimals = max(0, 1 - int(np.floor(np.log10(self.spread))))
        return f"{value:,.{decimals}f}" if decimals < 7 and abs(value) < 1e15 else f"{value:.4g}"


@dataclass
class Profiles:
    names: list[str]
    sizes: np.ndarray
    measures: list[Measure]  # the most telling first

    def traits(self, cluster: int) -> list[str]:
        """The largest differences from all rows, at most one per column."""
        traits: dict[str, str] = {}
        # Of two categories, name the one that the cluster has, not the one that it lacks.
        for each in sorted(self.measures, key=lambda m: -abs(m.effects[cluster] + 1e-9)):
            if len(traits) == _TRAITS or abs(each.effects[cluster]) < _LEAST_EFFECT:
                break
            traits.setdefault(
                each.column.name,
                f"{each.name}: {each.shown(each.means[cluster])} (all: {each.shown(each.overall)})",
            )
        return list(traits.values())

    def summary(self) -> pd.DataFrame:
        traits = ["; ".join(self.traits(cluster)) for cluster in range(len(self.names))]
        return pd.DataFrame(
            {
                "rows": self.sizes,
                "share": [f"{size / self.sizes.sum():.1%}" for size in self.sizes],
                "what sets it apart": [text or "close to the average" for text in traits],
            },
            pd.Index(self.names, name="cluster"),
        )

    def means(self, most: int) -> pd.DataFrame:
        shown = self.measures[:most]
        cells = [[each.shown(value) for value in (*each.means, each.overall)] for each in shown]
        return pd.DataFrame(cells, [each.name for each in shown], [*self.names, "all rows"])

    def effects(self, most: int) -> pd.DataFrame:
        shown = self.measures[:most]
        return pd.DataFrame([each.effects for each in shown], [m.name for m in shown], self.names)


def describe(
    X: np.ndarray, columns: list[Column], clusters: np.ndarray, names: list[str]
) -> Profiles:
    """`X` is a matrix as `Schema` makes it. Gaps are left out of means."""
    sizes = np.bincount(clusters, minlength=len(names))
    measures: list[Measure] = []
    for values, column in zip(np.asfortranarray(X).T, columns, strict=True):
        measure = _shares if column.kind == "category" else _mean
        measures += measure(values, column, clusters, sizes)
    measures = [each for each in measures if each.spread > 0]
    measures.sort(key=lambda each: -sizes @ each.effects**2)
    return Profiles(names, sizes, measures)


def _per_row(totals: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.divide(totals, counts, out=np.full(len(totals), np.nan), where=counts > 0)


def _mean(
    values: np.ndarray, column: Column, clusters: np.ndarray, sizes: np.ndarray
) -> list[Measure]:
    is_gap = np.isnan(values)
    gaps = np.bincount(clusters[is_gap], minlength=len(sizes))
    measures = [_share(f"{column.name} missing", column, gaps, sizes)]
    if len(values := values[~is_gap]) and np.ptp(values):
        means = _per_row(np.bincount(clusters[~is_gap], values, len(sizes)), sizes - gaps)
        is_flag = column.kind == "number" and bool(((values == 0) | (values == 1)).all())
        coverage = _per_row(sizes - gaps, sizes)
        measures.append(
            Measure(column.name, column, means, values.mean(), values.std(), is_flag, coverage)
        )
    return measures


def _shares(
    codes: np.ndarray, column: Column, clusters: np.ndarray, sizes: np.ndarray
) -> list[Measure]:
    names = [*(f"{column.name} = {each}" for each in column.categories), f"{column.name} missing"]
    slots = np.where(np.isnan(codes), len(names) - 1, codes).astype(np.intp)
    counts = np.bincount(slots * len(sizes) + clusters, minlength=len(names) * len(sizes))
    return [
        _share(name, column, row, sizes)
        for name, row in zip(names, counts.reshape(len(names), -1), strict=True)
    ]


def _share(name: str, column: Column, counts: np.ndarray, sizes: np.ndarray) -> Measure:
    share = counts.sum() / sizes.sum()
    return Measure(name, column, _per_row(counts, sizes), share, np.sqrt(share * (1 - share)), True)
