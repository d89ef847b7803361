"""Cluster a table: choose the count, fit, score and describe."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags

from centrolab.data.preprocessing import Preprocessor, Steps
from centrolab.data.schema import Column
from centrolab.errors import UserError
from centrolab.evaluation.cluster_indices import (
    COUNTING_ROWS,
    Indices,
    best_count,
    compare_counts,
    sample_rows,
)
from centrolab.evaluation.cluster_profiles import describe
from centrolab.evaluation.cluster_results import Clustering, Part
from centrolab.evaluation.cluster_table import ClusterTable
from centrolab.evaluation.cluster_views import views
from centrolab.evaluation.model import UNUSABLE, Predictor, TableModel
from centrolab.methods.diagnostics import Diagnosable, Training
from centrolab.methods.kmeans.sampling import distinct_rows
from centrolab.methods.kmeans.validation import read_only
from centrolab.methods.within import WithinClusterer, WithinPreprocessor, assign

_LEAST_MEAN_SIZE = 3  # rows per cluster; with fewer, the indices reward clusters of one row
_WEAK_SILHOUETTE = 0.25


@dataclass
class ClusterOptions:
    within: str | None = None
    min_clusters: int = 2
    max_clusters: int = 10
    compare_counts: bool = False  # even if the count is given


@dataclass
class ClusterRecipe:
    estimator: Any
    count: int | None
    finds_own_count: bool
    counter: Any  # the estimator that counts are compared with
    same_for_all_counts: list[str]
    options: ClusterOptions
    seed: int


def cluster_table(table: ClusterTable, steps: Steps, recipe: ClusterRecipe) -> Clustering:
    features, within = table.features, table.within
    notes = list(features.notes)
    clusterer = _PartClusterer(table, _for_distances(steps, recipe.estimator), recipe, notes)
    preprocessor: Any = clusterer.preprocessor
    is_usable = preprocessor.usable(features.X)
    if within is None:
        parts = [clusterer.fit(np.flatnonzero(is_usable), None)]
        estimator = parts[0].estimator
    else:
        parts = [
            clusterer.fit(np.flatnonzero(is_usable & (within.codes == code)), value)
            for code, value in enumerate(within.values)
        ]
        counts = [len(part.profiles.names) for part in parts]
        estimator = WithinClusterer([part.estimator for part in parts], counts)
        preprocessor = WithinPreprocessor(preprocessor)

    names = [name for part in parts for name in part.profiles.names]
    predictor = Predictor(preprocessor, estimator, np.arange(len(names)), len(names), True)
    model = TableModel.of(table.inputs, predictor, names)
    memberships = model.predict_matrix(table.inputs.X)
    memberships.columns = ["cluster", *(f"membership_{name}" for name in names)]
    memberships.insert(0, "row", features.row_numbers)
    if left_out := int((memberships["cluster"] == UNUSABLE).sum()):
        cause = "are unusable" if within is None else f"have no {within.name!r} or are unusable,"
        notes.append(f"{left_out:,} rows {cause} and belong to no cluster.")
    label, within_name = (None if side is None else side.name for side in (table.label, within))
    clustering = Clustering(features.name, label, within_name, parts, model, memberships, notes)
    if (silhouette := clustering.metrics.get("silhouette", 1)) < _WEAK_SILHOUETTE:
        notes.append(
            f"There are no clear gaps between the clusters (silhouette {silhouette:.2f}): read "
            "them as segments, not as natural groups."
        )
    return clustering


def _for_distances(steps: Steps, estimator: Any) -> Steps:
    """Steps written for trees may leave categories, gaps, and extracted features of any scale."""
    needs_scaler = steps.extract is not None and steps.scaler is None
    return replace(
        steps,
        native=False,
        impute=steps.impute or not get_tags(estimator).input_tags.allow_nan,
        scaler=StandardScaler() if needs_scaler else steps.scaler,
    )


class _PartClusterer:
    """Encodes the whole table once, so that all its parts share their scales."""

    def __init__(
        self, table: ClusterTable, steps: Steps, recipe: ClusterRecipe, notes: list[str]
    ) -> None:
        self.table, self.recipe, self.notes = table, recipe, notes
        self.columns = table.features.schema.columns
        self.preprocessor = Preprocessor()
        self.encoded = self.preprocessor.fit_prepare(steps, self.columns, table.features.X).X
        self.in_units = self.preprocessor.extract(table.features.X)
        if self.preprocessor.extractor is not None:
            self.columns = [
                Column(name, name, "number") for name in self.preprocessor.extracted_names
            ]

    def fit(self, rows: np.ndarray, value: str | None) -> Part:
        label, within = self.table.label, self.table.within
        where = "The table" if within is None else f"{within.name} = {value}"
        if not len(rows):
            raise UserError(f"{where} has no usable row.")
        is_whole = len(rows) == len(self.encoded)
        X, in_units = (each if is_whole else each[rows] for each in (self.encoded, self.in_units))
        labels = None if label is None else label.codes[rows]
        filled = _without_gaps(X)
        try:
            estimator, counts, reason = self._fit_estimator(X, filled, labels, where)
        except UserError:
            raise
        except (ValueError, TypeError) as error:  # how scikit-learn refuses a setting
            raise UserError(f"{where} cannot be clustered: {str(error).splitlines()[0]}") from error

        clusters, soft = assign(estimator, X)
        numbers = self.table.features.row_numbers[rows]
        if len(refused := numbers[clusters < 0]):
            raise UserError(f"Row {refused[0]} has nothing to cluster by; remove it.")
        count = int(clusters.max()) + 1 if soft is None else soft.shape[1]
        if soft is None and hasattr(estimator, "cluster_centers_"):
            count = len(estimator.cluster_centers_)
        names = [str(at) if value is None else f"{value} #{at}" for at in range(1, count + 1)]
        metrics = {"n_clusters": count} | Indices(filled, labels, self.recipe.seed).of(
            clusters, soft
        )
        findings = estimator.findings() if hasattr(estimator, "findings") else {}
        metrics |= {name: each for name, each in findings.items() if isinstance(each, float)}
        findings = {name: each for name, each in findings.items() if name not in metrics}
        if counts is not None:
            findings["best_count"] = best_count(counts)

        drawn, diagnostics = views(filled, self._own_units(in_units), clusters, names), []
        if isinstance(estimator, Diagnosable):
            diagnostics = estimator.diagnostics(
                Training(X, None, self.preprocessor.names, names, numbers)
            )
        profiles = describe(in_units, self.columns, clusters, names)
        label_counts = None if label is None else _crosstab(clusters, names, labels, label.values)
        return Part(
            value,
            estimator,
            profiles,
            counts,
            reason,
            metrics,
            findings,
            label_counts,
            drawn,
            diagnostics,
        )

    def _fit_estimator(
        self, X: np.ndarray, filled: np.ndarray, labels: np.ndarray | None, where: str
    ) -> tuple[Any, pd.DataFrame | None, str]:
        """The fitted estimator, the comparison of counts, and why it has its count."""
        recipe, options, count = self.recipe, self.recipe.options, self.recipe.count
        needed = count or options.min_clusters
        room = _room(filled, is_count_given=count is not None)
        if room < needed:
            problem = f"{where} has too few distinct rows to find {needed} clusters"
            if self.table.within is None:
                raise UserError(f"{problem}; --clusters sets their number.")
            self.notes.append(f"{problem}, so it stays whole.")
            return None, None, "too few rows to divide"

        counts, reason = None, "found by the clusterer" if count is None else "as asked"
        is_ours_to_choose = count is None and not recipe.finds_own_count
        if is_ours_to_choose or options.compare_counts:
            counts = self._compare_counts(filled, labels)
        if is_ours_to_choose and counts is not None:
            count, reason = best_count(counts), "the best mean rank of the indices"
            if count == options.max_clusters > options.min_clusters:
                self.notes.append(
                    f"{where} takes the most clusters tried, {count}; raise cluster.max_clusters."
                )
        elif is_ours_to_choose:  # the sample was too uniform to compare counts on
            count, reason = needed, "the fewest allowed"
        estimator = clone(recipe.estimator)
        if count is not None:
            estimator.set_params(n_clusters=count)
        with warnings.catch_warnings(record=True, action="always") as caught:
            estimator.fit(X)
        self.notes += [str(each.message) for each in caught if each.category is ConvergenceWarning]
        return estimator, counts, reason

    def _compare_counts(self, X: np.ndarray, labels: np.ndarray | None) -> pd.DataFrame | None:
        recipe, options = self.recipe, self.recipe.options
        rows = sample_rows(len(X), COUNTING_ROWS, recipe.seed)
        most = min(options.max_clusters, _room(X[rows], is_count_given=False))
        if not (counts := range(options.min_clusters, most + 1)):
            return None
        indices = Indices(X[rows], None if labels is None else labels[rows], recipe.seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return compare_counts(recipe.counter, counts, indices, recipe.same_for_all_counts)

    def _own_units(self, in_units: np.ndarray) -> pd.DataFrame | None:
        if len(self.columns) > 3 or any(column.kind != "number" for column in self.columns):
            return None
        return pd.DataFrame(in_units, columns=[column.name for column in self.columns])


def _without_gaps(X: np.ndarray) -> np.ndarray:
    """For the indices and views of a clusterer that takes gaps."""
    if not np.isnan(X).any():
        return X
    frame = pd.DataFrame(X)
    return frame.fillna(frame.mean().fillna(0)).to_numpy()


def _room(X: np.ndarray, is_count_given: bool) -> int:
    """The most clusters that these rows allow."""
    distinct = len(distinct_rows(read_only(X), np.ones(len(X)))[0])
    return distinct if is_count_given else min(distinct, len(X) // _LEAST_MEAN_SIZE)


def _crosstab(
    clusters: np.ndarray, names: list[str], labels: Any, values: list[str]
) -> pd.DataFrame:
    table = pd.crosstab(clusters[labels >= 0], labels[labels >= 0])
    return table.rename(index=names.__getitem__, columns=values.__getitem__).rename_axis(
        index=None, columns=None
    )
