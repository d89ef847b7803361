"""Adaptive weighted k-means as a classifier."""

import math
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, compute_class_weight
from sklearn.utils.validation import check_is_fitted

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.kmeans.exhibits import centre_table, feature_weight_table, outlier_table
from centrolab.methods.kmeans.outliers import Schedule, typical_distance
from centrolab.methods.kmeans.prototypes import Prototypes, nearest
from centrolab.methods.kmeans.refinement import Units, refine, softening
from centrolab.methods.kmeans.sampling import Sample, distinct_rows, thin_classes
from centrolab.methods.kmeans.seeding import (
    SEEDINGS,
    automatic_counts,
    cluster_each_class,
    rows_to_seed_from,
    seed_centres,
)
from centrolab.methods.kmeans.sums import mean_variance
from centrolab.methods.kmeans.supervised import SupervisedLloyd, relabel_intruders
from centrolab.methods.kmeans.validation import (
    as_classes,
    as_generator,
    as_matrix,
    as_weights,
    read_only,
    reject_values,
    require,
    require_choice,
    require_number,
)

_MAX_REFINED_ROWS = 1 << 18
_CLUSTERS_SHOWN = 40


class AdaptiveKMeansClassifier(
    ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator
):
    """Labelled k-means clusters, with weights that adapt to outliers and to errors.

    After Cui and Thammano, "A Self-Adaptive Weights for K-Means Classification Algorithm",
    HighTech and Innovation Journal 6(3), 2025. Any number of classes is handled in one model.

    Parameters
    ----------
    alpha : float in (0, 1]
        The factor by which a far or misclassified row loses weight. 1 turns adaptation off.
    theta_multiplier : float
        A row is far beyond this many times the mean distance to the centre.
    adjust_every : int
        Iterations between adjustments. One also comes first, and whenever the centres settle.
    clusters_per_class : int or "auto"
        "auto" gives a class half the square root of its distinct rows, up to 50, or fewer
        if the class means already tell it from the others.
    weighting : "local" or "point"
        Whether each cluster also learns its own feature weights, or only rows are weighted.
    init : "per_class", "robust", "k-means++" or "random"
        "per_class" clusters each class apart, and the others ignore the labels.
    refine : bool
        Whether to follow with gradient steps on the probability of each row's class.
    smoothing : float
        The strength of refinement's regularisation: more for noisy tables, less for exact ones.
    class_weight : None, "balanced" or a dict from class to weight
    max_iter, tol, random_state
        As in `AdaptiveKMeans`.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    cluster_centers_, feature_weights_ : arrays of shape (n_clusters, n_features)
        The squared distance to cluster k is `feature_weights_[k] @ (x - cluster_centers_[k])**2`.
    cluster_classes_ : array of shape (n_clusters,)
        Each cluster's class, as a position in `classes_`.
    cluster_biases_ : array of shape (n_clusters,)
    sharpness_, softening_ : float
        The factor on distances in the clusters' votes, and the power on each class's share.
    outlier_weights_ : array of shape (n_samples,)
        The factor on each training row's weight: 1, or less for an outlier.
    n_iter_ : int

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = AdaptiveKMeansClassifier(random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        *,
        alpha: float = 0.1,
        theta_multiplier: float = 1.5,
        adjust_every: int = 10,
        clusters_per_class: int | str = "auto",
        weighting: str = "local",
        init: str = "per_class",
        refine: bool = True,
        smoothing: float = 1.0,
        class_weight: str | dict[Any, float] | None = None,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.alpha = alpha
        self.theta_multiplier = theta_multiplier
        self.adjust_every = adjust_every
        self.clusters_per_class = clusters_per_class
        self.weighting = weighting
        self.init = init
        self.refine = refine
        self.smoothing = smoothing
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        schedule = self._checked_schedule()
        X = as_matrix(self, X, reset=True)
        self.classes_, y = as_classes(y, len(X))
        weights = as_weights(sample_weight, len(X))
        if not math.isfinite(mean_variance(X, weights)):
            reject_values(self, X)
        if self.class_weight == "balanced":
            totals = np.bincount(y, weights)
            weights /= np.where(totals > 0, totals, 1)[y]
        elif self.class_weight:
            factors = compute_class_weight(
                self.class_weight, classes=self.classes_, y=self.classes_
            )
            weights = as_weights(weights * factors[y], len(X))

        fit = self._fit_refined if self.refine else self._fit_clusters
        model, row_weights = fit(Sample(X, y, weights), schedule, as_generator(self.random_state))
        self.cluster_centers_ = model.centres
        self.feature_weights_ = model.feature_weights
        self.cluster_classes_ = model.classes
        self.cluster_biases_ = model.biases
        self.outlier_weights_ = row_weights.astype(np.float32, copy=False)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        shares = self._vote_shares(X) ** self.softening_
        return shares / shares.sum(axis=1, keepdims=True)

    def _vote_shares(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = as_matrix(self, X, reset=False)
        model = self._prototypes()
        shares = model.probabilities(X, len(self.classes_), pooled=bool(self.refine))
        if math.isnan(shares[:, 0].sum()):
            reject_values(self, X)
        return shares

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class. Without refinement it is that of the nearest cluster."""
        winners = self._vote_shares(X).argmax(axis=1)
        return self.classes_[winners]

    def transform(self, X: Any) -> np.ndarray:
        """The weighted distance from each row to each cluster."""
        check_is_fitted(self)
        X = as_matrix(self, X, reset=False)
        distances = self._prototypes().distances(X)
        if not np.isfinite(distances[:, 0]).all():
            reject_values(self, X)
        distances /= self.sharpness_
        return distances

    def diagnostics(self, training: Training) -> list[Exhibit]:
        """The centres and feature weights of each class's largest clusters, and the outliers."""
        X, class_names = (
            read_only(np.asarray(training.X, np.float64)),
            np.array(training.class_names),
        )
        labels, _ = nearest(X, self.cluster_centers_, self.feature_weights_ * self.sharpness_**2)
        sizes = np.bincount(labels, minlength=len(self.cluster_classes_))
        shown, names = [], []
        for label, name in enumerate(class_names):
            own = np.flatnonzero(self.cluster_classes_ == label)
            largest = own[np.argsort(-sizes[own])][: max(_CLUSTERS_SHOWN // len(class_names), 1)]
            shown += list(largest)
            names += [f"{name} #{rank} ({sizes[k]:,} rows)" for rank, k in enumerate(largest, 1)]
        details = {
            "class": class_names[np.searchsorted(self.classes_, np.asarray(training.y))],
            "predicted": class_names[self.predict_proba(training.X).argmax(axis=1)],
        }
        return [
            centre_table(self.cluster_centers_[shown], names, training),
            feature_weight_table(self.feature_weights_[shown], names, training),
            outlier_table(self.outlier_weights_, details, training),
        ]

    def _checked_schedule(self) -> Schedule:
        require_choice("weighting", self.weighting, ("local", "point"))
        require_choice("init", self.init, ("per_class", *SEEDINGS))
        require_choice("refine", self.refine, (True, False))
        is_known = isinstance(self.class_weight, dict) or self.class_weight in (None, "balanced")
        require(is_known, "class_weight", "None, 'balanced' or a dict", self.class_weight)
        count = self.clusters_per_class
        is_count = int(count) >= 1 if isinstance(count, Integral) else count == "auto"
        require(is_count, "clusters_per_class", "'auto' or a whole number from 1", count)
        require_number("smoothing", self.smoothing, "at least 0", lambda x: 0 <= x < math.inf)
        return Schedule.of(self)

    def _fit_clusters(
        self, table: Sample, schedule: Schedule, rng: np.random.Generator
    ) -> tuple[Prototypes, np.ndarray]:
        rows, totals, _ = distinct_rows(table.X, table.weights, table.y)
        head, counts = self._seeding_sample(table, rows, totals)
        centres, classes = self._seed(head, counts, schedule, rng)
        model, row_weights = self._run_loop(table, centres, classes, schedule)
        variance = mean_variance(head.X, head.weights) or 1.0
        _, distances = nearest(head.X, model.centres, model.feature_weights / variance)
        typical = (typical_distance(distances, head.weights) or 1.0) * math.sqrt(variance)
        # Distances differ less, relative to their size, the more features there are.
        self.softening_ = 1.0
        self.sharpness_ = 4 * math.sqrt(table.X.shape[1]) / typical
        return model, row_weights

    def _fit_refined(
        self, table: Sample, schedule: Schedule, rng: np.random.Generator
    ) -> tuple[Prototypes, np.ndarray]:
        rows, totals, places = distinct_rows(table.X, table.weights, table.y)
        kept, totals = thin_classes(table.y[rows], totals, _MAX_REFINED_ROWS)
        rows = rows[kept]
        X = table.X.take(rows, axis=0)
        units = Units.of(X)
        sample = Sample(units.apply(X), table.y[rows], totals)
        head, counts = self._seeding_sample(sample, np.arange(len(rows)), totals)
        centres, classes = self._seed(head, counts, schedule, rng)
        if classes is not None:  # refinement replaces the paper's loop, at less cost
            start = Prototypes(centres, np.ones_like(centres), classes, np.zeros(len(classes)))
            if schedule.alpha < 1:
                start = relabel_intruders(start, head)
        else:
            start, _ = self._run_loop(head, centres, classes, schedule)
        is_local = self.weighting == "local"
        model, factors = refine(start, sample, schedule, self.smoothing, rng, is_local=is_local)
        self.sharpness_, self.softening_ = 1.0, softening(model, head)
        by_place = np.ones(len(places) + 1, np.float32)
        by_place[kept] = factors
        return units.undo(model), by_place[places]

    def _seeding_sample(
        self, table: Sample, rows: np.ndarray, totals: np.ndarray
    ) -> tuple[Sample, np.ndarray]:
        """Enough of these distinct rows to seed from, and the number of clusters of each class."""
        y = table.y[rows]
        sizes = np.bincount(y)
        is_automatic = isinstance(self.clusters_per_class, str)
        counts = np.minimum(sizes, 1 if is_automatic else self.clusters_per_class)
        kept, weights = thin_classes(y, totals, rows_to_seed_from(counts.sum()))
        head = Sample(read_only(table.X[rows[kept]]), y[kept], weights)
        return head, automatic_counts(head, sizes) if is_automatic else counts

    def _seed(
        self, sample: Sample, counts: np.ndarray, schedule: Schedule, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Starting centres, and their classes if the labels were used."""
        if self.init != "per_class":
            return seed_centres(sample.X, sample.weights, counts.sum(), self.init, rng), None
        centres, self.n_iter_ = cluster_each_class(sample, counts, schedule, rng)
        return centres, np.repeat(np.arange(len(counts), dtype=np.int32), counts)

    def _run_loop(
        self, sample: Sample, centres: np.ndarray, classes: np.ndarray | None, schedule: Schedule
    ) -> tuple[Prototypes, np.ndarray]:
        loop = SupervisedLloyd(
            sample, centres, classes, schedule, is_local=self.weighting == "local"
        )
        best = loop.best_round()
        self.n_iter_ = loop.n_iter
        return best

    def _prototypes(self) -> Prototypes:
        weights = self.feature_weights_ * self.sharpness_**2
        return Prototypes(
            self.cluster_centers_, weights, self.cluster_classes_, self.cluster_biases_
        )

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
