"""The fitted classifier: labelled centres that each weigh the features in their own way."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.lloyd import middle_of
from centrolab.methods.kmeans.tiles import (
    gather,
    inner,
    new_tile,
    row_range,
    two_smallest,
    weighted_distances,
)
from centrolab.methods.kmeans.vectors import LANES, exp2, load, maximum, spread, sqrt, store
from centrolab.methods.threads import map_blocks


@dataclass
class Prototypes:
    """Cluster k is at distance d = sqrt(sum(feature_weights[k] * (x - centres[k]) ** 2)) from x.

    Its vote for `classes[k]` is proportional to 2 ** (biases[k] - sqrt(1 + d²)). With d² in the
    exponent, as in a Gaussian mixture, one stray row could outweigh a thousand others.
    """

    centres: np.ndarray
    feature_weights: np.ndarray
    classes: np.ndarray
    biases: np.ndarray

    def distances(self, X: np.ndarray) -> np.ndarray:
        distances = np.empty((len(X), len(self.centres)), X.dtype)
        _map(_distances, X, self.centres, self.feature_weights, distances)
        return distances

    def probabilities(self, X: np.ndarray, n_classes: int, *, pooled: bool) -> np.ndarray:
        """Each class's share of the votes: of all its clusters if `pooled`, else of its best."""
        shares = np.empty((len(X), n_classes))
        voting = self.biases.astype(np.float32), np.array(self.classes), pooled
        _map(_probabilities, X, self.centres, self.feature_weights, *voting, shares)
        return shares


def nearest(
    X: np.ndarray, centres: np.ndarray, feature_weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest cluster, and its distance."""
    labels, distances = np.empty(len(X), np.int32), np.empty(len(X))
    _map(_nearest, X, centres, feature_weights, labels, distances)
    return labels, distances


def _map(
    kernel: Callable[..., None],
    X: np.ndarray,
    centres: np.ndarray,
    feature_weights: np.ndarray,
    *args: object,
) -> None:
    origin, factors = middle_of(centres, X.dtype), np.sqrt(feature_weights)
    shapes = factors.astype(np.float32), (factors * (centres - origin)).astype(np.float32)
    map_blocks(kernel, len(X), 16 + centres.size // 8, X, origin, *shapes, *args)


@inner
def to_logits(squares: np.ndarray, biases: np.ndarray, logits: np.ndarray) -> None:
    for k in range(len(biases)):
        store(logits, k, biases[k] - sqrt(load(squares, k) + 1))


@compiled
def _nearest(
    start: int,
    stop: int,
    X: np.ndarray,
    origin: np.ndarray,
    factors: np.ndarray,
    offsets: np.ndarray,
    labels: np.ndarray,
    distances: np.ndarray,
) -> None:
    tile, squares, found = new_tile(X.shape[1]), new_tile(len(factors)), new_tile(0)
    rows = row_range(start, stop)
    for at in range(start, stop, LANES):
        gather(X, rows, at - start, origin, tile)
        weighted_distances(tile, factors, offsets, squares)
        two_smallest(squares, len(factors), found)
        for lane in range(min(LANES, stop - at)):
            labels[at + lane], distances[at + lane] = found[0, lane], np.sqrt(found[1, lane])


@compiled
def _distances(
    start: int,
    stop: int,
    X: np.ndarray,
    origin: np.ndarray,
    factors: np.ndarray,
    offsets: np.ndarray,
    distances: np.ndarray,
) -> None:
    tile, squares, rows = new_tile(X.shape[1]), new_tile(len(factors)), row_range(start, stop)
    for at in range(start, stop, LANES):
        gather(X, rows, at - start, origin, tile)
        weighted_distances(tile, factors, offsets, squares)
        for lane in range(min(LANES, stop - at)):
            for k in range(len(factors)):
                distances[at + lane, k] = np.sqrt(squares[k, lane])


@compiled
def _probabilities(
    start: int,
    stop: int,
    X: np.ndarray,
    origin: np.ndarray,
    factors: np.ndarray,
    offsets: np.ndarray,
    biases: np.ndarray,
    classes: np.ndarray,
    pooled: bool,
    shares: np.ndarray,
) -> None:
    """Rows that are not finite get shares of nan."""
    n_classes = shares.shape[1]
    tile, logits, votes = new_tile(X.shape[1]), new_tile(len(factors)), new_tile(n_classes)
    rows = row_range(start, stop)
    for at in range(start, stop, LANES):
        gather(X, rows, at - start, origin, tile)
        weighted_distances(tile, factors, offsets, logits)
        to_logits(logits, biases, logits)
        top = spread(-np.inf)
        for k in range(len(factors)):
            top = maximum(load(logits, k), top)
        for c in range(n_classes):
            store(votes, c, top * 0)
        for k in range(len(factors)):
            vote, so_far = exp2(load(logits, k) - top), load(votes, classes[k])
            store(votes, classes[k], so_far + vote if pooled else maximum(vote, so_far))
        for lane in range(min(LANES, stop - at)):
            all_votes = 0.0
            for c in range(n_classes):
                all_votes += votes[c, lane]
            for c in range(n_classes):
                shares[at + lane, c] = votes[c, lane] / all_votes
