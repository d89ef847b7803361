"""The compiled part of refinement: Adam steps on the log-probability of each row's own class.

The parameters of cluster k are its centre, the logarithms of its factors (the square roots of its
feature weights) and its bias. Every cluster's factors also move with a shared set, so that a
feature that matters, or does not, is learnt from all rows at once.
"""

import math

import numpy as np

from centrolab.methods.compiling import compiled
from centrolab.methods.kmeans.prototypes import to_logits
from centrolab.methods.kmeans.tiles import gather, inner, new_tile, weighted_distances
from centrolab.methods.kmeans.vectors import (
    LANES,
    exp2,
    if_less,
    load,
    maximum,
    minimum,
    spread,
    store,
    total,
)

BATCH = 64
NOISE_ROWS = 1024
_WARM_UP = 10
# In the table of normal noise, a quarter of the values lie below this. Their clusters sit out for
# that row, at a handicap in bits, so that no prediction leans on a single cluster.
_DROP_BELOW, _HANDICAP = -0.7, 6.0


@inner
def _logit_gradients(
    logits: np.ndarray,
    classes: np.ndarray,
    truth: np.ndarray,
    alpha: float,
    own_votes: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Each cluster's share of all votes, minus its share of the votes for the row's class.

    `truth` holds each row's class, and the probability under which the row loses weight.
    """
    y, top, own_top = load(truth, 0), spread(-1e30), spread(-1e30)
    for k in range(len(classes)):
        own = if_less((y - classes[k]) * (y - classes[k]), 0.5, load(logits, k), -1e30)
        store(own_votes, k, own)
        top, own_top = maximum(load(logits, k), top), maximum(own, own_top)
    all_total = own_total = spread(0)
    for k in range(len(classes)):
        vote, own_vote = exp2(load(logits, k) - top), exp2(load(own_votes, k) - own_top)
        store(gradients, k, vote)
        store(own_votes, k, own_vote)
        all_total += vote
        own_total += own_vote
    probability = own_total * exp2(own_top - top) / all_total
    weight = maximum(minimum(probability / load(truth, 1), 1), alpha)
    per_vote, per_own_vote = weight / all_total, weight / own_total
    for k in range(len(classes)):
        store(gradients, k, load(gradients, k) * per_vote - load(own_votes, k) * per_own_vote)


@inner
def _add_gradients(
    tile: np.ndarray,
    factors: np.ndarray,
    offsets: np.ndarray,
    biases: np.ndarray,
    logits: np.ndarray,
    logit_gradients: np.ndarray,
    gradients: np.ndarray,
) -> None:
    n_clusters, n_features = factors.shape
    for k in range(n_clusters):
        pull = load(logit_gradients, k)
        if total(pull * pull) < 1e-6:  # most clusters are far from every doubtful row
            continue
        gradients[k, 2 * n_features] += total(pull)
        pull /= biases[k] - load(logits, k)
        for j in range(n_features):
            term = load(tile, j) * factors[k, j] - offsets[k, j]
            gradients[k, j] += total(pull * term) * factors[k, j]
            gradients[k, n_features + j] -= total(pull * term * term)


@compiled(no_cpython_wrapper=True, fastmath=True)
def _adam_step(state: np.ndarray, rates: np.ndarray, pulls: np.ndarray, pace: float) -> None:
    """`state` holds gradients, their two running moments, the way travelled, and this step."""
    one, fast, slow = np.float32(1), np.float32(0.1), np.float32(0.01)
    for k in range(state.shape[1]):
        for i in range(state.shape[2]):
            gradient = state[0, k, i] + pulls[k, i] * state[3, k, i]
            state[0, k, i] = 0
            state[1, k, i] = mean = (one - fast) * state[1, k, i] + fast * gradient
            state[2, k, i] = square = (one - slow) * state[2, k, i] + slow * gradient * gradient
            state[4, k, i] = step = -pace * rates[k, i] * mean / np.sqrt(square + np.float32(1e-8))
            state[3, k, i] += step


@compiled
def descend(
    X: np.ndarray,
    y: np.ndarray,
    deck: np.ndarray,
    n_steps: int,
    alpha: float,
    doubts: np.ndarray,
    jitter: float,
    noise: np.ndarray,
    rates: np.ndarray,
    pulls: np.ndarray,
    classes: np.ndarray,
    centres: np.ndarray,
    factors: np.ndarray,
    biases: np.ndarray,
) -> None:
    """Update `centres`, `factors` and `biases` from batches of the rows in `deck`.

    `rates` and `pulls` have a row per cluster and a last row for the shared factors. Their
    columns are the centre, the log-factors and the bias.
    """
    n_clusters, n_features = centres.shape
    tile, truth = new_tile(n_features), new_tile(0)
    logits, dropped = new_tile(n_clusters), new_tile(n_clusters)
    own_votes, logit_gradients = new_tile(n_clusters), new_tile(n_clusters)
    offsets, origin = np.empty(centres.shape, np.float32), np.zeros(n_features, np.float32)
    state = np.zeros((5, n_clusters + 1, rates.shape[1]), np.float32)
    gradients, travelled, steps = state[0], state[3], state[4]

    for step in range(n_steps):
        for k in range(n_clusters):
            for j in range(n_features):
                offsets[k, j] = factors[k, j] * centres[k, j]
        for part in range(0, BATCH, LANES):
            at = step * BATCH % (len(deck) - BATCH + 1) + part
            place = step * 613 + part * 31  # a fresh stretch of the noise
            gather(X, deck, at, origin, tile)
            for j in range(n_features):
                # A feature that has earned a large weight is blurred less.
                blur = jitter * math.exp(-max(travelled[n_clusters, n_features + j], 0))
                store(tile, j, load(tile, j) + blur * load(noise, (place + j) % NOISE_ROWS))
            for lane in range(LANES):
                label = y[deck[at + lane]]
                truth[0, lane], truth[1, lane] = label, doubts[label]
            weighted_distances(tile, factors, offsets, logits)
            to_logits(logits, biases, logits)
            for k in range(n_clusters):
                lot = load(noise, (place + n_features + k) % NOISE_ROWS)
                store(dropped, k, load(logits, k) - if_less(lot, _DROP_BELOW, _HANDICAP, 0))
            _logit_gradients(dropped, classes, truth, alpha, own_votes, logit_gradients)
            _add_gradients(tile, factors, offsets, biases, logits, logit_gradients, gradients)

        for k in range(n_clusters):
            for j in range(n_features):
                gradients[n_clusters, n_features + j] += gradients[k, n_features + j]
        pace = min((step + 1) / _WARM_UP, 1.0, 1.5 * (1 - step / n_steps))
        _adam_step(state, rates, pulls, np.float32(pace * math.sqrt(1 - 0.99 ** (step + 1.0))))
        for k in range(n_clusters):
            biases[k] += steps[k, 2 * n_features]
            for j in range(n_features):
                centres[k, j] += steps[k, j]
            for j in range(n_features):
                growth = steps[k, n_features + j] + steps[n_clusters, n_features + j]
                factors[k, j] *= np.float32(1) + growth + np.float32(0.5) * growth * growth
