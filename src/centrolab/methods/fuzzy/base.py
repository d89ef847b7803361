"""What the membership network and the supervised network share."""

from collections.abc import Sequence
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_scalar
from threadpoolctl import ThreadpoolController

from centrolab.methods.diagnostics import Exhibit, Training
from centrolab.methods.fuzzy.training import (
    OUTPUTS,
    Architecture,
    Examples,
    Trained,
    fine_tune,
    forward,
    train,
)
from centrolab.methods.swarm import Swarm

VALIDATION_SHARE = 0.15
MAX_VALIDATION_ROWS = 2048
_MAX_ARCHITECTURES = 16


class SwarmTunedNetwork(BaseEstimator):
    """Searches the architectures, trains, fine-tunes, and reports on all three."""

    first_layer: int | Sequence[int]
    second_layer: int | Sequence[int]
    output: str | Sequence[str]
    learning_rate: float
    alpha: float
    max_epochs: int
    patience: int
    swarm_size: int
    swarm_iterations: int
    inertia: float
    c1: float
    c2: float

    def _learn(
        self, training: Examples, validation: Examples, rng: np.random.Generator
    ) -> tuple[Trained, Trained]:
        """Set the fitted network. Returns the first network and the best, as Adam left them."""
        check_scalar(self.max_epochs, "max_epochs", Integral, min_val=1)
        check_scalar(self.patience, "patience", Integral, min_val=1)
        check_scalar(self.swarm_iterations, "swarm_iterations", Integral, min_val=0)
        check_scalar(self.alpha, "alpha", Real, min_val=0)
        check_scalar(
            self.learning_rate, "learning_rate", Real, min_val=0, include_boundaries="neither"
        )
        swarm = Swarm(self.swarm_size, self.inertia, self.c1, self.c2)
        training, validation = (
            Examples(*(part.astype(np.float32) for part in each)) for each in (training, validation)
        )
        # Products this small are no faster on several threads, and their rounding could differ.
        with _thread_pools().limit(limits=1, user_api="blas"):
            tried = self._search(training, validation, swarm, rng)
            best = min(tried, key=lambda each: each.validation_loss)
            self.weights_, self.validation_loss_ = fine_tune(
                best, training, validation, swarm, self.swarm_iterations, rng
            )
        self.architecture_ = best.architecture._asdict()
        self.n_outputs_ = training.shares.shape[1]
        self.validation_curve_ = np.array(best.validation_curve)
        self.first_validation_curve_ = np.array(tried[0].validation_curve)
        self.searched_: list[list[Any]] = [
            [*each.architecture, each.validation_loss] for each in tried
        ]
        return tried[0], best

    def _choices(self) -> list[list[Any]]:
        """The options for each field of the architecture."""
        choices = [np.atleast_1d(getattr(self, name)).tolist() for name in Architecture._fields]
        for name, sizes in zip(Architecture._fields, choices[:2], strict=False):
            if not sizes or not all(isinstance(size, int) and size > 0 for size in sizes):
                raise ValueError(
                    f"{name} must be a positive integer or a list of them, "
                    f"got {getattr(self, name)!r}."
                )
        if not choices[2] or not set(choices[2]) <= set(OUTPUTS):
            raise ValueError(
                f"output must be one of {OUTPUTS} or a list of them, got {self.output!r}."
            )
        return choices

    def _search(
        self, training: Examples, validation: Examples, swarm: Swarm, rng: np.random.Generator
    ) -> list[Trained]:
        """Train each architecture that the swarm visits, beginning with the first choices."""
        choices = self._choices()
        counts = np.array([len(options) for options in choices])
        tried: dict[Architecture, Trained] = {}

        def loss(position: np.ndarray) -> float:
            picks = np.minimum(position * counts, counts - 1).astype(int)
            architecture = Architecture(*map(list.__getitem__, choices, picks))
            if architecture not in tried:
                if len(tried) == _MAX_ARCHITECTURES:
                    return np.inf
                tried[architecture] = train(
                    architecture,
                    training,
                    validation,
                    rng,
                    max_epochs=self.max_epochs,
                    patience=self.patience,
                    learning_rate=self.learning_rate,
                    alpha=self.alpha,
                )
            return tried[architecture].validation_loss

        swarm.minimize(loss, 0.5 / counts[np.newaxis], self.swarm_iterations, rng)
        return list(tried.values())

    def _shares(self, X: np.ndarray) -> np.ndarray:
        return forward(Architecture(**self.architecture_), self.weights_, X, self.n_outputs_)

    def diagnostics(self, training: Training) -> list[Exhibit]:
        curves = {"Adam": self.validation_curve_}
        if len(self.searched_) > 1:
            curves = {
                f"before: {_describe(*self.searched_[0][:3])}": self.first_validation_curve_,
                f"after: {_describe(**self.architecture_)}": self.validation_curve_,
            }
        by_epoch = pd.DataFrame({name: pd.Series(curve) for name, curve in curves.items()})
        by_epoch.index += 1
        is_kept = self.validation_loss_ < self.validation_curve_.min()
        if is_kept:
            by_epoch["fine-tuned"] = self.validation_loss_
        exhibits = [
            Exhibit(
                "Validation loss per epoch",
                "lines",
                np.log10(by_epoch.clip(lower=1e-12)),
                note=f"Adam reached {self.validation_curve_.min():.3g}. "
                + (
                    f"The swarm's fine-tuning lowered that to {self.validation_loss_:.3g}."
                    if is_kept
                    else "No fine-tuned weights did better, so Adam's were kept."
                ),
                x_label="epoch",
                y_label="log10 of the mean squared error",
            )
        ]
        if len(self.searched_) > 1:
            columns = ["first layer", "second layer", "output", "validation loss"]
            table = pd.DataFrame(self.searched_, columns=columns)
            table.index = pd.RangeIndex(1, len(table) + 1, name="visit")
            title = "Architectures that the swarm visited"
            exhibits.append(Exhibit(title, "table", table.sort_values(columns[-1])))
        return exhibits


def _describe(first_layer: int, second_layer: int, output: str) -> str:
    return f"{first_layer}-{second_layer} {output}"


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
