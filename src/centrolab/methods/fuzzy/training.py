"""A network of two hidden layers: trained by Adam, then fine-tuned by a particle swarm."""

from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.neural_network import MLPRegressor
from sklearn.utils import gen_batches

from centrolab.methods.swarm import Swarm

OUTPUTS = ("linear", "softmax")
_BEST_EPOCHS = 8  # whose weights the swarm mixes
_PROGRESS = 0.99  # of the best validation loss so far
_BATCH_GROWTH = (1, 4)  # larger batches settle the weights as a lower learning rate would
_BATCHES_PER_EPOCH = 8
_BATCH_ROWS = (8, 128)
_EPOCH_ROWS = 8192  # on a large table, validation is then frequent enough to stop in time
_SWARM_ROWS = 1024
_FORWARD_ROWS = 1024  # keeps the hidden activations in cache


class Architecture(NamedTuple):
    first_layer: int
    second_layer: int
    output: str


class Examples(NamedTuple):
    X: np.ndarray
    shares: np.ndarray  # one column per cluster or class

    def take(self, rows: Any) -> "Examples":
        return Examples(self.X[rows], self.shares[rows])


@dataclass(frozen=True)
class Trained:
    """The weights of the best epoch, as one vector, and how training went."""

    architecture: Architecture
    weights: np.ndarray
    validation_curve: list[float]
    best_epochs: np.ndarray  # their weights, one row each

    @property
    def validation_loss(self) -> float:
        return min(self.validation_curve)


def forward(architecture: Architecture, weights: np.ndarray, X: np.ndarray, n_outputs: int) -> Any:
    """Shares that sum to 1. A linear output is clipped at 0 and rescaled."""
    layers, offset = [], 0
    for fan_in, fan_out in pairwise([X.shape[1], *architecture[:2], n_outputs]):
        block = weights[offset : offset + (fan_in + 1) * fan_out].reshape(fan_in + 1, fan_out)
        layers.append(block.astype(X.dtype, copy=False))  # its last row holds the biases
        offset += block.size
    scores = np.empty((len(X), n_outputs))
    for batch in gen_batches(len(X), _FORWARD_ROWS):
        signal = X[batch]
        for layer in layers:
            signal = signal @ layer[:-1]
            signal += layer[-1]
            if layer is not layers[-1]:
                np.maximum(signal, 0, out=signal)
        scores[batch] = signal
    if architecture.output == "softmax":
        return softmax(scores, axis=1)
    scores = np.maximum(scores, 1e-12)
    return scores / scores.sum(axis=1, keepdims=True)


def squared_error(architecture: Architecture, weights: np.ndarray, examples: Examples) -> float:
    """The mean over rows and outputs: the one loss by which networks are compared."""
    shares = forward(architecture, weights, examples.X, examples.shares.shape[1])
    return float(np.square(shares - examples.shares).mean())


def train(
    architecture: Architecture,
    training: Examples,
    validation: Examples,
    rng: np.random.Generator,
    *,
    max_epochs: int,
    patience: int,
    learning_rate: float,
    alpha: float,
) -> Trained:
    """Run Adam. After `patience` epochs without progress the batches grow; the next time, stop."""
    n_rows = min(len(training.X), _EPOCH_ROWS)
    batch_rows = int(np.clip(n_rows // _BATCHES_PER_EPOCH, *_BATCH_ROWS))
    mlp = MLPRegressor(
        hidden_layer_sizes=architecture[:2],
        learning_rate_init=learning_rate,
        alpha=alpha,
        shuffle=False,
        random_state=np.random.RandomState(rng.integers(2**32)),
    )
    _run_epoch(mlp, training.take(slice(1)), 1)  # creates the layers
    if architecture.output == "softmax":
        # The regressor's error signal, output minus target, is then the gradient of cross-entropy
        # with soft targets. MLPClassifier would need a weighted copy of each row per cluster.
        mlp.out_activation_ = "softmax"

    curve: list[float] = []
    leaders: list[tuple[float, np.ndarray]] = []
    for growth in _BATCH_GROWTH:
        stalled = 0
        while stalled < patience and len(curve) < max_epochs:
            rows = rng.choice(len(training.X), n_rows, replace=False)
            weights = _run_epoch(mlp, training.take(rows), batch_rows * growth)
            loss = squared_error(architecture, weights, validation)
            stalled = 0 if loss < _PROGRESS * min(curve, default=np.inf) else stalled + 1
            curve.append(loss)
            leaders = sorted([*leaders, (loss, weights)], key=itemgetter(0))[:_BEST_EPOCHS]
    return Trained(architecture, leaders[0][1], curve, np.array([each for _, each in leaders]))


def _run_epoch(mlp: MLPRegressor, examples: Examples, batch_rows: int) -> np.ndarray:
    """One pass over the examples; returns a copy of the weights."""
    mlp.batch_size = min(batch_rows, len(examples.X))
    shares = examples.shares if examples.shares.shape[1] > 1 else examples.shares.ravel()
    with config_context(assume_finite=True, skip_parameter_validation=True):
        mlp.partial_fit(examples.X, shares)
    if not mlp.n_iter_:  # scikit-learn swallows Ctrl-C, and the next epoch would begin
        raise KeyboardInterrupt
    layers = zip(mlp.coefs_, mlp.intercepts_, strict=True)
    return np.concatenate([part.ravel() for layer in layers for part in layer])


def fine_tune(
    trained: Trained,
    training: Examples,
    validation: Examples,
    swarm: Swarm,
    iterations: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, float]:
    """Let a swarm lower the training loss; return the weights to keep and their validation loss.

    Among thousands of weights a random step is always uphill. So the particles mix the steps from
    the best epoch to each runner-up, the directions in which Adam was still undecided.
    """
    if not iterations:
        return trained.weights, trained.validation_loss
    steps = trained.best_epochs - trained.weights
    sample = training.take(rng.permutation(len(training.X))[:_SWARM_ROWS])

    def weights_at(position: np.ndarray) -> np.ndarray:
        return trained.weights + (2 * position - 1).astype(steps.dtype) @ steps

    # Start from no step, and from the mean of the best epochs.
    starts = np.repeat([[0.5], [0.5 + 0.5 / len(steps)]], len(steps), axis=1)
    position, _ = swarm.minimize(
        lambda position: squared_error(trained.architecture, weights_at(position), sample),
        starts,
        iterations,
        rng,
    )
    loss = squared_error(trained.architecture, weights_at(position), validation)
    if loss < trained.validation_loss:
        return weights_at(position), loss
    return trained.weights, trained.validation_loss
