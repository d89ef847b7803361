"""The network that learns the memberships of fuzzy c-means."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.fuzzy.base import (
    MAX_VALIDATION_ROWS,
    VALIDATION_SHARE,
    SwarmTunedNetwork,
)
from centrolab.methods.fuzzy.cmeans import FuzzyCMeans, mean_and_spread
from centrolab.methods.fuzzy.training import Examples, squared_error
from centrolab.methods.kmeans.sampling import distinct_rows
from centrolab.methods.kmeans.validation import as_generator, as_weights, read_only
from centrolab.methods.swarm import Swarm


class FuzzyNetwork(ClusterMixin, SwarmTunedNetwork):
    """Fuzzy c-means, and a swarm-tuned network of two hidden layers that learns its memberships.

    From Assaad and Shakah, "Optimizing Health Pattern Recognition", CUESJ 8(2), 2024. The distinct
    rows are split three ways: to train on, to validate each choice, and to report the error.

    Parameters
    ----------
    n_clusters, m : as in `FuzzyCMeans`.
    first_layer, second_layer : int or list of int
    output : "softmax", "linear" or a list of them
        Among lists the swarm chooses, by validation loss, after training up to 16 networks.
    learning_rate, alpha, max_epochs : Adam's step, the L2 penalty, and the most epochs to run.
    patience : int
        After this many epochs with no better validation loss the batches grow, and then it stops.
    swarm_size, swarm_iterations, inertia, c1, c2
        The swarm, for the architecture and for the weights. Fine-tuned weights are kept only if
        the validation loss falls, and 0 iterations leave the weights as Adam trained them.
    random_state : int, RandomState or None

    Attributes
    ----------
    cluster_centers_, m_ : from fuzzy c-means.
    labels_ : the network's clusters for the fitted rows.
    architecture_ : dict of `first_layer`, `second_layer` and `output`.
    validation_curve_ : the mean squared error after each epoch.
    held_out_loss_ : dict of the mean squared error on distinct rows that took no part in training
        or tuning, for the `first_network`, the `chosen_architecture` and the `final` weights.
        It is empty for fewer than 7 distinct rows.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> network = FuzzyNetwork(n_clusters=3, random_state=0).fit(load_iris().data)
    >>> network.held_out_loss_["final"] < 0.004
    True
    """

    def __init__(
        self,
        n_clusters: int = 3,
        *,
        m: float | str = "auto",
        first_layer: int | Sequence[int] = 64,
        second_layer: int | Sequence[int] = 128,
        output: str | Sequence[str] = "softmax",
        learning_rate: float = 0.003,
        alpha: float = 1e-5,
        max_epochs: int = 500,
        patience: int = 25,
        swarm_size: int = Swarm.size,
        swarm_iterations: int = 20,
        inertia: float = Swarm.inertia,
        c1: float = Swarm.c1,
        c2: float = Swarm.c2,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.first_layer = first_layer
        self.second_layer = second_layer
        self.output = output
        self.learning_rate = learning_rate
        self.alpha = alpha
        self.max_epochs = max_epochs
        self.patience = patience
        self.swarm_size = swarm_size
        self.swarm_iterations = swarm_iterations
        self.inertia = inertia
        self.c1 = c1
        self.c2 = c2
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """`sample_weight` places the centres; the network learns every distinct row alike."""
        X = read_only(validate_data(self, X, dtype=np.float64, order="C"))
        weights = as_weights(sample_weight, len(X))
        cmeans = FuzzyCMeans(self.n_clusters, m=self.m, random_state=self.random_state)
        cmeans.fit(X, sample_weight=weights)
        self.cluster_centers_, self.m_ = cmeans.cluster_centers_, cmeans.m_

        rng = as_generator(self.random_state)
        distinct, totals, _ = distinct_rows(X, weights)
        # One scale for all features, since memberships depend on plain distances.
        self.offset_, self.scale_ = mean_and_spread(X[distinct], totals)
        rows = X[rng.permutation(distinct)]
        examples = Examples((rows - self.offset_) / self.scale_, cmeans.predict_proba(rows))
        size = min(int(VALIDATION_SHARE * len(rows)), MAX_VALIDATION_ROWS)
        held_out, training = examples.take(slice(size)), examples.take(slice(2 * size, None))
        validation = examples.take(slice(size, 2 * size)) if size else training

        first, best = self._learn(training, validation, rng)
        stages = {
            "first_network": (first.architecture, first.weights),
            "chosen_architecture": (best.architecture, best.weights),
            "final": (best.architecture, self.weights_),
        }
        self.held_out_loss_ = {
            stage: squared_error(*network, held_out) for stage, network in stages.items() if size
        }
        self.labels_ = self._shares((X - self.offset_) / self.scale_).argmax(axis=1)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The network's memberships: one column per cluster, summing to 1 in each row."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self._shares((X - self.offset_) / self.scale_)

    def predict(self, X: Any) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def findings(self) -> dict[str, Any]:
        """The chosen architecture and the held-out errors, by the names that a run logs."""
        names = ("membership_mse_before", "membership_mse_after_search", "membership_mse")
        return self.architecture_ | dict(zip(names, self.held_out_loss_.values(), strict=False))

    def diagnostics(self, training: Training) -> list[Exhibit]:
        exhibits = super().diagnostics(training)
        if self.held_out_loss_:
            losses = pd.Series(self.held_out_loss_).rename(lambda stage: stage.replace("_", " "))
            exhibits.append(
                Exhibit(
                    "Membership error on held-out rows",
                    "table",
                    losses.to_frame("mean squared error"),
                    note="The same distinct rows at every stage. None was trained or tuned on.",
                )
            )
        return exhibits
