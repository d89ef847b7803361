"""Particle swarm optimisation in the unit cube."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# Each move is shaken at a scale drawn between these, evenly in the logarithm. Without it the
# leading particle, which nothing pulls, would stand still and a small swarm would stall.
_SHAKE_SCALES = (0.005, 0.15)


@dataclass(frozen=True)
class Swarm:
    """How particles fly. The defaults suit budgets of tens to hundreds of evaluations.

    A particle keeps the share `inertia` of its velocity, and is pulled toward its own best
    position with strength `c1` and toward the swarm's best with strength `c2`.
    """

    size: int = 5
    inertia: float = 0.2
    c1: float = 1.0
    c2: float = 1.7

    def __post_init__(self) -> None:
        if not isinstance(self.size, int | np.integer) or self.size < 2:
            raise ValueError(f"swarm_size must be an integer of at least 2, got {self.size!r}.")
        for name, value in (("inertia", self.inertia), ("c1", self.c1), ("c2", self.c2)):
            if not 0 <= value < np.inf:
                raise ValueError(f"{name} must be a finite number of at least 0, got {value!r}.")

    def move(
        self,
        position: np.ndarray,
        previous: np.ndarray,
        own_best: np.ndarray,
        swarm_best: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """The next position of a particle that has just flown from `previous` to `position`."""
        own_pull, swarm_pull, rebound = rng.random((3, len(position)))
        shake = np.exp(rng.uniform(*np.log(_SHAKE_SCALES)))
        target = (
            position
            + self.inertia * (position - previous)
            + self.c1 * own_pull * (own_best - position)
            + self.c2 * swarm_pull * (swarm_best - position)
            + rng.normal(0, shake, len(position))
        )
        # Landing short of a wall, not on it, keeps particles from piling up there.
        wall = np.clip(target, 0, 1)
        return np.where(wall == target, target, wall + rebound**2 * (position - wall))

    def minimize(
        self,
        loss: Callable[[np.ndarray], float],
        starts: np.ndarray,
        iterations: int,
        rng: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the best position, and the least loss at the start and after each iteration.

        The first particles begin at the rows of `starts` and the others at random. The result is
        never worse than a start. A loss that is not a number counts as infinite.
        """
        positions = rng.random((self.size, starts.shape[1]))
        positions[: len(starts)] = starts[: self.size]
        previous, own_best = positions.copy(), positions.copy()
        own_loss = np.full(self.size, np.inf)
        curve = []
        for iteration in range(iterations + 1):
            for i in range(self.size):
                if iteration:
                    leader = own_best[own_loss.argmin()]
                    moved = self.move(positions[i], previous[i], own_best[i], leader, rng)
                    previous[i], positions[i] = positions[i], moved
                if (value := loss(positions[i])) < own_loss[i]:
                    own_best[i], own_loss[i] = positions[i], value
            curve.append(own_loss.min())
        return own_best[own_loss.argmin()], np.array(curve)
