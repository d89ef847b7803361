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
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.kmeans.exhibits import centre_table, feature_weight_table, outlier_table
from centrolab.methods.kmeans.lloyd import Lloyd
from centrolab.methods.kmeans.outliers import Schedule, mean_distances
from centrolab.methods.kmeans.prototypes import Prototypes
from centrolab.methods.kmeans.refinement import H, refine
from centrolab.methods.kmeans.sampling import distinct_rows, thin_classes
from centrolab.methods.kmeans.seeding import SEEDINGS, rows_to_seed_from, seed_centres
from centrolab.methods.kmeans.sums import mean_variance
from centrolab.methods.kmeans.supervised import SupervisedLloyd
from centrolab.methods.kmeans.validation import (
    as_generator,
    as_matrix,
    as_weights,
    read_only,
    reject_values,
    require,
    require_choice,
)


class AdaptiveKMeansClassifier(
    ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator
):
    """Labelled k-means clusters, with weights that adapt to outliers and to errors."""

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
        class_weight: str | None = None,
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
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        schedule = Schedule.of(self)
        require_choice("weighting", self.weighting, ("point", "local"))
        require_choice("init", self.init, ("per_class", *SEEDINGS))
        require_choice("refine", self.refine, (True, False))
        require_choice("class_weight", self.class_weight, (None, "balanced"))
        count = self.clusters_per_class
        is_count = isinstance(count, Integral) and count >= 1
        require(is_count or count == "auto", "clusters_per_class", '"auto" or at least 1', count)
        X = as_matrix(self, X, reset=True)
        if y is None:
            raise ValueError("This classifier requires y to be passed, but the target y is None.")
        y = column_or_1d(y, warn=True)
        check_consistent_length(X, y)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        y = y.astype(np.int32)
        weights = as_weights(sample_weight, len(X))
        if not math.isfinite(mean_variance(X, weights)):
            reject_values(self, X)
        rng = as_generator(self.random_state)

        rows, w = distinct_rows(X, weights, y)
        Z, t = X[rows], y[rows]
        if self.class_weight:
            w = w / np.bincount(t, w)[t]
        sizes = np.bincount(t)
        counts = (
            np.minimum(sizes, count)
            if is_count
            else np.minimum(
                sizes, np.ceil(H["kmul"] * np.minimum(sizes, 10000) ** H["kpow"])
            ).astype(int)
        )
        middle, scale = 0.0, 1.0
        if self.refine:
            middle = np.median(Z[:4096], axis=0)
            dev = np.abs(Z[:4096] - middle)
            if H["scale"] == 0:
                scale = dev.sum(0) / np.maximum((dev > 0).sum(0), 1)
            elif H["scale"] == 1:
                scale = Z.std(0)
            elif H["scale"] == 2:
                scale = np.array([np.median(c[c > 0]) * 1.2 if c.any() else 1 for c in dev.T])
            else:
                scale = np.sqrt(Z.std(0) * dev.sum(0) / np.maximum((dev > 0).sum(0), 1))
            scale[scale == 0] = np.inf
            Z = ((Z - middle) / scale).astype(np.float32)
        kept, wk = thin_classes(t, w, 16384 if self.refine else len(t))
        S, ts = read_only(Z[kept]), t[kept]
        variance = mean_variance(S, wk)
        far = np.ones(len(S))
        if self.init == "per_class":
            parts = []
            for c in np.flatnonzero(sizes):
                own, wo = read_only(S[ts == c]), wk[ts == c]
                lloyd = Lloyd(
                    own, seed_centres(own, wo, counts[c], "robust", rng), wo, schedule, variance
                )
                lloyd.run()
                parts.append(lloyd.centres)
                far[ts == c] = lloyd.row_weights
            centres, classes = (
                np.concatenate(parts),
                np.repeat(np.arange(len(sizes), dtype=np.int32), counts),
            )
        else:
            limit = rows_to_seed_from(counts.sum())
            centres, classes = (
                seed_centres(S[:limit], wk[:limit], counts.sum(), self.init, rng),
                None,
            )
        loop = SupervisedLloyd(
            S, ts, centres, classes, wk, schedule, variance, is_local=self.weighting == "local"
        )
        model = loop.best_round() if H["joint"] or not self.refine else loop._prototypes()
        self.n_iter_ = max(loop.n_iter, 1)
        labels, distances = model.nearest(S)
        typical = mean_distances(distances, labels * 0, wk, 1)[0] or math.sqrt(variance) or 1.0
        model.feature_weights = model.feature_weights * (H["sharp"] / typical) ** 2
        if self.refine:
            if H["far"] and len(far) == len(w):
                w = w * np.maximum(far, self.alpha)
            model = refine(model, read_only(Z), t, w, rng)
            model.centres = model.centres * np.where(np.isinf(scale), 0, scale) + middle
            model.feature_weights /= scale**2
        self.cluster_centers_ = model.centres
        self.feature_weights_ = model.feature_weights
        self.cluster_classes_ = model.classes
        self.cluster_biases_ = model.biases
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = as_matrix(self, X, reset=False)
        shares = self._prototypes().probabilities(X, len(self.classes_), pooled=bool(self.refine))
        if math.isnan(shares[:, 0].sum()):
            reject_values(self, X)
        return shares

    def predict(self, X: Any) -> np.ndarray:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = as_matrix(self, X, reset=False)
        distances = self._prototypes().distances(X)
        if not np.isfinite(distances[:, 0]).all():
            reject_values(self, X)
        return distances

    def _prototypes(self) -> Prototypes:
        return Prototypes(
            self.cluster_centers_,
            self.feature_weights_,
            self.cluster_classes_,
            self.cluster_biases_,
        )

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
