"""Subtypes by PCA, k-means and the elbow rule."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.decomposition import PCA
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.ecg.features import ECGFeatures, has_features
from centrolab.methods.ecg.learners import Standardizer
from centrolab.methods.kmeans import AdaptiveKMeans
from centrolab.methods.mixed import validate_mixed

UNUSABLE = -1
STARTS = 5  # one unlucky start would put a false bend in the curve
MOST_ELBOW_ROWS = 5000
MOST_CATEGORIES = 32


class SubtypeClusterer(ClusterMixin, BaseEstimator):
    """Standardise, reduce with PCA, and cluster with `AdaptiveKMeans`, at the elbow by default.

    After Li, Hong and Hu, "Analysis of Arrhythmia Features based on LightGBM and Kmeans Feature
    Extraction" (2023). Takes any table: a gap counts as its column's mean, and a text column as
    one flag per category. A row with nothing but gaps gets the label -1.

    Parameters
    ----------
    n_clusters : int, optional
        By default the elbow of the loss over 1 to `max_clusters` clusters.
    max_clusters : int
    n_components : int or float
        The number of principal components, or below 1 the share of the variance to keep.
    sampling_rate : float, optional
        If given, rows are raw ECG samples at this rate, and go through `ECGFeatures` first.
    random_state : int, optional

    Attributes
    ----------
    labels_, n_clusters_
    cluster_centers_ : ndarray
        In principal components.
    losses_ : ndarray
        The sum of squared distances to the centres with 1, 2, ... clusters.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, _ = make_blobs(300, n_features=8, centers=4, random_state=0)
    >>> SubtypeClusterer(random_state=0).fit(X).n_clusters_
    4
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        max_clusters: int = 10,
        n_components: float = 0.9,
        sampling_rate: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.n_components = n_components
        self.sampling_rate = sampling_rate
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        check_scalar(self.max_clusters, "max_clusters", Integral, min_val=1)
        if self.n_clusters is not None:
            check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1)
        features = self._features(X, reset=True)
        usable = has_features(features)
        if usable.sum() < (needed := max(self.n_clusters or 0, 2)):
            raise ValueError(
                f"Clustering needs {needed} usable rows; got n_samples={usable.sum()}."
            )
        self.scaler_ = Standardizer().fit(features[usable])
        scaled = self.scaler_.transform(features[usable])
        with np.errstate(invalid="ignore"):  # identical rows have no variance to share out
            self.pca_ = PCA(min(self.n_components, *scaled.shape), svd_solver="covariance_eigh")
            points = self.pca_.fit(scaled).transform(scaled)

        random = check_random_state(self.random_state)
        seeds = random.randint(2**31 - 1, size=STARTS)
        sample = points[np.sort(random.permutation(len(points))[:MOST_ELBOW_ROWS])]
        distinct = len(np.unique(sample, axis=0))
        counts = range(1, min(self.max_clusters, distinct, max(len(sample) // 2, 2)) + 1)
        self.losses_ = np.array([_best_fit(sample, count, seeds).inertia_ for count in counts])
        self.n_clusters_ = self.n_clusters or find_elbow(self.losses_)
        self.kmeans_ = _best_fit(points, self.n_clusters_, seeds)
        self.cluster_centers_ = self.kmeans_.cluster_centers_
        self.labels_ = self._label(features)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self._label(self._features(X, reset=False))

    def diagnostics(self, training: Training) -> list[Exhibit]:
        exhibits = [
            Exhibit(
                "Elbow",
                "lines",
                pd.DataFrame({"loss": self.losses_}, index=np.arange(len(self.losses_)) + 1),
                note=f"The elbow is at {find_elbow(self.losses_)} clusters; "
                f"the model has {self.n_clusters_}.",
                x_label="clusters",
                y_label="sum of squared distances",
            )
        ]
        if self.sampling_rate is not None:
            exhibits.append(self._traces(training, self.sampling_rate))
        return exhibits

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _traces(self, training: Training, rate: float) -> Exhibit:
        features = self._features(training.X, reset=False)
        points, labels = self._points(features), self._label(features)
        names = dict(enumerate(training.class_names))
        samples, traces = np.asarray(training.X, dtype=float), {}
        for label in np.unique(labels[labels != UNUSABLE]):
            rows = np.flatnonzero(labels == label)
            distance = np.linalg.norm(points[rows] - points[rows].mean(axis=0), axis=1)
            row = rows[distance.argmin()]
            traces[f"subtype {names.get(label, label)} (row {training.row_numbers[row]})"] = (
                samples[row]
            )
        table = pd.DataFrame(traces, index=np.arange(samples.shape[1]) / rate)
        return Exhibit("Most typical trace of each subtype", "panels", table, x_label="seconds")

    def _features(self, X: Any, *, reset: bool) -> np.ndarray:
        matrix = validate_mixed(self, X, reset=reset, ensure_all_finite=False)
        if self.sampling_rate is not None:
            return np.asarray(ECGFeatures(self.sampling_rate).transform(matrix))
        if reset:
            self.flagged_ = {at: _frequent(matrix[:, at]) for at in self.categories_}
        numbers = matrix[:, ~self.is_categorical_]
        flags = [matrix[:, [at]] == codes for at, codes in self.flagged_.items()]
        return np.hstack([np.where(np.isfinite(numbers), numbers, np.nan), *flags])

    def _points(self, features: np.ndarray) -> np.ndarray:
        return np.asarray(self.pca_.transform(self.scaler_.transform(features)))

    def _label(self, features: np.ndarray) -> np.ndarray:
        labels = self.kmeans_.predict(self._points(features))
        return np.where(has_features(features), labels, UNUSABLE).astype(np.int64)


def find_elbow(losses: np.ndarray) -> int:
    """The cluster count whose loss lies deepest under the chord of the curve.

    The curve is logarithmic, or the first and largest drop would hide a later, sharper bend.
    """
    exact = np.flatnonzero(losses <= 1e-12 * losses[0])
    if exact.size:
        return int(exact[0]) + 1
    curve = np.log(losses)
    return int(np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)) + 1


def _frequent(codes: np.ndarray) -> np.ndarray:
    values, counts = np.unique(codes, return_counts=True)
    return values[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]]


def _best_fit(points: np.ndarray, count: int, seeds: np.ndarray) -> AdaptiveKMeans:
    fits = (AdaptiveKMeans(count, random_state=int(seed)).fit(points) for seed in seeds)
    return min(fits, key=lambda fit: fit.inertia_)
