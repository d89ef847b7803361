"""Refinement: gradient steps that turn good clusters into a good classifier.

It works on features in robust units, so that one set of step sizes suits every table.
"""

from dataclasses import dataclass

import numpy as np

from centrolab.methods.kmeans.descent import BATCH, NOISE_ROWS, descend
from centrolab.methods.kmeans.lloyd import Assignment
from centrolab.methods.kmeans.outliers import Schedule, typical_distance
from centrolab.methods.kmeans.prototypes import Prototypes
from centrolab.methods.kmeans.sampling import Sample
from centrolab.methods.kmeans.validation import read_only
from centrolab.methods.kmeans.vectors import LANES

# Adam's step size, and the pull back to the start in units of one row's gradient.
_CENTRE = (0.06, 0.1)
_OWN_FACTOR = (0.006, 0.5)
_SHARED_FACTOR = (0.012, 0.2)
_BIAS = (0.02, 0.015)

_START_DISTANCE = 4.0  # a typical row starts this many bits from its centre
_JITTER = 0.25  # noise on the features, for 1,000 rows of 16 features
_UNIT_ROWS = 4096


@dataclass(frozen=True)
class Units:
    """Each feature's median, and the inverse of its spread (0 if it is constant)."""

    middle: np.ndarray
    inverse: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Units":
        head = X[:_UNIT_ROWS].astype(np.float64)
        middle = np.sort(head, axis=0)[len(head) // 2].copy()
        deviations = np.abs(head - middle)
        spread = _spread(deviations)
        if len(X) > len(head) and not spread.all():
            spread[spread == 0] = np.abs(X[:, spread == 0] - middle[spread == 0]).max(axis=0)
        # Measure again without the wild rows, which inflate every feature at once.
        reach = np.linalg.norm(deviations * _inverse(spread), axis=1)
        tame = _spread(deviations[reach <= 3 * np.sort(reach)[len(reach) // 2]])
        return cls(middle, _inverse(np.where(tame > 0, tame, spread)))

    def apply(self, X: np.ndarray) -> np.ndarray:
        """`X` in these units, as float32. `X` itself is overwritten."""
        X -= self.middle.astype(X.dtype)
        scaled = np.multiply(X, self.inverse, out=np.empty(X.shape, np.float32))
        return read_only(scaled.clip(-1e6, 1e6, out=scaled))  # a sentinel's square must fit

    def undo(self, model: Prototypes) -> Prototypes:
        centres = model.centres * _inverse(self.inverse) + self.middle
        weights = model.feature_weights * self.inverse**2
        return Prototypes(centres, weights, model.classes, model.biases)


def _spread(deviations: np.ndarray) -> np.ndarray:
    """The geometric mean of the standard deviation and of the mean non-zero deviation.

    The first alone blows up a rare category, and the second alone mutes it.
    """
    usual = deviations.sum(axis=0) / np.maximum(np.count_nonzero(deviations, axis=0), 1)
    return np.sqrt(usual * np.sqrt(np.square(deviations).mean(axis=0)))


def _inverse(values: np.ndarray) -> np.ndarray:
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)


def refine(
    start: Prototypes,
    sample: Sample,
    schedule: Schedule,
    smoothing: float,
    rng: np.random.Generator,
    *,
    is_local: bool,
) -> tuple[Prototypes, np.ndarray]:
    """The refined clusters, and the factor that each row's weight ended with."""
    X, y = sample.X, sample.y
    n_rows, n_features = X.shape
    nearness, typical = _weights_by_distance(start, sample, schedule)
    weights = sample.weights * nearness * np.isin(y, start.classes)
    class_totals = np.bincount(y, weights, start.classes.max() + 1)
    # A row counts as misclassified when its class gets under this share of its prior probability:
    # a twelfth by default, and more as θ tightens.
    doubt = 0.4 / max(schedule.theta_multiplier, 1) ** 4
    doubts = np.maximum(doubt * class_totals / class_totals.sum(), 1e-12).astype(np.float32)

    centres = start.centres.astype(np.float32)
    factors = (np.sqrt(start.feature_weights) * _START_DISTANCE / typical).astype(np.float32)
    biases = np.zeros(len(centres), np.float32)
    rates, pulls = _step_sizes(len(centres), n_features, is_local)
    pulls *= smoothing * BATCH / n_rows
    rates[:, n_features:-1] /= max(smoothing, 0.1) ** 0.5  # feature weights are what overfits
    jitter = smoothing * _JITTER * (n_rows / 1000) ** -0.125 * (n_features / 16) ** 0.3
    noise = rng.standard_normal((NOISE_ROWS, LANES), dtype=np.float32)
    n_steps = _step_count(n_rows, len(centres) * (n_features + 4))
    deck = _deal(weights, min(n_steps * BATCH, max(2 * n_rows, 8192)), rng)
    descend(
        *(X, y, deck, n_steps, schedule.alpha, doubts, jitter, noise, rates, pulls),
        *(start.classes, centres, factors, biases),
    )

    model = Prototypes(
        centres.astype(float), factors.astype(float) ** 2, start.classes, biases.astype(float)
    )
    own = model.probabilities(X, len(doubts), pooled=True)[np.arange(n_rows), y]
    return model, nearness * np.clip(own / doubts[y], schedule.alpha, 1)


def softening(model: Prototypes, sample: Sample) -> float:
    """The power, at most 1, that best calibrates the probabilities on rows that include outliers.

    Suppressing misclassified rows leaves a model too sure of itself where classes overlap.
    """
    shares = model.probabilities(sample.X, int(sample.y.max()) + 1, pooled=True)
    logs = np.log(np.maximum(shares, 1e-30), dtype=np.float32)
    own = logs[np.arange(len(logs)), sample.y]
    power, best, lowest = 1.0, 1.0, np.inf
    while power > 0.02:
        loss = np.sum(sample.weights * (np.log(np.exp(power * logs).sum(axis=1)) - power * own))
        if loss >= lowest:
            break
        best, lowest, power = power, loss, power * 0.8
    return best


def _weights_by_distance(
    start: Prototypes, sample: Sample, schedule: Schedule
) -> tuple[np.ndarray, float]:
    """Row weights that fall from 1 at θ to alpha, and the typical distance within a class.

    They fall gradually, and θ is the class's, because rows a little beyond their own cluster's θ
    are the ones that show where the boundary lies.
    """
    distances, factors = np.zeros(len(sample.y)), np.ones(len(sample.y))
    for label in np.unique(start.classes):
        rows = np.flatnonzero(sample.y == label)
        assignment = Assignment(read_only(sample.X[rows]), start.centres[start.classes == label])
        assignment.update_labels()
        distances[rows] = own = assignment.distances()
        if theta := schedule.theta_multiplier * typical_distance(own, sample.weights[rows]):
            factors[rows] = np.maximum(own / theta, 1) ** -2
    # The floor is for tables so small that nearly every row is a centre.
    typical = max(typical_distance(distances, sample.weights), 0.2)
    return np.maximum(factors, schedule.alpha), typical


def _step_sizes(n_clusters: int, n_features: int, is_local: bool) -> tuple[np.ndarray, np.ndarray]:
    table = np.zeros((n_clusters + 1, 2 * n_features + 1, 2), np.float32)
    table[:-1, :n_features] = _CENTRE
    table[:-1, n_features:-1] = _OWN_FACTOR if is_local else 0
    table[-1, n_features:-1] = _SHARED_FACTOR
    table[:-1, -1] = _BIAS
    return table[..., 0].copy(), table[..., 1].copy()


def _step_count(n_rows: int, row_cost: int) -> int:
    """Fifty passes over a small table. Large ones need fewer, and get a fixed amount of work."""
    n_visits = max(min(50 * n_rows, 1_200_000_000 // row_cost), min(10 * n_rows, 200_000))
    return max(n_visits // BATCH, 300)


def _deal(weights: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """A shuffled list of rows, in which each appears in proportion to its weight."""
    edges = np.rint(np.cumsum(weights) * (size / weights.sum())).astype(np.intp)
    return rng.permutation(np.repeat(np.arange(len(weights)), np.diff(edges, prepend=0)))
